{{- $name := printf "%s-proxy" (include "runner.name" .) }}
{{- $packages := include "runner.packages" . | fromJson }}
# The controller writes its public certificate here. Helm generates no key.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-key
  labels: {{- include "runner.labels" . | nindent 4 }}
---
# And here the key under which it encrypts registry credentials for the package gateway.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-key
  labels: {{- include "runner.labels" . | nindent 4 }}
---
# Names each pod, so that a profile can keep to the one that has its packages.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-pods
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "runner.selector" . | nindent 4 }}
    app.kubernetes.io/component: proxy
  ports: [{name: tcp-packages, port: 3130}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  selector: {{- include "runner.selector" . | nindent 4 }}
    app.kubernetes.io/component: proxy
  ports: [{name: tcp-proxy, port: 3128}, {name: tcp-probe, port: 3129, targetPort: probe}, {name: tcp-packages, port: 3130, targetPort: packages}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.proxy.replicas }}
  selector: {{ include "runner.pods" (list . "proxy") }}
  template:
    metadata: {{- include "runner.podMetadata" (list . "proxy" (print .Chart.Version "-" $packages.size)) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "runner.podSettings" . | nindent 6 }}
      containers:
        - name: proxy
          image: {{ include "runner.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [proxy, serve, --config, /etc/postern/config/proxy.conf]
          terminationMessagePolicy: FallbackToLogsOnError
          env: {{- include "runner.variables" . | nindent 12 }}
          ports:
            - {name: proxy, containerPort: 3128}
            - {name: probe, containerPort: 3129}
            - {name: packages, containerPort: 3130}
            - {name: metrics, containerPort: 9090}
          {{- include "runner.probes" . | nindent 10 }}
          # Until every node has taken it out of the Service.
          lifecycle: {preStop: {exec: {command: [sleep, "3"]}}}
          resources: {{ toJson .Values.proxy.resources }}
          {{- include "runner.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /etc/postern/config, readOnly: true}
            - {name: key, mountPath: /etc/postern/key, readOnly: true}
            - {name: packages-key, mountPath: /etc/postern/packages, readOnly: true}
            - {name: packages, mountPath: /var/cache/postern}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: {{ include "runner.name" . }}, items: [{key: proxy.conf, path: proxy.conf}]}}
        # Naming the key makes the pod wait for it, on the first install.
        - {name: key, configMap: {name: {{ $name }}-key, items: [{key: controller.pem, path: controller.pem}]}}
        - {name: packages-key, secret: {secretName: {{ $name }}-key, items: [{key: packages.key, path: packages.key}]}}
        {{- if $packages.existingClaim }}
        - {name: packages, persistentVolumeClaim: {claimName: {{ quote $packages.existingClaim }}}}
        {{- else }}
        # With no sizeLimit, since the gateway keeps to its own and the kubelet would evict the pod.
        - {name: packages, emptyDir: {}}
        {{- end }}
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
{{- if gt (int .Values.proxy.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector: {{ include "runner.pods" (list . "proxy") }}
{{- end }}
