{{- $name := include "runner.name" . }}
{{- $sandboxes := print $name "-sandboxes" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations: {{ .Values.serviceAccountAnnotations | default dict | toJson }}
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
{{- range $role, $namespace := dict $name .Release.Namespace $sandboxes (include "runner.sandboxNamespace" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ quote $namespace }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
rules:
  {{- if eq $role $sandboxes }}
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $sandboxes }}], verbs: [get]}
  {{- if include "runner.hasServiceImages" $ }}
  # For the variables and the logs of services.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  {{- end }}
  {{- else }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}-proxy-key], verbs: [get, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-proxy-key], verbs: [get, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-data-key], verbs: [get, patch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ quote $namespace }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
