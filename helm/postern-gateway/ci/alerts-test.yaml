# For "promtool test rules". Each alert is silent at minute 8, while all is well, and fires by minute 100.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_runners{namespace="postern",service="gateway-metrics"}', values: 1x9 stale}
    alert_rule_test: [{eval_time: 8m, alertname: PosternGatewayDown, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternGatewayDown",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_ready{namespace="postern",service="gateway-metrics"}', values: 1x9 0x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternGatewayDatabaseDown, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternGatewayDatabaseDown",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_queued{namespace="postern",service="gateway-metrics"}', values: 3x200}
      - {series: 'postern_gateway_running{namespace="postern",service="gateway-metrics"}', values: 1x9 0x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternJobsStuck, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternJobsStuck",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_queue_age_seconds{namespace="postern",service="gateway-metrics"}', values: 0+60x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternQueueSlow, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternQueueSlow",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_requests_total{namespace="postern",service="gateway-metrics",status="2xx"}', values: 0+100x200}
      - {series: 'postern_gateway_requests_total{namespace="postern",service="gateway-metrics",status="5xx"}', values: 0+1x9 10+10x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternApiErrors, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternApiErrors",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_checks_age_seconds{namespace="postern",service="gateway-metrics"}', values: 0+60x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternChecksLate, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternChecksLate",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_webhooks_failing{namespace="postern",service="gateway-metrics"}', values: 0x9 2x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternWebhooksFailing, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternWebhooksFailing",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_disk_size_bytes{namespace="postern",service="gateway-metrics"}', values: 1000x200}
      - {series: 'postern_gateway_disk_free_bytes{namespace="postern",service="gateway-metrics"}', values: 520-1x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternGatewayDiskLow, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternGatewayDiskLow",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
  - interval: 1m
    input_series:
      - {series: 'postern_gateway_backup_timestamp_seconds{namespace="postern",service="gateway-metrics"}', values: 0x200}
      - {series: 'postern_gateway_backup_interval_seconds{namespace="postern",service="gateway-metrics"}', values: 600x200}
    alert_rule_test: [{eval_time: 8m, alertname: PosternGatewayBackupLate, exp_alerts: []}]
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="PosternGatewayBackupLate",alertstate="firing"})', eval_time: 100m, exp_samples: [{labels: "{}", value: 1}]}
