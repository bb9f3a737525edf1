{{- $name := include "gateway.name" . }}
{{- $labels := merge (include "gateway.labels" . | fromYaml) .Values.metrics.labels }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  labels: {{- include "gateway.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: {{- include "gateway.selector" . | nindent 4 }}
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
    matchLabels: {{- include "gateway.selector" . | nindent 6 }}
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
    - name: postern-gateway
      rules:
        - alert: PosternGatewayDown
          expr: absent(postern_gateway_runners{ {{- $own -}} })
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "No gateway is running."}
        - alert: PosternJobsStuck
          expr: max(postern_gateway_queued{ {{- $own -}} }) > 0 and max(postern_gateway_running{ {{- $own -}} }) == 0
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "Jobs are queued and none is running."}
{{- end }}
