# OWN selects the release's own metrics. The chart adds to each alert a link to its entry in docs/runbook.md.
- alert: PosternControllerDown
  expr: absent(postern_runner_connected{OWN})
  for: 10m
  labels: {severity: critical}
  annotations: {summary: "The controller is not running."}
- alert: PosternDisconnected
  expr: postern_runner_connected{OWN} + postern_runner_frozen{OWN} + postern_runner_decommissioned{OWN} == 0
  for: 5m
  labels: {severity: critical}
  annotations: {summary: "The runner has no connection to its gateway."}
- alert: PosternLeftFrozen
  expr: postern_runner_frozen{OWN} == 1
  for: 1h
  labels: {severity: warning}
  annotations: {summary: "The runner has been frozen for an hour."}
- alert: PosternPolicyRefused
  expr: postern_runner_policy_refused{OWN} == 1
  for: 2m
  labels: {severity: warning}
  annotations: {summary: "The release policy is invalid."}
- alert: PosternHeldItemsExpiring
  expr: postern_runner_held_expiring{OWN} > 0
  for: 30m
  labels: {severity: warning}
  annotations: {summary: "Items that wait for approval expire within a day."}
- alert: PosternResultsUnsent
  expr: postern_runner_unsent_age_seconds{OWN} > 900 and postern_runner_frozen{OWN} == 0
  for: 5m
  labels: {severity: warning}
  annotations: {summary: "Results have waited a quarter of an hour to reach the gateway."}
- alert: PosternDiskLow
  expr: >-
    postern_runner_disk_free_bytes{OWN} / postern_runner_disk_size_bytes{OWN} < 0.1
    or predict_linear(postern_runner_disk_free_bytes{OWN}[1d], 7 * 86400) < 0
    and postern_runner_disk_free_bytes{OWN} / postern_runner_disk_size_bytes{OWN} < 0.2
  for: 30m
  labels: {severity: warning}
  annotations: {summary: "The runner's volume is nine tenths full, or will be full within a week."}
- alert: PosternDiskFull
  expr: postern_runner_disk_full{OWN} == 1
  for: 2m
  labels: {severity: critical}
  annotations: {summary: "The runner's volume is full, so it takes no jobs."}
- alert: PosternLedgerBehind
  expr: postern_runner_ledger_behind{OWN} == 1
  for: 1m
  labels: {severity: warning}
  annotations: {summary: "The ledger has lost entries that the gateway had been told of."}
- alert: PosternBackupLate
  expr: time() - max(postern_runner_backup_timestamp_seconds{OWN}) > 1.5 * max(postern_runner_backup_interval_seconds{OWN})
  for: 1h
  labels: {severity: warning}
  annotations: {summary: "The runner's scheduled backup is overdue."}
- alert: PosternPlatformFailures
  expr: sum(increase(postern_attempts_total{OWN,fault="platform"}[30m])) > 3
  for: 1m
  labels: {severity: warning}
  annotations: {summary: "Jobs fail for reasons of the platform."}
- alert: PosternProxyDown
  expr: absent(postern_proxy_connections{OWN})
  for: 5m
  labels: {severity: critical}
  annotations: {summary: "No egress proxy is running, so no sandbox can fetch anything."}
