# Checks the rails to every pod of preflight-servers.yaml. The job fails if one has a problem.
apiVersion: batch/v1
kind: Job
metadata:
  name: multirail-preflight
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {spark-role: preflight}
      annotations: {k8s.v1.cni.cncf.io/networks: "rail-a,rail-b"}
    spec:
      restartPolicy: Never
      containers:
        - name: doctor
          image: spark-multirail
          command: [bash, -euo, pipefail, -c]
          args:
            - |
              getent ahosts multirail-peers | cut -d' ' -f1 | sort -u >/tmp/peers
              /opt/multirail/bin/multirail doctor -s 'include=net*' --hosts /tmp/peers --min-rails 2
