hostNames: [gateway.example.com]
