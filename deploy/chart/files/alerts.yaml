# Example Prometheus rules. Every replica reports the same jobs, so take the max over replicas and never the sum.
groups:
  - name: gatehouse
    rules:
      - alert: GatehouseJobsStuck
        expr: max by (reason) (gatehouse_jobs{state="stuck"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} jobs are stuck with the reason {{ $labels.reason }}.'
      - alert: GatehouseLongGate
        expr: max(gatehouse_phase_oldest_seconds{phase="gated"}) > 4 * 3600
        labels: { severity: info }
        annotations:
          summary: 'A job has been gated for {{ $value | humanizeDuration }}.'
      - alert: GatehouseIdleQuota
        expr: max by (cluster_queue) (gatehouse_idle_quota_jobs) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: 'Jobs hold quota in {{ $labels.cluster_queue }} while nothing of them runs.'
      - alert: GatehouseStale
        expr: gatehouse_watch_stale_seconds > 120 or gatehouse_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Gatehouse on {{ $labels.instance }} cannot follow the cluster.'
      - alert: GatehouseControllerAbsent
        expr: max(gatehouse_controller_active) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No replica holds the Lease, so the active label is not enforced.
      - alert: GatehouseActionsFailing
        expr: sum(increase(gatehouse_actions_total{outcome="failed"}[15m])) > 5
        labels: { severity: warning }
        annotations:
          summary: Actions are failing.
