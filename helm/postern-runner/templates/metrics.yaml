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
        {{- range .Files.Get "files/alerts.yaml" | fromYamlArray }}
        {{- $_ := set . "expr" (replace "OWN" $own .expr) }}
        {{- $_ := set .annotations "runbook_url" (printf "%s#%s" ($.Values.metrics.runbookUrl | default "docs/runbook.md") (lower .alert)) }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
{{- if .Values.metrics.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  postern-runner.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
