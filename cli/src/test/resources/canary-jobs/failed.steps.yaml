# Steps that are meant to fail, so that each finding quotes what was there.
settings:
  requirements:
    - steps: [goto: /, expect: { title: wrong }]
    - steps: [goto: /, expect: { selector: p, text: wrong }]
    - steps: [request: { path: /api, contains: wrong }]
    - steps: [request: { path: /api, responseHeaders: { X-Chosen: wrong } }]
    - steps:
        - request: { path: /json, save: { WORD: word } }
        - request: { path: "/${WORD}", status: 404 }
    - steps:
        - goto: /
        - fill: { label: Code, value: "${PASSWORD}" }
        - press: ArrowLeft
        - press: Space
        - expect: { label: Code, value: "" }
