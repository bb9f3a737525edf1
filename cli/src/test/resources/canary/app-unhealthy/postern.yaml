start: node -e "require('http').createServer((_, answer) => answer.writeHead(503).end()).listen(process.env.PORT)"
health: { path: /canaryhealth, timeout: 3s }
