# Three replicas on PostgreSQL and S3.
hostNames: [gateway.example.com]
replicas: 3
database: {existingSecret: gateway-database}
s3: {bucket: postern, endpoint: "https://s3.corp.example", existingSecret: gateway-s3}
