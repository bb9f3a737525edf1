# The pod's first start puts the volume's key here, so Helm never sees it. It stays as the volume does.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "runner.name" . }}-data-key
  labels: {{- include "runner.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
{{- with .Values.enrolment.token }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "runner.name" $ }}-enrolment
  labels: {{- include "runner.labels" $ | nindent 4 }}
data:
  token: {{ b64enc . }}
{{- end }}
