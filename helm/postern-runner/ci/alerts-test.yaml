# For "promtool test rules". Each alert is silent at minute 8, while all is well, and fires by minute 100.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'postern_runner_connected{namespace="postern",service="runner-metrics"}', values: 1x9 stale}
    alert_rule_test: [{eval_time: 8m, alertname: PosternControllerDown, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternControllerDown",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_connected{namespace="postern",service="runner-metrics"}', values: 1x9 0x200}
      - {series: 'postern_runner_frozen{namespace="postern",service="runner-metrics"}', values: 0x200}
      - {series: 'postern_runner_decommissioned{namespace="postern",service="runner-metrics"}', values: 0x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternDisconnected, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternDisconnected",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_frozen{namespace="postern",service="runner-metrics"}', values: 1x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternLeftFrozen, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternLeftFrozen",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_policy_refused{namespace="postern",service="runner-metrics"}', values: 0x9 1x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternPolicyRefused, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternPolicyRefused",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_held_expiring{namespace="postern",service="runner-metrics"}', values: 0x9 4x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternHeldItemsExpiring, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternHeldItemsExpiring",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_unsent_age_seconds{namespace="postern",service="runner-metrics"}', values: 0+60x200}
      - {series: 'postern_runner_frozen{namespace="postern",service="runner-metrics"}', values: 0x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternResultsUnsent, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternResultsUnsent",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_disk_size_bytes{namespace="postern",service="runner-metrics"}', values: 1000x200}
      - {series: 'postern_runner_disk_free_bytes{namespace="postern",service="runner-metrics"}', values: 500x9 90x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternDiskLow, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternDiskLow",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_disk_full{namespace="postern",service="runner-metrics"}', values: 0x9 1x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternDiskFull, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternDiskFull",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_ledger_behind{namespace="postern",service="runner-metrics"}', values: 0x9 1x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternLedgerBehind, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternLedgerBehind",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_runner_backup_timestamp_seconds{namespace="postern",service="runner-metrics"}', values: 0x200}
      - {series: 'postern_runner_backup_interval_seconds{namespace="postern",service="runner-metrics"}', values: 600x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternBackupLate, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternBackupLate",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_attempts_total{namespace="postern",service="runner-metrics",fault="platform"}', values: 0x9 0+1x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternPlatformFailures, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternPlatformFailures",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_proxy_connections{namespace="postern",service="runner-metrics"}', values: 1x9 stale}
    alert_rule_test: [{eval_time: 8m, alertname: PosternProxyDown, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternProxyDown",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
