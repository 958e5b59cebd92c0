# SPDX-License-Identifier: GPL-2.0
# Example Prometheus alerts on what "ibdim metrics" prints.
groups:
  - name: ib_dim
    rules:
      - alert: RdmaQueuePairStalled
        expr: ib_dim_qp_stalled
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "QP {{ $labels.lqpn }} on {{ $labels.dev }} is stalled: {{ $labels.stalled }}"

      # Consumers replace a bad QP within seconds, often between two scrapes.
      - alert: RdmaQueuePairTrouble
        expr: increase(ib_dim_device_qp_events_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A QP on {{ $labels.dev }} stalled or failed; see 'ibdim event show'"

      - alert: RdmaInterruptsLost
        expr: increase(ib_dim_device_recoveries_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.dev }} had completions for which it raised no event"
