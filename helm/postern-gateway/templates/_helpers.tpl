{{- define "gateway.name" -}}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains "gateway" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "gateway.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gateway.labels" -}}
{{ include "gateway.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a list: the root, and an image's name. */}}
{{- define "gateway.image" -}}
{{- $root := first . -}}
{{ $root.Values.image.registry }}/{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- with get $root.Values.image.digests (last .) }}@{{ . }}{{ end }}
{{- end }}

{{- define "gateway.podSettings" -}}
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
{{- with include "gateway.pullSecrets" . | fromJsonArray }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- $nodes := deepCopy (.Values.nodeSelector | default dict) }}
{{- with .Values.image.architecture }}{{ $_ := merge $nodes (dict "kubernetes.io/arch" .) }}{{ end }}
nodeSelector: {{ toJson $nodes }}
{{- range $key := list "tolerations" "affinity" "priorityClassName" }}
{{- with index $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes a list: the root, the pod's component, and a checksum of its settings. */}}
{{- define "gateway.podMetadata" -}}
{{- $root := first . -}}
{{- $own := merge (dict "app.kubernetes.io/component" (index . 1)) (include "gateway.labels" $root | fromYaml) -}}
labels: {{ merge $own $root.Values.podLabels (dict "sidecar.istio.io/inject" "false") | toJson }}
annotations: {{ merge (dict "checksum/config" (last .)) $root.Values.podAnnotations (dict "linkerd.io/inject" "disabled") | toJson }}
{{- end }}

{{- define "gateway.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "gateway.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 2
  timeoutSeconds: 5
{{- end }}

{{/* The names of all Secrets for pulling images, as a JSON list. */}}
{{- define "gateway.pullSecrets" -}}
{{- append .Values.image.pullSecrets (ternary "" (print (include "gateway.name" .) "-registry") (empty .Values.image.pullCredentials)) | compact | toJson }}
{{- end }}

{{/* Empty where there are no backups. An upgrade that reuses values may have no such section. */}}
{{- define "gateway.backupClaim" -}}
{{- (.Values.backup).existingClaim | default (ternary "" (print (include "gateway.name" .) "-backups") (empty (.Values.backup).every)) }}
{{- end }}

{{/* Takes a list: the root, and the server's arguments. */}}
{{- define "gateway.server" -}}
{{- if (first .).Values.maintenance -}}
command: [sh, -c, 'trap exit TERM; sleep infinity & wait']
{{- else -}}
args: {{ rest . | toJson }}
{{ include "gateway.probes" . }}
{{- end }}
{{- end }}

{{/* Empty where PostgreSQL and a bucket have all the data. */}}
{{- define "gateway.hasVolume" -}}
{{- if not (and .Values.database.existingSecret .Values.s3.bucket) }}true{{ end }}
{{- end }}
