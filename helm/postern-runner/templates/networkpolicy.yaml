{{- if .Values.networkPolicy.enabled }}
{{- $name := include "runner.name" . }}
{{- $namespace := include "runner.sandboxNamespace" . }}
{{- $here := dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace) | toJson }}
{{- $there := dict "matchLabels" (dict "kubernetes.io/metadata.name" $namespace) | toJson }}
{{- $sandboxes := include "runner.pods" (list . "sandbox") }}
{{- range $component := list "controller" "proxy" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
spec:
  podSelector: {{ include "runner.pods" (list $ $component) }}
  policyTypes: [Ingress]
  ingress:
    {{- with $.Values.networkPolicy.metricsFrom }}
    - {ports: [{port: 9090}], from: {{ toJson . }}}
    {{- end }}
    {{- with and (eq $component "controller") (include "runner.ingress" $ | fromJson).from }}
    - {ports: [{port: 8082}], from: {{ toJson . }}}
    {{- end }}
    {{- if eq $component "proxy" }}
    - {ports: [{port: 3128}, {port: 3130}], from: [{namespaceSelector: {{ $there }}, podSelector: {{ $sandboxes }}}]}
    # It serves nothing. Open to all here, so that only a sandbox's own policy can be what closes it.
    - {ports: [{port: 3129}]}
    {{- end }}
{{- end }}
---
# Denies every sandbox all but the controller's calls and the way to the proxy, which also resolves its names.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-sandboxes
  namespace: {{ quote $namespace }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  podSelector: {{ $sandboxes }}
  policyTypes: [Ingress, Egress]
  ingress:
    - {ports: [{port: 7447}], from: [{namespaceSelector: {{ $here }}, podSelector: {{ include "runner.pods" (list . "controller") }}}]}
  egress:
    - {ports: [{port: 3128}, {port: 3130}], to: [{namespaceSelector: {{ $here }}, podSelector: {{ include "runner.pods" (list . "proxy") }}}]}
{{- range $profileName, $profile := .Values.profiles }}
{{- if dig "egress" "services" list $profile }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-profile-{{ $profileName }}
  namespace: {{ quote $namespace }}
  labels: {{- include "runner.labels" $ | nindent 4 }}
spec:
  podSelector: {{ merge (fromJson $sandboxes) (dict "matchLabels" (dict "postern.dev/profile" $profileName)) | toJson }}
  policyTypes: [Egress]
  egress:
    {{- range $service := dig "egress" "services" list $profile }}
    - ports: [{{ range .ports }}{port: {{ . }}, protocol: {{ $service.protocol | default "TCP" }}}, {{ end }}]
      to:
        {{- if .address }}
        - {{ include "runner.ipBlock" .address }}
        {{- else }}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .namespace }}}}
          podSelector: {matchLabels: {{ .labels | default dict | toJson }}}
        {{- end }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
