# Prometheus alert rules for aclprof's live statistics. They assume a scrape every 15 s or sooner.
groups:
  - name: aclprof
    interval: 10s
    rules:
      - record: instance_kind:aclprof_step_seconds:mean35s
        expr: >
          sum by (job, instance, kind) (rate(aclprof_step_duration_seconds_sum[35s]))
          / sum by (job, instance, kind) (rate(aclprof_step_duration_seconds_count[35s])) > 0

      # Against the median of the last half hour, so it ends when the slower time is the usual one.
      # A prefill's time follows its prompt's length, and so says little.
      - alert: AclprofStepsGotSlower
        expr: >
          instance_kind:aclprof_step_seconds:mean35s{kind!="prefill"}
          > 1.7 * quantile_over_time(0.5, instance_kind:aclprof_step_seconds:mean35s[30m] offset 40s)
        for: 10s
        labels: {severity: warning}
        annotations:
          summary: "Steps of the kind {{ $labels.kind }} on {{ $labels.instance }} got much slower."
          description: "They now take {{ $value | humanizeDuration }}. Look with `aclprof top`."

      - alert: AclprofOutliersTakeMuchTime
        expr: sum by (job, instance, pid, device, cause) (rate(aclprof_outlier_excess_seconds_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Slow steps cost {{ $labels.instance }} {{ $value | humanizePercentage }} of its time."
          description: "Their cause is {{ $labels.cause }}."

      - alert: AclprofHostHoldsTheDeviceUp
        expr: >
          sum by (job, instance, pid, device, cause)
          (rate(aclprof_device_idle_seconds_total{cause=~"cpu_wait|cgroup_throttling|page_faults|garbage_collection"}[5m]))
          > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} idles for {{ $labels.cause }}."

      - alert: AclprofLosesRecords
        expr: sum by (job, instance, cause) (rate(aclprof_lost_total[5m])) > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "aclprof on {{ $labels.instance }} keeps losing records: {{ $labels.cause }}."

      - alert: AclprofIsExpensive
        expr: rate(aclprof_own_cpu_seconds_total[5m]) > 0.8
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "aclprof on {{ $labels.instance }} uses {{ $value | humanizePercentage }} of a core."
