{{- $name := include "gateway.name" . }}
{{- $hosts := .Values.hostNames }}
{{- range $service := list $name (printf "%s-tunnel" $name) }}
{{- $short := printf "%s.%s" $service $.Release.Namespace }}
{{- $hosts = concat $hosts (list $service $short (printf "%s.svc" $short) (printf "%s.svc.cluster.local" $short)) }}
{{- end }}
{{- $config := dict "listen" "0.0.0.0:8080" "tunnelListen" "0.0.0.0:8443" "metricsListen" "0.0.0.0:9090" "hostNames" $hosts "behindTlsProxy" .Values.api.behindTlsProxy "lease" .Values.lease "queueTimeout" .Values.queueTimeout }}
{{- with .Values.retention }}{{ $_ := set $config "retention" . }}{{ end }}
{{- if .Values.api.tlsSecret }}
{{- $_ := set $config "tls" (dict "certificate" "/etc/postern/tls/tls.crt" "key" "/etc/postern/tls/tls.key") }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
data:
  gateway.conf: |
    {{- toPrettyJson $config | nindent 4 }}
