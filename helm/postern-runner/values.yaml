# Required: HOST:PORT of the gateway's tunnel. It is the only place that the controller sends to.
gateway: ""

# Needed for the first start only. A spent token may stay or go.
enrolment:
  # An existing Secret with the token under the key "token".
  existingSecret: ""
  # Or the token itself, which Helm then keeps in its release history.
  token: ""

policy:
  # What may leave: strict, standard or open.
  preset: standard
  # Or a policy of your own, in HOCON: --set-file policy.text=policy.conf
  text: ""

# A job runs only if a profile lists its repository. Profiles have the keys of runner.conf, and a
# secret is {secret: NAME, key: KEY}: an existing Secret in this namespace.
#
#   shop:
#     repositories: ["https://git.corp.example/shop/*"]
#     git: {token: {secret: shop-git, key: token}}
#     registries:
#       npm: {url: "https://npm.corp.example", token: {secret: shop-npm, key: token}}
profiles: {}

# Jobs at once. Each is one pod.
capacity: 4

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

sandbox:
  # More runtimes, or another image for node-22, as NAME: IMAGE. An image needs only sh and sleep.
  runtimes: {}
  # A pod that writes more is evicted.
  workspaceSize: 10Gi
  # How long a pod may take to be scheduled and to pull its images.
  startTimeout: 5m
  resources:
    agent:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}
    browser:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 2Gi}
    app:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 4Gi}

# Lets only the controller connect to sandboxes, and nothing connect to the controller. It does not
# limit where a sandbox may connect to.
networkPolicy: true

# Holds the runner's key and what the gateway has not yet received. It outlives "helm uninstall".
storage: {size: 10Gi, className: ""}

# These four are the controller's.
resources:
  requests: {cpu: 100m, memory: 384Mi}
  limits: {memory: 1Gi}
nodeSelector: {}
tolerations: []
affinity: {}
