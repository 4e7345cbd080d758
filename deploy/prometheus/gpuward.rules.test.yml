# promtool test rules gpuward.rules.test.yml
rule_files: [gpuward.rules.yml]
tests:
  - name: a sound node, and one with only a user's fault, fire nothing
    interval: 1m
    input_series:
      - {series: 'gpuward_node_fit{instance="a"}', values: 1x30}
      - {series: 'gpuward_last_run_timestamp_seconds{instance="a"}', values: 0+60x30}
      - {series: 'gpuward_finding{instance="a",id="render-group",unfit="false"}', values: 1x30}
      - {series: 'gpuward_gpus{instance="a"}', values: 8x30}
      - {series: 'gpuward_leases{instance="a",state="stuck"}', values: 0x30}
      - {series: 'up{instance="a",job="gpuward"}', values: 1x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
  - name: each fault fires its own alert and no other
    interval: 1m
    input_series:
      - {series: 'gpuward_node_fit{instance="unfit"}', values: 0x30}
      - {series: 'gpuward_last_run_timestamp_seconds{instance="unfit"}', values: 0+60x30}
      - {series: 'gpuward_finding{instance="unfit",id="ras-errors",unfit="true"}', values: 1x30}
      - {series: 'gpuward_last_run_timestamp_seconds{instance="unknown"}', values: 0+60x30}
      - {series: 'gpuward_node_fit{instance="stale"}', values: 1x30}
      - {series: 'gpuward_last_run_timestamp_seconds{instance="stale"}', values: 0x30}
      - {series: 'up{instance="down",job="gpuward"}', values: 0x30}
      - {series: 'gpuward_gpus{instance="dropped"}', values: 8x9 7x20}
      - {series: 'gpuward_leases{instance="stuck",state="stuck"}', values: 1x30}
    promql_expr_test:
      - expr: sum by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GpuNodeUnfit",instance="unfit"}', value: 1}
          - {labels: '{alertname="GpuNodeHealthUnknown",instance="unknown"}', value: 1}
          - {labels: '{alertname="GpuMetricsStale",instance="stale"}', value: 1}
          - {labels: '{alertname="GpuExporterDown",instance="down"}', value: 1}
          - {labels: '{alertname="GpuCountDropped",instance="dropped"}', value: 1}
          - {labels: '{alertname="GpuLeaseStuck",instance="stuck"}', value: 1}
