{{- range $port := list "api" "tunnel" }}
{{- $service := (index $.Values $port).service }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "gateway.name" $ }}{{ ternary "-tunnel" "" (eq $port "tunnel") }}
  labels: {{- include "gateway.labels" $ | nindent 4 }}
  annotations: {{ toJson $service.annotations }}
spec:
  type: {{ $service.type }}
  selector: {{- include "gateway.selector" $ | nindent 4 }}
  ports:
    - {name: {{ $port }}, port: {{ $service.port }}, targetPort: {{ $port }}}
{{- end }}
