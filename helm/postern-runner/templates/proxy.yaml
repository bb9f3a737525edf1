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
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}-key], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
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
  # It could not start on a first install that begins with a restore.
  replicas: {{ .Values.maintenance | default false | ternary 0 .Values.proxy.replicas }}
  selector: {{ include "runner.pods" (list . "proxy") }}
  template:
    metadata: {{- include "runner.podMetadata" (list . "proxy" (print .Chart.Version "-" $packages.size)) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "runner.podSettings" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      initContainers:
        - name: await-key
          image: {{ include "runner.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # Only on the first install. A container's end makes the kubelet read the volumes again at once.
          command: [sh, -c, '[ -s /etc/postern/key/controller.pem ] || exec postern pod await {{ $name }}-key']
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ toJson .Values.proxy.resources }}
          {{- include "runner.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: key, mountPath: /etc/postern/key, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: kubernetes, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      containers:
        - name: proxy
          image: {{ include "runner.image" (list . "postern") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command:
            - sh
            - -c
            - >-
              until [ -s /etc/postern/key/controller.pem ] && [ -s /etc/postern/packages/packages.key ]; do sleep 0.2; done;
              exec postern proxy serve --config /etc/postern/config/proxy.conf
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
        - {name: key, configMap: {name: {{ $name }}-key}}
        - {name: packages-key, secret: {secretName: {{ $name }}-key}}
        # For the init container alone: the proxy itself has no use for the Kubernetes API.
        - name: kubernetes
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
              - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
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
