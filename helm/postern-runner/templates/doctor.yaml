{{- if .Values.access.createRoles }}
{{- $name := printf "%s-doctor" (include "runner.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}
  labels: {app.kubernetes.io/component: doctor, sidecar.istio.io/inject: "false"}
  annotations: {helm.sh/hook: test, linkerd.io/inject: disabled}
spec:
  restartPolicy: Never
  serviceAccountName: {{ $name }}
  {{- include "runner.podSettings" . | nindent 2 }}
  containers:
    - name: doctor
      image: {{ include "runner.image" (list . "postern") | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command: [sh, -c, 'postern pod adopt {{ $name }} {{ include "runner.name" . }}; exec postern doctor --namespace {{ .Release.Namespace }} --release {{ .Release.Name }}']
      resources: {{ toJson .Values.proxy.resources }}
      {{- include "runner.containerSecurity" . | nindent 6 }}
{{- end }}
