gateway: gateway.example.com:8443
enrolment: {existingSecret: postern-enrolment}
profiles:
  shop:
    repositories: ["https://git.corp.example/shop/*"]
    git: {token: {secret: shop-git, key: token}}
