{{- $name := include "runner.name" . }}
{{- $runtimes := merge (deepCopy .Values.sandbox.runtimes) (dict "node-22" (include "runner.image" (list . "runtime-node-22"))) }}
{{- $kubernetes := pick .Values.sandbox "resources" "workspaceSize" "startTimeout" }}
{{- $_ := merge $kubernetes (pick .Values.image "pullPolicy" "pullSecrets") (dict
  "namespace" .Release.Namespace
  "owner" $name
  "labels" (include "runner.selector" . | fromYaml)
  "agentImage" (include "runner.image" (list . "agent"))
  "browserImage" (include "runner.image" (list . "browser"))
  "runtimes" $runtimes) }}
{{- with .Values.runAsUser }}{{ $_ := set $kubernetes "runAsUser" (int64 .) }}{{ end }}
{{- $approvals := merge (dict "consolePort" 8081) (omit .Values.approvals "webhook") }}
{{- with .Values.approvals.webhook }}{{ $_ := set $approvals "webhook" . }}{{ end }}
{{- $config := dict
  "gateway" (required "set gateway to the HOST:PORT of the gateway's tunnel" .Values.gateway)
  "driver" "kubernetes"
  "capacity" (int64 .Values.capacity)
  "policy" (ternary "/etc/postern/policy/policy.conf" .Values.policy.preset (not (empty (include "runner.policyConfigMap" .))))
  "approvals" $approvals
  "profiles" .Values.profiles
  "kubernetes" $kubernetes }}
# It also owns the sandbox pods, so that uninstalling removes them.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
data:
  runner.conf: |
    {{- toPrettyJson $config | nindent 4 }}
