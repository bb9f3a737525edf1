env: { CHOSEN: canaryvariable }
setup: |
  echo canarystdout; echo canarystderr >&2; ls; git log -1; env
  printf %s "$PASSWORD" | base64
  printf %s "$KEY" | sed 's/$/\r/'
start: node canaryfile.js
record: [trace, har, console]
requirements:
  - id: canaryid
    text: canarytext
    steps:
      - goto: /
      - fill: { label: Password, value: "${PASSWORD}" }
      - fill: { label: Code, value: typedvalue }
      - click: { role: button }
      - screenshot: canaryshot
      - expect: { selector: canaryselector }
  - steps: [goto: /canarypath]
  - steps: [request: { path: /api, contains: canaryexpected }]
