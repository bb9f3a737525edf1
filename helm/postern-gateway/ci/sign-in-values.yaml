publicUrl: https://gateway.example.com
oidc:
  issuer: https://login.corp.example/realms/corp
  clientId: postern-gateway
  existingSecret: gateway-oidc
  authorityConfigMap: corp-ca
  roles:
    - { groups: [shop-developers], tenant: acme, repositories: ["https://git.corp.example/shop/*"] }
    - { groups: [platform], tenant: acme, scopes: [manage] }
