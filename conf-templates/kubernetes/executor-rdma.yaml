# The executors' pod template for attachments-sriov.yaml. IPC_LOCK lifts the limit on pinned memory
# only for root. For another user, give the container runtime a LimitMEMLOCK of 256 MiB or more.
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
      securityContext:
        capabilities: {add: [IPC_LOCK]}
      resources:
        limits: {example.com/rail_a: 1, example.com/rail_b: 1}
