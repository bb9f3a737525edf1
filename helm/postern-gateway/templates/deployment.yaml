{{- $dataKey := dict "name" (print (include "gateway.name" .) "-data-key") "key" "key" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "gateway.name" . }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.maintenance | default false | ternary 1 .Values.replicas }}
  {{- if or (include "gateway.hasVolume" .) (and (.Values.backup).every (not .Values.backup.existingClaim)) }}
  # Only one pod can have a volume.
  strategy: {type: Recreate}
  {{- else }}
  strategy: {type: RollingUpdate}
  {{- end }}
  selector:
    matchLabels: {{- include "gateway.selector" . | nindent 6 }}
  template:
    metadata: {{- include "gateway.podMetadata" (list . "gateway" (include (print .Template.BasePath "/configmap.yaml") . | sha256sum)) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      # Always named, since Kubernetes keeps the last name when an upgrade leaves the field out.
      serviceAccountName: {{ .Values.serviceAccountName | default (ternary (include "gateway.name" .) "default" (empty .Values.database.existingSecret)) | quote }}
      {{- include "gateway.podSettings" . | nindent 6 }}
      {{- if not .Values.database.existingSecret }}
      initContainers:
        - name: data-key
          image: {{ include "gateway.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # Only the first start has anything to do.
          command: [sh, -c, '[ -n "$POSTERN_DATA_KEY" ] || exec postern pod data-key {{ $dataKey.name }} /var/lib/postern/gateway']
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - {name: POSTERN_DATA_KEY, valueFrom: {secretKeyRef: {{ merge (dict "optional" true) $dataKey | toJson }}}}
          resources: {{ toJson .Values.resources }}
          {{- include "gateway.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: tmp, mountPath: /tmp}
            - {name: kubernetes, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      {{- end }}
      containers:
        - name: gateway
          image: {{ include "gateway.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- include "gateway.server" (list . "gateway" "serve") | nindent 10 }}
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - {name: POSTERN_HOME, value: /var/lib/postern}
            - {name: POSTERN_LOG_FORMAT, value: {{ .Values.logFormat }}}
            - {name: POSTERN_GATEWAY_CONFIG, value: /etc/postern/config/gateway.conf}
            {{- with .Values.database.existingSecret }}
            - {name: DATABASE_URL, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: url}}}
            - {name: DATABASE_SECRET_KEY, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: secretKey}}}
            {{- else }}
            - {name: POSTERN_DATA_KEY, valueFrom: {secretKeyRef: {{ toJson $dataKey }}}}
            {{- end }}
            {{- with .Values.s3.existingSecret }}
            - {name: S3_ACCESS_KEY, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: accessKey}}}
            - {name: S3_SECRET_KEY, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: secretKey}}}
            {{- end }}
            {{- with (.Values.github).existingSecret }}
            - {name: GITHUB_WEBHOOK_SECRET, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: webhookSecret}}}
            {{- end }}
            {{- with (.Values.oidc).existingSecret }}
            - {name: OIDC_CLIENT_SECRET, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: clientSecret}}}
            {{- end }}
            {{- with .Values.proxy }}
            {{- if .existingSecret }}
            - {name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: {{ quote .existingSecret }}, key: url}}}
            {{- else if .url }}
            - {name: HTTPS_PROXY, value: {{ quote .url }}}
            {{- end }}
            - {name: NO_PROXY, value: {{ concat (.noProxy | default list) (list ".svc" ".cluster.local") | join "," | quote }}}
            {{- end }}
            {{- with (.Values.tracing).endpoint }}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: api, containerPort: 8080}
            - {name: tunnel, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
          resources: {{ toJson .Values.resources }}
          {{- include "gateway.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: config, mountPath: /etc/postern/config, readOnly: true}
            {{- if include "gateway.backupClaim" . }}
            - {name: backups, mountPath: /var/backups/postern}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
            - {name: tmp, mountPath: /tmp}
            {{- if (.Values.authorities).configMap }}
            - {name: authorities, mountPath: /etc/postern/authorities, readOnly: true}
            {{- end }}
            {{- if .Values.api.tlsSecret }}
            - {name: tls, mountPath: /etc/postern/tls, readOnly: true}
            {{- end }}
            {{- if (.Values.github).existingSecret }}
            - {name: github, mountPath: /etc/postern/github, readOnly: true}
            {{- end }}
            {{- if (.Values.oidc).authorityConfigMap }}
            - {name: oidc, mountPath: /etc/postern/oidc, readOnly: true}
            {{- end }}
      volumes:
        {{- with include "gateway.backupClaim" . }}
        - {name: backups, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
        {{- with (.Values.oidc).authorityConfigMap }}
        - {name: oidc, configMap: {name: {{ quote . }}}}
        {{- end }}
        {{- with (.Values.github).existingSecret }}
        - {name: github, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- with (.Values.authorities).configMap }}
        - {name: authorities, configMap: {name: {{ quote . }}}}
        {{- end }}
        {{- if include "gateway.hasVolume" . }}
        - {name: data, persistentVolumeClaim: {claimName: {{ include "gateway.name" . }}}}
        {{- else }}
        - {name: data, emptyDir: {sizeLimit: {{ quote .Values.storage.size }}}}
        {{- end }}
        {{- if not .Values.database.existingSecret }}
        # For the init container alone: the gateway itself has no use for the Kubernetes API.
        - name: kubernetes
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
              - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
        {{- end }}
        - {name: config, configMap: {name: {{ include "gateway.name" . }}}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
        {{- with .Values.api.tlsSecret }}
        - {name: tls, secret: {secretName: {{ . | quote }}}}
        {{- end }}
{{- if and (gt (int .Values.replicas) 1) (not .Values.maintenance) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "gateway.name" . }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "gateway.selector" . | nindent 6 }}
{{- end }}
