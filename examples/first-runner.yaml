# A first runner's Helm values, for a gateway in the same namespace. It reviews uploaded directories.
gateway: gateway-tunnel:8443
profiles:
  uploads:
    repositories: ["https://uploads.example/*"]
    allow: { uploads: true }
backup: { every: 24h }
