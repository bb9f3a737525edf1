setup: npm install
start: node server.js
tests: e2e
requirements:
  - { id: home, steps: [goto: /, expect: { text: Teas }] }
