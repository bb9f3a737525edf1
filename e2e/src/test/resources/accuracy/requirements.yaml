requirements:
  - id: counter
    text: The counter goes up by one
    steps:
      - goto: /
      - click: { role: button, name: Count is 0 }
      - expect: { role: button, name: Count is 1 }
