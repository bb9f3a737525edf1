{{- with .Values.enrolment.token }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "runner.name" $ }}-enrolment
  labels: {{- include "runner.labels" $ | nindent 4 }}
data:
  token: {{ b64enc . }}
{{- end }}
