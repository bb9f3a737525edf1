# An air-gapped install behind a corporate proxy, with private DNS, a private CA and mirrors.
gateway: gateway.example.com:8443
tunnel: {authorities: [{configMap: corp-ca, key: ca.crt}]}
enrolment: {existingSecret: postern-enrolment}
policy: {existingConfigMap: release-policy, baselineConfigMap: company-baseline}
access:
  approvers: [{kind: Group, name: appsec}]
  operators: [{kind: Group, name: platform}]
image:
  registry: registry.corp.example/postern
  pullSecrets: [corp-registry]
  digests: {browser: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
sandbox:
  namespace: postern-sandboxes
  runtimes: {ruby-3.4: "registry.corp.example/build/ruby:3.4"}
  nodeSelector: {pool: reviews}
  tolerations: [{key: reviews, operator: Exists, effect: NoSchedule}]
  seccompProfile: postern/chromium-seccomp.json
proxy:
  upstream: {existingSecret: corp-proxy, noProxy: [.corp.example]}
networkPolicy:
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
metrics: {serviceMonitor: true, alerts: true, dashboard: true}
backup: {every: 24h, className: replicated}
profiles:
  shop:
    repositories: ["https://git.corp.example/shop/*"]
    checkRepository: https://git.corp.example/shop/web
    runtimes: [node-24, python-3.14, java-21, ruby-3.4]
    serviceImages:
      allow: ["postgres:*", "redis:7*", "registry.corp.example/team/*"]
      mirror: registry.corp.example/hub
    git: {token: {secret: shop-git, key: token}}
    dns:
      nameservers: [10.20.0.53]
      searches: [corp.example]
      aliases: {legacy.corp.example: 10.20.3.7}
      appHost: shop.review.corp.example
    certificates:
      authorities: [{configMap: corp-ca, key: ca.crt}]
      clients:
        - hosts: [payments.corp.example]
          certificate: {secret: shop-client, key: tls.crt}
          key: {secret: shop-client, key: tls.key}
    registries:
      npm: {url: "https://mirror.corp.example/npm", token: {secret: shop-mirror, key: token}}
      pypi: {url: "https://mirror.corp.example/pypi/simple", username: shop, password: {secret: shop-mirror, key: password}}
      maven: {url: "https://mirror.corp.example/maven", username: shop, password: {secret: shop-mirror, key: password}}
    egress:
      hosts: [payments.corp.example, "*.staging.corp.example"]
      privateRanges: [10.20.0.0/16]
      services:
        - {address: 10.20.5.12, names: [db.corp.example], ports: [5432]}
        - {namespace: staging, labels: {app: redis}, ports: [6379]}
    env: {API_URL: "https://api.staging.corp.example"}
    secrets:
      variables: {API_KEY: {secret: shop-app, key: api-key}, DEMO_PASSWORD: {secret: shop-app, key: demo-password}}
      forCallers: [DEMO_PASSWORD]
      files: {SERVICE_ACCOUNT_FILE: {secret: shop-app, key: account.json}}
    resources: {app: {limits: {memory: 8Gi}}, service: {limits: {memory: 2Gi}}}
    sandbox: {workspaceSize: 20Gi, storageClass: fast}
