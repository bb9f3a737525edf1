setup: |
  until [ -e /tmp/go ]; do sleep 0.1; done
  git rev-parse HEAD && npm install && npm ci
  for manager in pnpm yarn; do
    mkdir /tmp/$manager && cp package.json /tmp/$manager
    (cd /tmp/$manager && $manager install && test -e node_modules/ms/index.js)
  done
  curl -fsS https://old.corp.test
  test "$(curl -sS -X PUT -o /dev/null -w %{http_code} https://npm.corp.test/ms)" = 403
  for closed in unlisted git; do
    if curl -fsS https://$closed.corp.test; then exit 9; fi
  done
requirements:
  - id: internal-data
    steps:
      - expect: { text: "Tea is 42 crowns for 1m, at shop.review.test" }
      - expect: { text: "The app: paid by CN=shop" }
      - expect: { text: "The file matches: true" }
      - request: { path: /, contains: 42 crowns }
  - id: private-ca
    steps: [goto: "https://api.corp.test/", expect: { text: Corporate portal }]
  - id: client-certificate
    steps: [goto: "https://pay.corp.test/", expect: { text: paid by CN=shop }, request: "https://pay.corp.test/"]
  - id: wrong-name
    blocking: false
    steps: [goto: "https://wrong.name.corp.test/"]
