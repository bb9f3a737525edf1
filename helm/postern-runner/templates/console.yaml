{{- $ingress := include "runner.ingress" . | fromJson }}
{{- if $ingress.host }}
{{- $name := printf "%s-console" (include "runner.name" .) }}
{{- if and .Values.networkPolicy.enabled (not $ingress.from) }}
{{- fail "console.ingress.from must name the ingress controller's pods, or the NetworkPolicy would let nothing reach the console" }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
spec:
  # The controller is not ready while the gateway is away, and that is when it may have to be frozen.
  publishNotReadyAddresses: true
  selector: {{ (include "runner.pods" (list . "controller") | fromJson).matchLabels | toJson }}
  {{- $protocol := ternary "https" "http" (not (not $ingress.backendTls)) }}
  ports: [{name: {{ $protocol }}, appProtocol: {{ $protocol }}, port: 8082, targetPort: console}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- include "runner.labels" . | nindent 4 }}
  annotations: {{ $ingress.annotations | default dict | toJson }}
spec:
  ingressClassName: {{ required "set console.ingress.className to the class of your internal ingress" $ingress.className | quote }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      secretName: {{ required "set console.ingress.tlsSecret, since the console is served only over TLS" $ingress.tlsSecret | quote }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: {{ $name }}, port: {number: 8082}}}}
{{- end }}
