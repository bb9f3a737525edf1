{{- if and (.Values.backup).every (not .Values.backup.existingClaim) }}
{{- if gt (int .Values.replicas) 1 }}
{{- fail "backups of several replicas need backup.existingClaim, a ReadWriteMany claim" }}
{{- end }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "gateway.backupClaim" . }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.backup.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.backup.size | default "50Gi" | quote }}
{{- end }}
