{{- $name := include "runner.name" . }}
{{- $rights := dict
  "approver" (dict "resource" "approvals" "verbs" (list "get" "decide"))
  "auditor" (dict "resource" "ledger" "verbs" (list "get"))
  "operator" (dict "resource" "runners" "verbs" (list "get" "diagnose" "freeze" "thaw" "drain" "decommission"))
  "doctor" (dict "resource" "runners" "verbs" (list "diagnose")) }}
{{- $access := merge (dict "doctors" (list (dict "kind" "ServiceAccount" "name" (print $name "-doctor") "namespace" .Release.Namespace))) .Values.access }}
{{- if .Values.access.createRoles }}
{{- range $role, $right := $rights }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
rules:
  # No CRD stands behind this group. The console only asks Kubernetes who holds the right.
  - {apiGroups: [postern.dev], resources: [{{ $right.resource }}], resourceNames: [{{ $name }}], verbs: {{ toJson $right.verbs }}}
  # For a port-forward, which is the way to the console where it has no ingress.
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
  - {apiGroups: [apps], resources: [deployments], resourceNames: [{{ $name }}], verbs: [get]}
  {{- if eq $role "doctor" }}
  # To give its own pod an owner, so that uninstalling removes it. OpenShift asks for delete too.
  - {apiGroups: [""], resources: [pods], resourceNames: [{{ $name }}-doctor], verbs: [patch, delete]}
  {{- end }}
{{- with index $access (printf "%ss" $role) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-{{ $role }}}
subjects: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}
