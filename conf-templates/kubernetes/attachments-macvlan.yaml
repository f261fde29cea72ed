# One for each NIC of the nodes. Set "master" to its name, and give each an unused range.
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: rail-a
spec:
  config: |
    {
      "cniVersion": "0.4.0",
      "name": "rail-a",
      "type": "macvlan",
      "master": "eth1",
      "mode": "bridge",
      "ipam": {"type": "whereabouts", "range": "10.201.0.0/16"}
    }
---
apiVersion: k8s.cni.cncf.io/v1
kind: NetworkAttachmentDefinition
metadata:
  name: rail-b
spec:
  config: |
    {
      "cniVersion": "0.4.0",
      "name": "rail-b",
      "type": "macvlan",
      "master": "eth2",
      "mode": "bridge",
      "ipam": {"type": "whereabouts", "range": "10.202.0.0/16"}
    }
