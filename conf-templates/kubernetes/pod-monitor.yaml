# For the Prometheus operator. A driver tells of all its executors' rails.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: multirail
spec:
  selector:
    matchLabels: {spark-role: driver}
  podMetricsEndpoints:
    - {port: spark-ui, path: /rails/prometheus}
