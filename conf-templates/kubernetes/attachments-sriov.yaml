# In place of the macvlans, for RDMA. Each names a resource of the SR-IOV device plugin, which must
# have isRdma set. Use it with executor-rdma.yaml.
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: rail-a
  annotations:
    k8s.v1.cni.cncf.io/resourceName: example.com/rail_a
spec:
  config: |
    {
      "cniVersion": "0.4.0",
      "name": "rail-a",
      "type": "sriov",
      "ipam": {"type": "whereabouts", "range": "10.201.0.0/16"}
    }
---
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: rail-b
  annotations:
    k8s.v1.cni.cncf.io/resourceName: example.com/rail_b
spec:
  config: |
    {
      "cniVersion": "0.4.0",
      "name": "rail-b",
      "type": "sriov",
      "ipam": {"type": "whereabouts", "range": "10.202.0.0/16"}
    }
