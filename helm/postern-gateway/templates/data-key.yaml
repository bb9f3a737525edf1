{{- if not .Values.database.existingSecret }}
{{- $name := include "gateway.name" . }}
# The pod's first start puts the volume's key here, so Helm never sees it. It stays as the volume does.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "gateway.name" . }}-data-key
  labels: {{- include "gateway.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
{{- if not .Values.serviceAccountName }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-data-key
  labels: {{- include "gateway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-data-key], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-data-key
  labels: {{- include "gateway.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-data-key}
subjects:
  - {kind: ServiceAccount, name: {{ .Values.serviceAccountName | default $name | quote }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
