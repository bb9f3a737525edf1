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
    metadata:
      labels: {{- include "gateway.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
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
          ports:
            - {name: api, containerPort: 8080}
            - {name: tunnel, containerPort: 8443}
          {{- $scheme := ternary "HTTP" "HTTPS" (and .Values.api.behindTlsProxy (not .Values.api.tlsSecret)) }}
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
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
