{{- if .Values.image.pullCredentials }}
{{- range list .Release.Namespace (include "runner.sandboxNamespace" .) | uniq }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "runner.name" $ }}-registry
  namespace: {{ quote . }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
type: kubernetes.io/dockerconfigjson
data:
  .dockerconfigjson: {{ b64enc $.Values.image.pullCredentials }}
{{- end }}
{{- end }}
