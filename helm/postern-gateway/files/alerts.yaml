# OWN selects the release's own metrics. The chart adds to each alert a link to its entry in docs/runbook.md.
- alert: PosternGatewayDown
  expr: absent(postern_gateway_runners{OWN})
  for: 5m
  labels: {severity: critical}
  annotations: {summary: "No gateway is running."}
- alert: PosternGatewayDatabaseDown
  expr: max(postern_gateway_ready{OWN}) == 0
  for: 2m
  labels: {severity: critical}
  annotations: {summary: "No replica of the gateway can use its database."}
- alert: PosternJobsStuck
  expr: max(postern_gateway_queued{OWN}) > 0 and max(postern_gateway_running{OWN}) == 0
  for: 15m
  labels: {severity: warning}
  annotations: {summary: "Jobs are queued and none is running."}
- alert: PosternQueueSlow
  expr: max(postern_gateway_queue_age_seconds{OWN}) > 1800
  for: 5m
  labels: {severity: warning}
  annotations: {summary: "A job has been queued for more than half an hour."}
- alert: PosternApiErrors
  expr: >-
    sum(increase(postern_gateway_requests_total{OWN,status="5xx"}[10m])) > 5
    and sum(rate(postern_gateway_requests_total{OWN,status="5xx"}[10m])) > 0.02 * sum(rate(postern_gateway_requests_total{OWN}[10m]))
  for: 5m
  labels: {severity: warning}
  annotations: {summary: "More than 2% of requests to the gateway fail."}
- alert: PosternChecksLate
  expr: max(postern_gateway_checks_age_seconds{OWN}) > 600
  for: 5m
  labels: {severity: warning}
  annotations: {summary: "A verdict has not reached its GitHub check run for ten minutes."}
- alert: PosternWebhooksFailing
  expr: max(postern_gateway_webhooks_failing{OWN}) > 0
  for: 15m
  labels: {severity: warning}
  annotations: {summary: "Calls to a tenant's webhook keep failing."}
- alert: PosternGatewayDiskLow
  expr: >-
    postern_gateway_disk_free_bytes{OWN} / postern_gateway_disk_size_bytes{OWN} < 0.2
    or predict_linear(postern_gateway_disk_free_bytes{OWN}[1d], 7 * 86400) < 0
    and postern_gateway_disk_free_bytes{OWN} / postern_gateway_disk_size_bytes{OWN} < 0.5
  for: 30m
  labels: {severity: warning}
  annotations: {summary: "The gateway's volume is four fifths full, or will be full within a week."}
- alert: PosternGatewayBackupLate
  expr: time() - max(postern_gateway_backup_timestamp_seconds{OWN}) > 1.5 * max(postern_gateway_backup_interval_seconds{OWN})
  for: 1h
  labels: {severity: warning}
  annotations: {summary: "The gateway's scheduled backup is overdue."}
