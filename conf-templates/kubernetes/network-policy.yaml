# For a namespace that denies by default. It covers the first network only: Spark's own traffic,
# the preflight's question, and Prometheus in the namespace "monitoring".
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: multirail
spec:
  podSelector:
    matchExpressions: [{key: spark-role, operator: Exists}]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: spark-role, operator: Exists}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 4040}]
