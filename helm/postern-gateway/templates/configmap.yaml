{{- $name := include "gateway.name" . }}
{{- $hosts := .Values.hostNames }}
{{- range $service := list $name (printf "%s-tunnel" $name) }}
{{- $short := printf "%s.%s" $service $.Release.Namespace }}
{{- $hosts = concat $hosts (list $service $short (printf "%s.svc" $short) (printf "%s.svc.cluster.local" $short)) }}
{{- end }}
{{- $config := dict "listen" "0.0.0.0:8080" "tunnelListen" "0.0.0.0:8443" "metricsListen" "0.0.0.0:9090" "hostNames" $hosts "behindTlsProxy" .Values.api.behindTlsProxy "lease" .Values.lease "queueTimeout" .Values.queueTimeout }}
{{- range $key := list "retention" "publicUrl" }}{{ with index $.Values $key }}{{ $_ := set $config $key . }}{{ end }}{{ end }}
{{- if .Values.s3.bucket }}
{{- range $key, $value := omit .Values.s3 "existingSecret" }}{{ with $value }}{{ $_ := set $config (print "s3." $key) . }}{{ end }}{{ end }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (include "gateway.hasVolume" .) }}
{{- fail "more than one replica needs database.existingSecret and s3.bucket" }}
{{- end }}
{{- if (.Values.backup).every }}
{{- $_ := set $config "backup" (set (pick .Values.backup "every" "keep" "artifacts") "directory" "/var/backups/postern") }}
{{- end }}
{{- if (.Values.authorities).configMap }}{{ $_ := set $config "authorities" (print "/etc/postern/authorities/" (.Values.authorities.key | default "ca.crt")) }}{{ end }}
{{- with .Values.image.architecture }}{{ $_ := set $config "runners.architecture" . }}{{ end }}
{{- $_ := set $config "runners.registry" .Values.image.registry }}
{{- range $key, $value := .Values.runners }}{{ with $value }}{{ $_ := set $config (print "runners." $key) . }}{{ end }}{{ end }}
{{- $github := default dict .Values.github }}
{{- if or $github.appId $github.existingSecret }}
{{- if not (and $github.appId $github.existingSecret .Values.publicUrl) }}
{{- fail "a GitHub App needs github.appId, github.existingSecret and publicUrl" }}
{{- end }}
{{- range $key, $value := pick $github "appId" "url" "api" }}{{ with $value }}{{ $_ := set $config (print "github." $key) . }}{{ end }}{{ end }}
{{- $_ := set $config "github.privateKey" "/etc/postern/github/privateKey" }}
{{- if $github.privateAuthority }}{{ $_ := set $config "github.authority" "/etc/postern/github/authority" }}{{ end }}
{{- end }}
{{- $oidc := default dict .Values.oidc }}
{{- if $oidc.issuer }}
{{- if not (and $oidc.clientId $oidc.roles .Values.publicUrl) }}
{{- fail "signing in through a provider needs oidc.clientId, oidc.roles and publicUrl" }}
{{- end }}
{{- range $key, $value := omit $oidc "existingSecret" "authorityConfigMap" }}{{ $_ := set $config (print "oidc." $key) $value }}{{ end }}
{{- if $oidc.authorityConfigMap }}{{ $_ := set $config "oidc.authority" "/etc/postern/oidc/authority" }}{{ end }}
{{- end }}
{{- if .Values.api.tlsSecret }}
{{- $_ := set $config "tls" (dict "certificate" "/etc/postern/tls/tls.crt" "key" "/etc/postern/tls/tls.key") }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
data:
  gateway.conf: |
    {{- range $key, $value := $config }}
    {{ $key }} = {{ toJson $value }}
    {{- end }}
    {{- if .Values.database.existingSecret }}
    database = ${DATABASE_URL}
    secretKey = ${DATABASE_SECRET_KEY}
    {{- else }}
    secretKey = ${POSTERN_DATA_KEY}
    {{- end }}
    {{- if .Values.s3.existingSecret }}
    s3.accessKey = ${S3_ACCESS_KEY}
    s3.secretKey = ${S3_SECRET_KEY}
    {{- end }}
    {{- if and $oidc.issuer $oidc.existingSecret }}
    oidc.clientSecret = ${OIDC_CLIENT_SECRET}
    {{- end }}
    {{- if $github.existingSecret }}
    github.webhookSecret = ${GITHUB_WEBHOOK_SECRET}
    {{- end }}
