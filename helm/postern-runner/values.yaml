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
  # Or a ConfigMap that the security team owns, with the policy under the key policy.conf. Helm never
  # touches it. Until it exists and is valid, the runner takes no jobs. All three reload with no restart.
  existingConfigMap: ""

approvals:
  # For all artifacts on the runner's volume. An artifact that would be held past it is denied.
  quota: 5GiB
  # How long full reports, and artifacts that are not held, stay readable in the console.
  retention: 7d
  # The URL to call when something waits, as {secret: NAME, key: KEY}.
  webhook: {}
  # How your team reaches the console. It goes in the webhook's message.
  consoleUrl: ""

# Who gets each of the console's Roles, as RBAC subjects, such as {kind: Group, name: appsec}.
access:
  # Turn this off to write the Roles yourself. Helm can create them only for a user who holds their rights.
  createRoles: true
  # Read reports and held items, and approve or reject them.
  approvers: []
  # Read the ledger.
  auditors: []
  # Freeze and thaw the runner.
  operators: []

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
