{{- define "runner.name" -}}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains "runner" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "runner.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "runner.labels" -}}
{{ include "runner.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a list: the root, and an image's name. */}}
{{- define "runner.image" -}}
{{- $root := first . -}}
{{ $root.Values.image.registry }}/{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- end }}

{{- define "runner.podSettings" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- with .Values.runAsUser }}
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  fsGroup: {{ int64 . }}
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" }}
{{- with index $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* Empty for a preset. */}}
{{- define "runner.policyConfigMap" -}}
{{ .Values.policy.existingConfigMap | default (ternary (printf "%s-policy" (include "runner.name" .)) "" (not (empty .Values.policy.text))) }}
{{- end }}

{{/* The names of the Secrets that the values refer to, as a JSON list. */}}
{{- define "runner.secrets" -}}
{{- $names := list .Values.approvals.webhook.secret }}
{{- range .Values.profiles }}
{{- $sources := concat (list (dig "git" "token" dict .) (dig "registries" "npm" "token" dict .)) (values (dig "secrets" "variables" dict .)) }}
{{- range $sources }}{{ $names = append $names .secret }}{{ end }}
{{- end }}
{{- $names | compact | uniq | sortAlpha | toJson }}
{{- end }}
