gateway: gateway.example.com:8443
pool: prod
console:
  ingress:
    host: postern.corp.example
    className: internal
    tlsSecret: postern-console-tls
    backendTls: true
    from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress-internal } } }]
  oidc:
    issuer: https://login.corp.example/realms/corp
    clientId: postern-console
    clientSecret: { secret: postern-oidc, key: clientSecret }
    authorities: [{ configMap: corp-ca, key: ca.pem }]
  roles:
    approvers: [appsec]
    readers: [{ groups: [shop-developers], repositories: ["https://git.corp.example/shop/*"] }]
profiles:
  shop:
    repositories: ["https://git.corp.example/shop/*"]
    signers: [{ configMap: postern-signers, key: ci.pub }]
    allow: { unsignedReviews: true }
