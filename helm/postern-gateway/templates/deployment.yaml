apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "gateway.name" . }}
  labels: {{- include "gateway.labels" . | nindent 4 }}
spec:
  # One process owns the SQLite file.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "gateway.selector" . | nindent 6 }}
  template:
    metadata: {{- include "gateway.podMetadata" (list . "gateway" (include (print .Template.BasePath "/configmap.yaml") . | sha256sum)) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "gateway.podSettings" . | nindent 6 }}
      containers:
        - name: gateway
          image: {{ include "gateway.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [gateway, serve, --config, /etc/postern/config/gateway.conf]
          env:
            - {name: POSTERN_HOME, value: /var/lib/postern}
            - {name: POSTERN_LOG_FORMAT, value: {{ .Values.logFormat }}}
          ports:
            - {name: api, containerPort: 8080}
            - {name: tunnel, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
          {{- include "gateway.probes" . | nindent 10 }}
          resources: {{ toJson .Values.resources }}
          {{- include "gateway.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postern}
            - {name: config, mountPath: /etc/postern/config, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.api.tlsSecret }}
            - {name: tls, mountPath: /etc/postern/tls, readOnly: true}
            {{- end }}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: {{ include "gateway.name" . }}}}
        - {name: config, configMap: {name: {{ include "gateway.name" . }}}}
        - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
        {{- with .Values.api.tlsSecret }}
        - {name: tls, secret: {secretName: {{ . | quote }}}}
        {{- end }}
