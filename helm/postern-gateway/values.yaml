image:
  # The REGISTRY of "make push". There is no public registry.
  registry: registry.example/postern
  # The chart's appVersion when empty.
  tag: ""
  # Digests that pin images, as NAME: sha256:DIGEST. The names are those of "make images".
  digests: {}
  # The pull policy of every image.
  pullPolicy: IfNotPresent
  # Names of existing Secrets for pulling images.
  pullSecrets: []
  # Or a Docker config.json from which the chart makes such a Secret. Helm keeps it in its release history.
  pullCredentials: ""
  # The images' architecture, for which nodes are selected: amd64 or arm64. Any node when empty.
  architecture: amd64

# The user and group of every pod. Set it to 0 where the platform assigns ids, as OpenShift does.
# Nothing runs as root.
runAsUser: 10001

# The format of logs on standard error: json or text.
logFormat: json

# The names by which callers reach the gateway, for its own certificates. The Services' names are
# always included.
hostNames: []

api:
  # REST is HTTPS unless this is true. Set it when an Ingress or a load balancer in front ends TLS.
  behindTlsProxy: false
  # An existing kubernetes.io/tls Secret, read at start. Without one the gateway's own CA issues the
  # certificate.
  tlsSecret: ""
  # The Service for REST.
  service: {type: ClusterIP, port: 8080, annotations: {}}

tunnel:
  # Runners dial this Service, and callers use it for gRPC. Whatever exposes it must pass TCP through;
  # where nothing can, runners use a WebSocket on the REST Service.
  service: {type: ClusterIP, port: 8443, annotations: {}}

# How people and callers reach REST and the dashboard, for links and signed URLs.
publicUrl: ""

github:
  # The GitHub App's id. It needs existingSecret and publicUrl too.
  appId: ""
  # An existing Secret with the App's key under "privateKey", and "webhookSecret".
  existingSecret: ""
  # A GitHub Enterprise Server's address. Empty for github.com.
  url: ""
  # Its REST API, if that is not at the usual place.
  api: ""
  # True if the Secret also has the server's CA, under "authority".
  privateAuthority: false

oidc:
  # Your OpenID provider's issuer URL, for the dashboard and postern login. It needs publicUrl too.
  issuer: ""
  # The gateway's client at the provider.
  clientId: ""
  # An existing Secret with that client's secret under "clientSecret". Empty for a public client.
  existingSecret: ""
  # An existing ConfigMap with the provider's CA under "authority", if no public CA vouches for it.
  authorityConfigMap: ""
  # What to ask the provider for, beside openid.
  scopes: [profile, email]
  # The claim that names a person.
  nameClaim: email
  # The claim that lists a person's groups.
  groupsClaim: groups
  # How long a sign-in lasts before the provider is asked again.
  lifetime: 1h
  # What groups may do, each as {groups, tenant, scopes, repositories, pools}. docs/sign-in.md explains them.
  roles: []

runners:
  # HOST:PORT of the tunnel as runners reach it, for the dashboard's "Add a runner".
  gateway: ""
  # The runner's chart as "helm install" finds it, for the dashboard's "Add a runner".
  chart: ""

# How many replicas run. More than one needs database and s3.
replicas: 1

database:
  # An existing Secret with PostgreSQL's URL under the key "url", and under "secretKey" at least 32
  # random characters that encrypt what is stored. When empty, the gateway uses SQLite on a volume.
  existingSecret: ""

s3:
  # The bucket for artifacts. They go on the volume when this is empty.
  bucket: ""
  # Put before every object's key.
  prefix: ""
  # The bucket's region.
  region: us-east-1
  # The URL of a server other than Amazon's.
  endpoint: ""
  # That server's URL as callers reach it, for signed URLs.
  publicEndpoint: ""
  # An existing Secret with the keys "accessKey" and "secretKey".
  existingSecret: ""

authorities:
  # An existing ConfigMap with your private CAs in PEM. They are trusted for PostgreSQL, the bucket and webhooks.
  configMap: ""
  # Their key in that ConfigMap.
  key: ca.crt

proxy:
  # Your corporate proxy, as http://HOST:PORT, for GitHub, the OpenID provider, the bucket and webhooks.
  url: ""
  # Or an existing Secret with its URL, which may hold USER:PASSWORD@, under the key "url".
  existingSecret: ""
  # Hosts, domains and address ranges to reach without it, as in NO_PROXY.
  noProxy: []

# An existing service account, whose cloud identity stands in for the keys of s3.
serviceAccountName: ""

# How long a silent runner keeps its jobs. Make it longer than a runner takes to restart.
lease: 2m
# How long a job with no timeout of its own may wait for a runner.
queueTimeout: 24h
# How long finished jobs are kept, such as 90d. For ever when empty.
retention: ""

metrics:
  # Makes a ServiceMonitor, which needs the Prometheus Operator.
  serviceMonitor: false
  # Makes a PrometheusRule with alerts, which needs the Prometheus Operator.
  alerts: false
  # Where your team reads docs/runbook.md. Each alert links to its entry there.
  runbookUrl: docs/runbook.md
  # Makes a ConfigMap with a Grafana dashboard, labelled for Grafana's sidecar.
  dashboard: false
  # More labels for all three, by which your Prometheus and Grafana select them.
  labels: {}

tracing:
  # An OpenTelemetry collector's OTLP/HTTP address, such as http://collector.monitoring:4318. No traces when empty.
  endpoint: ""

backup:
  # How often to write an encrypted backup to a second volume, such as 24h. Never when empty.
  every: ""
  # How many of the newest backups stay.
  keep: 7
  # False leaves artifacts out, for a bucket that has backups of its own.
  artifacts: true
  # The size of the backups' volume. It outlives "helm uninstall".
  size: 50Gi
  # That volume's storage class. Choose one that does not fail together with the first volume's.
  className: ""
  # An existing volume claim in place of that volume. Several replicas need one that is ReadWriteMany.
  existingClaim: ""

# Starts the pod with its volumes and settings but without the gateway, so that you can restore a backup in it.
maintenance: false

storage:
  # The volume with SQLite, the artifacts and the CA that every runner has pinned. It outlives
  # "helm uninstall", as does the Secret NAME-data-key, which has its key.
  # With PostgreSQL and a bucket it is a temporary one, for uploads and restores.
  size: 20Gi
  # The volume's storage class. The cluster's default when empty.
  className: ""

# The gateway's requests and limits.
resources: {requests: {cpu: 100m, memory: 384Mi}, limits: {memory: 1Gi}}
# The node selector of the gateway's pods.
nodeSelector: {}
# The tolerations of the gateway's pods.
tolerations: []
# The affinity of the gateway's pods.
affinity: {}
# The priority class of the gateway's pods.
priorityClassName: ""
# More labels for the gateway's pods.
# Mesh injection is off unless these turn it on.
podLabels: {}
# More annotations for the gateway's pods.
podAnnotations: {}
# More variables for the gateway's container, as in a pod's spec.
extraEnv: []
# More volumes for its pod.
extraVolumes: []
# Where its container mounts them.
extraVolumeMounts: []
