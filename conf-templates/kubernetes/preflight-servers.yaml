# A peer on every node, and a name that lists them all. Delete it after preflight.yaml has run.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: multirail-peers
spec:
  selector:
    matchLabels: {spark-role: preflight-peer}
  template:
    metadata:
      labels: {spark-role: preflight-peer}
      annotations: {k8s.v1.cni.cncf.io/networks: "rail-a,rail-b"}
    spec:
      containers:
        - name: serve
          image: spark-multirail
          command: [/opt/multirail/bin/multirail, serve, -s, "include=net*"]
          readinessProbe:
            tcpSocket: {port: 7447}
---
apiVersion: v1
kind: Service
metadata:
  name: multirail-peers
spec:
  clusterIP: None
  selector: {spark-role: preflight-peer}
  ports: [{port: 7447}]
