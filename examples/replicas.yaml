# Helm values for a gateway with two replicas, on PostgreSQL and S3.
replicas: 2
database: { existingSecret: gateway-database }
s3: { bucket: postern, endpoint: "https://s3.corp.example", existingSecret: gateway-s3 }
authorities: { configMap: corp-ca }
# Replicas can share only a ReadWriteMany claim for their backups. If you have one, name it in existingClaim.
backup: { every: "" }
