{{- $name := include "runner.name" . }}
{{- $secrets := include "runner.secrets" . | fromJsonArray }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  # A runner is one key and one SQLite file. For more runners, install more releases.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "runner.selector" . | nindent 6 }}
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels: {{- include "runner.labels" . | nindent 8 }}
        app.kubernetes.io/component: controller
      annotations:
        checksum/config: {{ list (include (print .Template.BasePath "/configmap.yaml") .) .Values.enrolment | toJson | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "runner.podSettings" . | nindent 6 }}
      containers:
        - name: controller
          image: {{ include "runner.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [runner, serve, --config, /etc/postern/config/runner.conf]
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - {name: POSTERN_HOME, value: /var/lib/postern}
            - name: POSTERN_ENROL_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.enrolment.existingSecret | default (printf "%s-enrolment" $name) | quote }}
                  key: token
                  optional: true
          # Ready means connected, so "helm install --wait" shows whether enrolment worked. A frozen
          # runner is ready too, or no upgrade of it could finish.
          readinessProbe:
            exec: {command: [sh, -c, "cd /var/lib/postern/runner && test -e connected -o -e frozen -a -e console.url"]}
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: config, mountPath: /etc/postern/config, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if include "runner.policyConfigMap" . }}
            - {name: policy, mountPath: /etc/postern/policy, readOnly: true}
            {{- end }}
            {{- range $index, $secret := $secrets }}
            - {name: secret-{{ $index }}, mountPath: {{ printf "/etc/postern/secrets/%s" $secret | quote }}, readOnly: true}
            {{- end }}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: {{ $name }}}}
        - {name: config, configMap: {name: {{ $name }}}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
        {{- with include "runner.policyConfigMap" . }}
        - {name: policy, configMap: {name: {{ . | quote }}, optional: true}}
        {{- end }}
        {{- range $index, $secret := $secrets }}
        # Optional, so that one missing Secret fails its own jobs and not the whole runner.
        - {name: secret-{{ $index }}, secret: {secretName: {{ $secret | quote }}, optional: true}}
        {{- end }}
