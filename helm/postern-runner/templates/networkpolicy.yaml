{{- if .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "runner.name" . }}-controller
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "runner.selector" . | nindent 6 }}
      app.kubernetes.io/component: controller
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "runner.name" . }}-sandboxes
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "runner.selector" . | nindent 6 }}
      app.kubernetes.io/component: sandbox
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7447}]
      from:
        - podSelector:
            matchLabels: {{- include "runner.selector" . | nindent 14 }}
              app.kubernetes.io/component: controller
{{- end }}
