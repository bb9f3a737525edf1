# Three replicas on PostgreSQL and S3.
hostNames: [gateway.example.com]
replicas: 3
database: {existingSecret: gateway-database}
s3: {bucket: postern, endpoint: "https://s3.corp.example", existingSecret: gateway-s3}
authorities: {configMap: corp-ca}
proxy: {url: "http://proxy.corp.example:3128", noProxy: [.corp.example]}
backup: {every: 24h, existingClaim: backups, artifacts: false}
tracing: {endpoint: "http://collector.monitoring:4318"}
