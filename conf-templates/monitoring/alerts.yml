# Alert rules for the series of /rails/prometheus and of the node services' metricsPort.
# Name this file under rule_files.
# A drained rail, an executor that has left and a shuffle service that restarts fire none of them.
groups:
  - name: multirail
    rules:
      - alert: MultirailRailFailed
        expr: max by (host, rail) (multirail_rail_failed) == 1
        for: 15s
        labels:
          severity: warning
        annotations:
          summary: Rail {{ $labels.rail }} on {{ $labels.host }} has failed
          description: >-
            It has lost its link, or reaches no peer. The other rails carry its data.
            Check its cable and switch port; the Rails tab gives the cause.

      - alert: MultirailRailUnusable
        expr: max by (host, rail) (multirail_rail_unusable) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Executors on {{ $labels.host }} cannot open {{ $labels.rail }}
          description: Run `multirail doctor` on that host, as the executors' user.

      - alert: MultirailExecutorWithoutRails
        expr: max by (host) (multirail_executor_without_rails) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An executor on {{ $labels.host }} has no rails
          description: It uses Spark's own transfer. The driver's log gives the cause.

      # Only rails that are fetching count, since a measured speed is kept while a rail is idle.
      - alert: MultirailRailSlow
        expr: |
          max by (host, rail) (
            multirail_rail_measured_bytes_per_second > 0 and rate(multirail_rail_fetched_bytes_total[5m]) > 0
          )
          < on (rail) group_left
          0.1 * quantile by (rail) (0.5, multirail_rail_measured_bytes_per_second > 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Rail {{ $labels.rail }} on {{ $labels.host }} is ten times slower than on other hosts
          description: Unless it has a maxRate, check its error counters and the speed of its link.

      - alert: MultirailFallingBack
        expr: rate(multirail_fallback_bytes_total[5m]) > rate(multirail_fetched_bytes_total[5m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Most of the shuffle of {{ $labels.app }} bypasses the rails
          description: The driver's log and the Rails tab give the reason and the fix.
