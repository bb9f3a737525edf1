{{- $name := include "runner.name" . }}
{{- $runtimes := deepCopy .Values.sandbox.runtimes }}
{{- range list "node-22" "node-24" "python-3.13" "python-3.14" "java-21" "java-25" "go-1.26" "bun-1" }}
{{- $_ := merge $runtimes (dict . (include "runner.image" (list $ (print "runtime-" .)))) }}
{{- end }}
{{- $sandbox := merge (omit .Values.sandbox "namespace" "runtimes" "resources") (dict "pullSecrets" (include "runner.pullSecrets" . | fromJsonArray)) }}
{{- with .Values.runAsUser }}{{ $_ := set $sandbox "runAsUser" (int64 .) }}{{ end }}
{{- $kubernetes := dict
  "name" $name
  "namespace" (include "runner.sandboxNamespace" .)
  "owner" (print $name "-sandboxes")
  "labels" (include "runner.selector" . | fromYaml)
  "agentImage" (include "runner.image" (list . "agent"))
  "browserImage" (include "runner.image" (list . "browser"))
  "runtimes" $runtimes
  "pullPolicy" .Values.image.pullPolicy
  "proxy" (printf "%s-proxy.%s.svc:3128" $name .Release.Namespace)
  "proxyConfigMap" (print $name "-proxy-key")
  "proxySecret" (print $name "-proxy-key")
  "proxyPods" (printf "%s-proxy-pods.%s.svc" $name .Release.Namespace)
  "networkPolicy" .Values.networkPolicy.enabled
  "resources" .Values.sandbox.resources
  "sandbox" $sandbox }}
{{- $approvals := merge (dict "consolePort" 8081) (omit .Values.approvals "webhook") }}
{{- with .Values.approvals.webhook }}{{ $_ := set $approvals "webhook" . }}{{ end }}
{{- $ingress := include "runner.ingress" . | fromJson }}
{{- $console := dict "roles" ((.Values.console).roles | default dict) }}
{{- with (.Values.console).oidc }}{{ $_ := set $console "oidc" . }}{{ end }}
{{- if $ingress.host }}
{{- $_ := set $approvals "consoleUrl" (.Values.approvals.consoleUrl | default (print "https://" $ingress.host)) }}
{{- $_ := merge $console (dict "listen" "0.0.0.0:8082" "behindTlsProxy" true) }}
{{- if $ingress.backendTls }}{{ $_ := set $console "tls" (dict "certificate" "/etc/postern/console/tls.crt" "key" "/etc/postern/console/tls.key") }}{{ end }}
{{- end }}
{{- $config := dict
  "gateway" (required "set gateway to the HOST:PORT of the gateway's tunnel" .Values.gateway)
  "tunnel" (ternary (omit .Values.tunnel "url") .Values.tunnel (empty .Values.tunnel.url))
  "driver" "kubernetes"
  "capacity" (int64 .Values.capacity)
  "policy" (ternary "/etc/postern/policy/policy.conf" .Values.policy.preset (not (empty (include "runner.policyConfigMap" .))))
  "approvals" $approvals
  "console" $console
  "pool" (.Values.pool | default "default")
  "cache" (.Values.cache | default dict)
  "warm" (.Values.warm | default dict)
  "model" (.Values.model | default dict)
  "metricsListen" "0.0.0.0:9090"
  "profiles" .Values.profiles
  "kubernetes" $kubernetes }}
{{- if (.Values.backup).every }}{{ $_ := set $config "backup" (set (pick .Values.backup "every" "keep") "directory" "/var/backups/postern") }}{{ end }}
{{- if .Values.policy.baselineConfigMap }}{{ $_ := set $config "policyBaseline" "/etc/postern/policy/baseline.conf" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
data:
  runner.conf: |
    {{- toPrettyJson $config | nindent 4 }}
  proxy.conf: |
    listen = "0.0.0.0:3128"
    probeListen = "0.0.0.0:3129"
    metricsListen = "0.0.0.0:9090"
    authority = /etc/postern/key/controller.pem
    packages {
      listen = "0.0.0.0:3130"
      key = /etc/postern/packages/packages.key
      directory = /var/cache/postern/packages
      size = {{ (include "runner.packages" . | fromJson).size | quote }}
    }
---
# It owns the sandbox pods, so that uninstalling removes them.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-sandboxes
  namespace: {{ include "runner.sandboxNamespace" . | quote }}
  labels: {{- include "runner.labels" . | nindent 4 }}
