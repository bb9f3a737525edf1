{{- if and .Values.policy.text .Values.policy.existingConfigMap }}
{{- fail "set only one of policy.text and policy.existingConfigMap" }}
{{- end }}
{{- with .Values.policy.text }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "runner.policyConfigMap" $ }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
data:
  policy.conf: {{ toJson . }}
{{- end }}
