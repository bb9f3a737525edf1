image:
  # Where you pushed the output of "make images". There is no public registry.
  registry: registry.example/postern
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of existing Secrets.
  pullSecrets: []

# Set it to 0 where the platform assigns user ids, as OpenShift does. Nothing runs as root.
runAsUser: 10001

# The names by which callers reach the gateway, for its own certificates. The Services' names are
# always included.
hostNames: []

api:
  # REST is HTTPS unless this is true. Set it when an Ingress or a load balancer in front ends TLS.
  behindTlsProxy: false
  # An existing kubernetes.io/tls Secret, read at start. Without one the gateway's own CA issues the
  # certificate.
  tlsSecret: ""
  service: {type: ClusterIP, port: 8080, annotations: {}}

# Runners dial this, and callers use it for gRPC. Whatever exposes it must pass TCP through.
tunnel:
  service: {type: ClusterIP, port: 8443, annotations: {}}

# How long a silent runner keeps its jobs. Make it longer than a runner takes to restart.
lease: 2m
# How long a job with no timeout of its own may wait for a runner.
queueTimeout: 24h
# How long finished jobs are kept, such as 90d. For ever when empty.
retention: ""

# Holds the database, the artifacts and the CA that every runner has pinned. It outlives
# "helm uninstall".
storage: {size: 20Gi, className: ""}

resources:
  requests: {cpu: 100m, memory: 384Mi}
  limits: {memory: 1Gi}
nodeSelector: {}
tolerations: []
affinity: {}
