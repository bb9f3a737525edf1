# Setup, start and port are detected from package.json.
requirements:
  - id: cart
    text: The cart adds up what is put in it
    steps:
      - goto: /
      - click: { role: button, name: Add Green tea }
      - click: { role: button, name: Add Coffee }
      - expect: { role: status, text: "Total: €9" }
      - screenshot: cart
  - id: search
    text: Searching lists matches and keeps the query in the address
    steps:
      - goto: /
      - fill: { label: Search, value: tea }
      - press: Enter
      - expect: { url: "/?q=tea" }
      - expect: { selector: li, count: 2 }
      - expect: { text: Coffee, visible: false }
  - id: api
    text: The API lists items
    steps:
      - request: { method: GET, path: /api/items, status: 200, contains: Black tea }
