# The executors' pod template. Multus names these networks net1 and net2.
apiVersion: v1
kind: Pod
metadata:
  name: executor
  annotations:
    k8s.v1.cni.cncf.io/networks: rail-a,rail-b
spec:
  containers:
    - name: spark-kubernetes-executor
      image: spark-multirail
