{{- $name := include "runner.name" . }}
{{- $labels := merge (include "runner.labels" . | fromYaml) .Values.metrics.labels }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  labels: {{- include "runner.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: {{- include "runner.selector" . | nindent 4 }}
  ports: [{name: metrics, port: 9090, targetPort: metrics}]
{{- if .Values.metrics.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{- include "runner.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints: [{port: metrics}]
{{- end }}
{{- if .Values.metrics.alerts }}
{{- $own := printf "namespace=%q,service=\"%s-metrics\"" .Release.Namespace $name }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  groups:
    - name: postern-runner
      rules:
        - alert: PosternControllerDown
          expr: absent(postern_runner_connected{ {{- $own -}} })
          for: 10m
          labels: {severity: critical}
          annotations: {summary: "The controller is not running. Run postern doctor."}
        - alert: PosternDisconnected
          expr: postern_runner_connected{ {{- $own -}} } + postern_runner_frozen{ {{- $own -}} } + postern_runner_decommissioned{ {{- $own -}} } == 0
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "The runner has no connection to its gateway."}
        - alert: PosternPolicyRefused
          expr: postern_runner_policy_refused{ {{- $own -}} } == 1
          for: 2m
          labels: {severity: warning}
          annotations: {summary: "The release policy is invalid. The controller's log says where."}
        - alert: PosternDiskLow
          expr: postern_runner_disk_free_bytes{ {{- $own -}} } < 500e6
          for: 10m
          labels: {severity: warning}
          annotations: {summary: "The runner's volume is nearly full, after which it releases nothing."}
        - alert: PosternPlatformFailures
          expr: sum(increase(postern_attempts_total{ {{- $own }},fault="platform"}[30m])) > 3
          for: 1m
          labels: {severity: warning}
          annotations: {summary: "Jobs fail for reasons of the platform. Run postern doctor."}
        - alert: PosternProxyDown
          expr: absent(postern_proxy_connections{ {{- $own -}} })
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "No egress proxy is running, so no sandbox can fetch anything."}
{{- end }}
