{{- $name := include "runner.name" . }}
{{- $dataKey := dict "name" (print $name "-data-key") "key" "key" }}
{{- $ingress := include "runner.ingress" . | fromJson }}
{{- $mounts := dict }}
{{- range include "runner.sources" . | fromJsonArray }}
{{- /* Optional, so that one that is missing fails its own jobs and not the whole runner. */}}
{{- with .secret }}{{ $_ := set $mounts . (dict "secret" (dict "secretName" . "optional" true)) }}{{ end }}
{{- with .configMap }}{{ $_ := set $mounts (print "_configMaps/" .) (dict "configMap" (dict "name" . "optional" true)) }}{{ end }}
{{- end }}
{{- $checksum := list (include (print .Template.BasePath "/configmap.yaml") .) .Values.enrolment | toJson | sha256sum }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  # A runner is one key and one SQLite file. For more runners, install more releases.
  replicas: 1
  strategy: {type: Recreate}
  selector: {{ include "runner.pods" (list . "controller") }}
  template:
    metadata: {{- include "runner.podMetadata" (list . "controller" $checksum) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "runner.podSettings" . | nindent 6 }}
      initContainers:
        - name: data-key
          image: {{ include "runner.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # Only the first start has anything to do.
          command: [sh, -c, '[ -n "$POSTERN_DATA_KEY" ] || exec postern pod data-key {{ $dataKey.name }} /var/lib/postern/runner']
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - {name: POSTERN_DATA_KEY, valueFrom: {secretKeyRef: {{ merge (dict "optional" true) $dataKey | toJson }}}}
          resources: {{ toJson .Values.resources }}
          {{- include "runner.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: controller
          image: {{ include "runner.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # Ready means connected, so "helm install --wait" shows whether enrolment worked.
          {{- include "runner.server" (list . "runner" "serve" "--config" "/etc/postern/config/runner.conf") | nindent 10 }}
          terminationMessagePolicy: FallbackToLogsOnError
          env: {{- include "runner.variables" . | nindent 12 }}
            - {name: POSTERN_HOME, value: /var/lib/postern}
            - {name: POSTERN_DATA_KEY, valueFrom: {secretKeyRef: {{ toJson $dataKey }}}}
            - name: POSTERN_ENROL_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.enrolment.existingSecret | default (printf "%s-enrolment" $name) | quote }}
                  key: token
                  optional: true
            {{- with (.Values.tracing).endpoint }}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9090}
            {{- if $ingress.host }}
            - {name: console, containerPort: 8082}
            {{- end }}
          resources: {{ toJson .Values.resources }}
          {{- include "runner.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: config, mountPath: /etc/postern/config, readOnly: true}
            {{- if include "runner.backupClaim" . }}
            - {name: backups, mountPath: /var/backups/postern}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
            - {name: tmp, mountPath: /tmp}
            {{- if or (include "runner.policyConfigMap" .) .Values.policy.baselineConfigMap }}
            - {name: policy, mountPath: /etc/postern/policy, readOnly: true}
            {{- end }}
            {{- if $ingress.backendTls }}
            - {name: console-tls, mountPath: /etc/postern/console, readOnly: true}
            {{- end }}
            {{- range $path, $_ := $mounts }}
            - {name: source-{{ sha256sum $path | trunc 12 }}, mountPath: {{ print "/etc/postern/secrets/" $path | quote }}, readOnly: true}
            {{- end }}
      volumes:
        {{- with include "runner.backupClaim" . }}
        - {name: backups, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
        - {name: data, persistentVolumeClaim: {claimName: {{ $name }}}}
        - {name: config, configMap: {name: {{ $name }}}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
        {{- if or (include "runner.policyConfigMap" .) .Values.policy.baselineConfigMap }}
        - name: policy
          projected:
            sources:
              {{- with include "runner.policyConfigMap" . }}
              - configMap: {name: {{ . | quote }}, optional: true}
              {{- end }}
              {{- with .Values.policy.baselineConfigMap }}
              # Last and required, so that no key of the policy's ConfigMap can stand in for it.
              - configMap: {name: {{ . | quote }}, items: [{key: baseline.conf, path: baseline.conf}]}
              {{- end }}
        {{- end }}
        {{- if $ingress.backendTls }}
        - {name: console-tls, secret: {secretName: {{ quote $ingress.tlsSecret }}}}
        {{- end }}
        {{- range $path, $volume := $mounts }}
        - {{ set $volume "name" (print "source-" (sha256sum $path | trunc 12)) | toJson }}
        {{- end }}
