# Behind an Ingress that ends TLS, with the tunnel on a load balancer of its own, on OpenShift.
hostNames: [gateway.example.com]
api: {behindTlsProxy: true}
tunnel: {service: {type: LoadBalancer, port: 443}}
runAsUser: 0
retention: 90d
metrics: {serviceMonitor: true, alerts: true, labels: {release: prometheus}}
