# No more than a first install must set, and smaller requests for a small node.
proxy: { replicas: 1 }
sandbox:
  resources:
    agent: { requests: { cpu: 10m } }
    browser: { requests: { cpu: 10m } }
    app: { requests: { cpu: 10m, memory: 64Mi } }
profiles:
  hostile:
    repositories: ["https://git.corp.test/hostile/*"]
    git: { token: { secret: corp, key: git } }
    dns: { nameservers: [HOST_ADDRESS] }
    certificates: { authorities: [{ configMap: corp, key: ca }] }
    egress: { privateRanges: [HOST_ADDRESS] }
    secrets: { variables: { SECRET: { secret: default-runner, key: secret } } }
