apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "runner.name" . }}
  labels: {{- include "runner.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.storage.size | quote }}
