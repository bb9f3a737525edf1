{{- if .Values.image.pullCredentials }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "gateway.name" $ }}-registry
  labels: {{- include "gateway.labels" $ | nindent 4 }}
type: kubernetes.io/dockerconfigjson
data:
  .dockerconfigjson: {{ b64enc $.Values.image.pullCredentials }}
{{- end }}
