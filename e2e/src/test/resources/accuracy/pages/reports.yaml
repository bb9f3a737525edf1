# A page of our own for each kind of wrong verdict that users of Playwright, Cypress and Testing Library
# have reported. The labels are model-labelled.

# Text

- id: line-break
  report: https://github.com/testing-library/jest-dom/issues/305
  page: <p>Room 1<br>2 guests</p>
  right: [{ expect: { text: Room 1 2 guests } }]
  wrong: [{ expect: { text: Room 12 } }]

- id: no-break-space
  report: https://github.com/testing-library/dom-testing-library/issues/904
  page: <label>Prix&nbsp;total <input value="1&#8239;250&nbsp;€"></label>
  right: [{ expect: { role: textbox, name: Prix total, value: 1 250 € } }]
  wrong: [{ expect: { role: textbox, name: Prix total, value: 250 € } }]

- id: soft-hyphen
  report: https://github.com/microsoft/playwright/pull/34920
  page: <h1>Un&shy;ver&shy;bindlich</h1>
  right: [{ expect: { role: heading, name: Unverbindlich } }]
  wrong: [{ expect: { text: verbindlich } }]

- id: text-transform
  report: https://github.com/cypress-io/cypress/issues/2785
  page: |
    <p style="text-transform: capitalize">order history</p>
  right: [{ expect: { text: Order History, exact: true } }]
  wrong: [{ expect: { text: Order History, exact: true, visible: false } }]

- id: generated-text
  report: https://github.com/microsoft/playwright/issues/8042
  page: |
    <style>.debt::before { content: "-" } .stock::after { content: "Sold out" }</style>
    <p>Balance: <span class="debt">40</span></p><p class="stock"></p>
  right: [{ expect: { text: Sold out } }]
  wrong: [{ expect: { text: "Balance: 40" } }]

- id: text-in-scripts
  report: https://github.com/cypress-io/cypress/issues/15947
  page: |
    <main>No tasks<script type="application/json">{"removed": "Buy milk"}</script><noscript>Buy milk</noscript></main>
  right: [{ expect: { text: Buy milk, visible: false } }]
  wrong: [{ expect: { role: main, text: Buy milk } }]

- id: submit-value
  report: https://github.com/cypress-io/cypress/issues/34305
  page: <input type="submit" value="Unfollow this shop">
  right: [{ expect: { text: Unfollow } }]
  wrong: [{ expect: { text: Follow this shop } }]

- id: hidden-tooltip-in-text
  report: https://github.com/microsoft/playwright/issues/34421
  page: |
    <p data-testid="dose">Take <span style="position: absolute; visibility: hidden">at most four or </span>one tablet</p>
  right: [{ expect: { text: Take one tablet } }]
  wrong: [{ expect: { testId: dose, text: at most four } }]

- id: screen-reader-text
  report: https://github.com/microsoft/playwright/issues/28955
  page: |
    <style>span { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0) }</style>
    <p>N/A<span>Not applicable</span></p><button>×<span>Close</span></button>
  right: [{ expect: { text: N/A, exact: true } }, { click: { role: button, name: Close } }]
  wrong: [{ expect: { text: Not applicable } }]

- id: selector-syntax-in-text
  report: https://github.com/microsoft/playwright/issues/23540
  page: <a href="#">Home &gt;&gt; "Tea" (2+)</a>
  right: [{ click: { text: 'Home >> "Tea" (2+)' } }]
  wrong: [{ expect: { text: 'Home >> "T.a" (2+)' } }]

# Visibility

- id: collapsed-grid-row
  report: https://github.com/microsoft/playwright/issues/33489
  page: |
    <style>section { display: grid } section > div { overflow: hidden }</style>
    <section style="grid-template-rows: 1fr"><div><p>Open answer</p></div></section>
    <section style="grid-template-rows: 0fr"><div><p>Closed answer</p></div></section>
  right: [{ expect: { text: Open answer } }]
  wrong: [{ expect: { text: Closed answer } }]

- id: slide-out-of-its-track
  report: https://github.com/cypress-io/cypress/issues/4161
  page: |
    <style>p { flex: 0 0 80% }</style>
    <div style="display: flex; overflow: hidden; width: 400px"><p>Red</p><p>Green</p><p>Blue</p></div>
  right: [{ expect: { text: Green } }]
  wrong: [{ expect: { text: Blue } }]

- id: overflow-clip
  report: https://github.com/cypress-io/cypress/issues/23852
  page: |
    <div style="max-height: 20px; line-height: 20px; overflow: clip">First line<br><br>Last line</div>
  right: [{ expect: { text: First line } }]
  wrong: [{ expect: { text: Last line } }]

- id: clip-path
  report: https://github.com/cypress-io/cypress/issues/1178
  page: |
    <p style="clip-path: inset(0 round 4px)">Rounded card</p>
    <div style="clip-path: circle(0 at 100% 0)"><a href="#">Closed menu</a></div>
  right: [{ expect: { text: Rounded card } }]
  wrong: [{ expect: { role: link, name: Closed menu } }]

- id: back-of-a-card
  report: https://github.com/cypress-io/cypress/issues/5682
  page: |
    <style>
      div { position: relative; width: 200px; height: 60px; transform-style: preserve-3d; transform: rotateY(180deg) }
      p { position: absolute; inset: 0; backface-visibility: hidden }
    </style>
    <div><p>The question</p><p style="rotate: y 180deg">The answer</p></div>
  right: [{ expect: { text: The answer } }]
  wrong: [{ expect: { text: The question } }]

- id: scaled-to-nothing
  report: https://github.com/cypress-io/cypress/pull/5590
  page: |
    <p style="transform: rotate(-8deg) scale(.8)">Tilted</p><div style="transform: rotateY(90deg)"><p>Edge on</p></div>
  right: [{ expect: { text: Tilted } }]
  wrong: [{ expect: { text: Edge on } }]

- id: closed-details
  report: https://github.com/cypress-io/cypress/issues/30555
  page: <details><summary>Shipping</summary>Free over 50</details>
  right: [{ click: { text: Shipping } }, { expect: { text: Free over 50 } }]
  wrong: [{ expect: { text: Free over 50 } }]

- id: display-contents
  report: https://github.com/cypress-io/cypress/issues/29605
  page: |
    <div style="display: contents; overflow: hidden; height: 0"><p style="display: contents">In stock</p></div>
  right: [{ expect: { text: In stock } }]
  wrong: [{ expect: { text: In stock, visible: false } }]

- id: positioned-outside-a-clip
  report: https://github.com/cypress-io/cypress/issues/4395
  page: |
    <style>div { width: 100px; height: 100px; overflow: hidden } p { position: absolute; left: 300px }</style>
    <div><p>Escapes</p></div><div style="position: relative"><p>Trapped</p></div>
  right: [{ expect: { text: Escapes } }]
  wrong: [{ expect: { text: Trapped } }]

- id: no-pointer-events
  report: https://github.com/cypress-io/cypress/issues/6675
  page: |
    <p>Your basket</p>
    <div style="position: fixed; inset: 0; background: white; pointer-events: none"><p style="margin: 200px">Please wait</p></div>
  right: [{ expect: { text: Please wait } }]
  wrong: [{ expect: { text: Your basket } }]

- id: visible-child-of-hidden
  report: https://github.com/testing-library/jest-dom/pull/428
  page: |
    <div style="visibility: hidden">Old price <b style="visibility: visible">New price</b></div>
  right: [{ expect: { text: New price } }]
  wrong: [{ expect: { selector: body, text: Old price } }]

# Waiting

- id: absence-before-the-answer
  report: https://github.com/microsoft/playwright/issues/20223
  page: |
    <button onclick="fetch('/answer?after=900&body=virus.exe').then(r => r.text()).then(name => files.innerHTML = `<li>${name}`)">Upload</button>
    <ul id="files"></ul>
  right: [{ click: { text: Upload } }, { expect: { text: virus.exe } }]
  wrong: [{ click: { text: Upload } }, { expect: { selector: li, count: 0 } }]

- id: handler-arrives-late
  report: https://github.com/microsoft/playwright/issues/27759
  page: |
    <button>Like</button><p>0 likes</p>
    <script type="module">
      await fetch('/answer?after=800');
      import('./likes.js');
    </script>
  files:
    likes.js: document.querySelector('button').onclick = () => document.querySelector('p').textContent = '1 like';
  right: [{ click: { text: Like, exact: true } }, { expect: { text: 1 like } }]
  wrong: [{ click: { text: Like, exact: true } }, { expect: { text: 0 likes } }]

- id: swapped-in-then-wired
  report: https://github.com/microsoft/playwright/issues/5888
  page: |
    <button id="start">Start</button><div id="rest"></div>
    <script>
      start.onclick = () => {
        rest.innerHTML = '<button>Finish</button>';
        setTimeout(() => rest.firstChild.onclick = () => rest.textContent = 'All done', 250);
      };
    </script>
  right: [{ click: { text: Start } }, { click: { text: Finish } }, { expect: { text: All done } }]
  wrong: [{ click: { text: Start } }, { click: { text: Finish } }, { expect: { text: All done, visible: false } }]

- id: redrawn-again-and-again
  report: https://github.com/cypress-io/cypress/issues/8074
  slow: true
  page: |
    <div id="list"></div><p id="said"></p>
    <script>
      const draw = () => list.innerHTML = `<button onpointerdown="said.textContent = 'Started'">Start</button>`;
      draw();
      setInterval(draw, 400);
    </script>
  right: [{ click: { role: button, name: Start } }, { expect: { text: Started } }]
  wrong: [{ click: { role: button, name: Start } }, { expect: { text: Stopped } }]

- id: long-poll
  report: https://github.com/microsoft/playwright/issues/3705
  slow: true
  page: |
    <button onclick="said.textContent = 'Message sent'">Send</button><p id="said"></p>
    <script>fetch('/never')</script>
  right: [{ click: { text: Send } }, { expect: { text: Message sent } }]
  wrong: [{ click: { text: Send } }, { expect: { text: Message sent, visible: false } }]

- id: open-event-stream
  report: https://github.com/microsoft/playwright/issues/41513
  slow: true
  page: |
    <p id="said">Connecting</p>
    <script>new EventSource('/events').onmessage = event => said.textContent = event.data</script>
  right: [{ expect: { text: Connected } }, { expect: { text: Connecting, visible: false } }]
  wrong: [{ expect: { text: Disconnected } }]

- id: pause-between-requests
  report: https://github.com/microsoft/playwright/issues/7856
  slow: true
  page: |
    <p id="said">Dashboard</p>
    <script type="module">
      await fetch('/answer?after=200');
      await new Promise(resolve => setTimeout(resolve, 2000));
      said.textContent = await (await fetch('/answer?after=400&body=Licence expired')).text();
    </script>
  right: [{ expect: { text: Licence expired } }]
  wrong: [{ expect: { text: Licence expired, visible: false } }]

- id: pulsing-button
  report: https://github.com/microsoft/playwright/issues/13628
  page: |
    <style>button { margin: 40px; animation: pulse .7s linear infinite alternate } @keyframes pulse { to { scale: 1.2 } }</style>
    <button onclick="said.textContent = 'Welcome'">Join</button><p id="said"></p>
  right: [{ click: { text: Join } }, { expect: { text: Welcome } }]
  wrong: [{ click: { text: Join } }, { expect: { text: Welcome, visible: false } }]

- id: list-still-opening
  report: https://github.com/microsoft/playwright/issues/16048
  page: |
    <style>ul { max-height: 0; overflow: auto; transition: max-height .5s cubic-bezier(.8, 0, .1, 1) }</style>
    <button onclick="sizes.style.maxHeight = '200px'">Sizes</button><p id="said">None</p>
    <ul id="sizes" onclick="said.textContent = 'Chose ' + event.target.textContent"><li>Tiny<li>Small<li>Medium<li>Large<li>Huge</ul>
  right: [{ click: { text: Sizes } }, { click: { text: Large } }, { expect: { text: Chose Large } }]
  wrong: [{ click: { text: Large } }]

# Input

- id: mask-reads-keys
  report: https://github.com/microsoft/playwright/issues/32934
  page: |
    <label>Phone <input id="phone"></label><button onclick="said.textContent = digits ? 'Calling ' + digits : 'Required'">Call</button><p id="said"></p>
    <script>
      let digits = '';
      phone.onkeydown = event => {
        if (!/^\d$/.test(event.key)) return;
        event.preventDefault();
        phone.value = (digits += event.key).replace(/^(\d{3})(?=\d)/, '$1-');
      };
    </script>
  right: [{ fill: { label: Phone, value: "5550100" } }, { click: { role: button, name: Call } }, { expect: { text: Calling 5550100 } }]
  wrong: [{ fill: { label: Phone, value: "5550100" } }, { click: { role: button, name: Call } }, { expect: { text: Required } }]

- id: maximum-length
  report: https://github.com/testing-library/user-event/issues/591
  page: <label>Code <input maxlength="4" value="9999"></label>
  right: [{ fill: { label: Code, value: "1234" } }, { expect: { label: Code, value: "1234" } }]
  wrong: [{ fill: { label: Code, value: "123456" } }, { expect: { label: Code, value: "123456" } }]

- id: focus-taken-meanwhile
  report: https://github.com/microsoft/playwright/issues/42125
  page: |
    <button onclick="address.hidden = false; setTimeout(() => who.focus(), 150)">Edit</button>
    <form id="address" hidden><label>Name <input id="who" value="Ada"></label><label>Street <input></label></form>
  right:
    - click: { text: Edit }
    - fill: { label: Street, value: "12 St James's Square, Westminster" }
    - expect: { label: Street, value: "12 St James's Square, Westminster" }
    - expect: { label: Name, value: Ada }
  wrong: [{ click: { text: Edit } }, { fill: { label: Street, value: The Strand } }, { expect: { label: Street, state: empty } }]

- id: inert-field
  report: https://github.com/testing-library/user-event/issues/1215
  page: <form inert><label>Coupon <input></label></form><label>Note <input></label>
  right: [{ fill: { label: Note, value: Hello } }, { expect: { label: Note, value: Hello } }]
  wrong: [{ fill: { label: Coupon, value: FREE } }]

- id: inert-twin
  report: https://github.com/microsoft/playwright/issues/36938
  page: |
    <button>Delete</button><label>Title <input></label><p id="said"></p>
    <dialog id="ask"><button onclick="said.textContent = 'Gone'; ask.close()">Delete</button></dialog>
    <script>ask.showModal()</script>
  right: [{ click: { role: button, name: Delete } }, { expect: { text: Gone } }]
  wrong: [{ fill: { label: Title, value: Hello } }]

- id: disabled-fieldset
  report: https://github.com/testing-library/user-event/issues/844
  page: |
    <fieldset disabled><legend><label><input type="checkbox"> Gift</label></legend><label><input type="checkbox"> Ribbon</label></fieldset>
  right: [{ check: { label: Gift } }, { expect: { label: Ribbon, state: disabled } }]
  wrong: [{ check: { label: Ribbon } }]

- id: disabled-option-group
  report: https://github.com/cypress-io/cypress/issues/7226
  page: |
    <select aria-label="Seat"><option>Aisle<option>Middle<option hidden>Cockpit<optgroup label="Taken" disabled><option>Window</optgroup></select>
  right: [{ select: { label: Seat, value: Middle } }, { expect: { label: Seat, value: Middle } }]
  wrong: [[{ select: { label: Seat, value: Window } }], [{ select: { label: Seat, value: Cockpit } }]]

- id: label-over-checkbox
  report: https://github.com/microsoft/playwright/issues/6057
  page: |
    <style>
      input { position: absolute }
      label { position: relative; padding-left: 28px; background: white }
      label::before { content: "☐"; position: absolute; left: 4px }
      :checked + label::before { content: "☑" }
    </style>
    <input type="checkbox" id="terms"><label for="terms">I agree</label>
  right: [{ check: { label: I agree } }, { expect: { label: I agree, state: checked } }]
  wrong: [{ click: { text: I agree } }, { expect: { label: I agree, state: unchecked } }]

- id: checked-after-saving
  report: https://github.com/microsoft/playwright/issues/13470
  page: |
    <label><input type="checkbox" onclick="fetch('/answer?after=300').then(() => this.checked = true); return false"> Newsletter</label>
    <label><input type="checkbox" onclick="fetch('/answer?after=300').then(() => this.checked = false)"> Offers</label>
  right: [{ check: { label: Newsletter } }, { expect: { label: Newsletter, state: checked } }]
  wrong: [{ check: { label: Offers } }, { expect: { label: Offers, state: checked } }]

- id: drag-with-a-threshold
  report: https://github.com/microsoft/playwright/issues/35749
  page: |
    <style>div { width: 200px; padding: 30px; border: solid; user-select: none }</style>
    <div id="card">Card</div><div id="done">Done</div><p id="said">Not moved</p>
    <script>
      let state = 'idle', over;
      card.onpointerdown = () => state = 'pressed';
      // The first move only lifts the card.
      onpointermove = event => state === 'pressed' ? state = 'lifted' : over = state === 'lifted' && event.target;
      onpointerup = () => { if (over === done) said.textContent = 'Card is finished'; state = 'idle'; };
    </script>
  right: [{ drag: { from: { text: Card }, to: { text: Done } } }, { expect: { text: Card is finished } }]
  wrong: [{ drag: { from: { text: Card }, to: { text: Done } } }, { expect: { text: Not moved } }]

- id: sticky-header
  report: https://github.com/cypress-io/cypress/issues/4233
  page: |
    <div style="position: fixed; inset: 0; overflow: auto; scroll-behavior: smooth" id="panel">
      <header style="position: sticky; top: 0; height: 420px; background: silver">Filters</header>
      <div style="height: 600px"></div><button onclick="this.textContent = 'Opened'">Row nine</button><div style="height: 2000px"></div>
    </div>
    <script>panel.scrollTo({ top: 800, behavior: 'instant' })</script>
  right: [{ expect: { text: Row nine } }, { click: { text: Row nine } }, { expect: { text: Opened } }]
  wrong: [{ expect: { text: Row nine, visible: false } }]

- id: editable-on-click
  report: https://github.com/cypress-io/cypress/issues/29397
  page: <h1 tabindex="0" onclick="this.contentEditable = true">Untitled</h1>
  right: [{ click: { role: heading } }, { fill: { role: heading, value: Plans } }, { expect: { text: Plans, exact: true } }]
  wrong: [{ click: { role: heading } }, { fill: { role: heading, value: Plans } }, { expect: { text: Untitled } }]

# Frames

- id: hidden-frame
  report: https://github.com/microsoft/playwright/issues/42719
  page: |
    <iframe id="shown" srcdoc="<p>Card number"></iframe><iframe id="unseen" style="visibility: hidden" srcdoc="<p>Card number"></iframe>
  right: [{ expect: { frame: "#shown", text: Card number } }]
  wrong: [{ expect: { frame: "#unseen", text: Card number } }]

- id: removed-frame
  report: https://github.com/microsoft/playwright/issues/21879
  page: |
    <h1>Checkout</h1><iframe srcdoc="<button onclick='setTimeout(() => frameElement.remove(), 200)'>Pay</button>"></iframe>
  right: [{ click: { frame: iframe, text: Pay } }, { expect: { frame: iframe, text: Pay, visible: false } }]
  wrong: [{ expect: { frame: iframe, text: Pay, visible: false } }]

- id: lazy-frame
  report: https://github.com/microsoft/playwright-python/issues/2999
  page: |
    <button onclick="map.hidden = false">Show map</button><iframe id="map" hidden loading="lazy" src="map.html"></iframe>
  files: { map.html: <p>Harbour Street</p> }
  right: [{ click: { text: Show map } }, { expect: { frame: "#map", text: Harbour Street } }]
  wrong: [{ expect: { frame: "#map", text: Harbour Street } }]

- id: text-in-a-frame
  report: https://github.com/microsoft/playwright-mcp/issues/1394
  page: <h1>Checkout</h1><iframe srcdoc="<p>Card declined"></iframe>
  right: [{ expect: { text: Card declined } }]
  wrong: [{ expect: { text: Card declined, visible: false } }]

# Shadow DOM

- id: slotted-label
  report: https://github.com/microsoft/playwright/issues/35715
  page: |
    <x-check><template shadowrootmode="open"><label for="box"><slot>Unnamed</slot></label><input id="box" type="checkbox"></template>Remember me</x-check>
  right: [{ check: { label: Remember me } }, { expect: { role: checkbox, state: checked } }]
  wrong: [{ expect: { label: Unnamed } }]

- id: slotted-text
  report: https://github.com/microsoft/playwright/issues/14453
  page: |
    <x-button><template shadowrootmode="open"><button>Add <slot name="count"></slot> items</button></template><b slot="count">3</b>Left over</x-button>
  right: [{ expect: { selector: button, text: Add 3 items } }]
  wrong: [{ expect: { text: Left over } }]

- id: disabled-inside-a-component
  report: https://github.com/microsoft/playwright/issues/5855
  page: |
    <x-button id="apply"><template shadowrootmode="open"><button disabled><slot></slot></button></template>Apply</x-button>
  right: [{ expect: { role: button, name: Apply, state: disabled } }]
  wrong: [{ click: { text: Apply } }]

- id: typing-in-a-shadow-root
  report: https://github.com/cypress-io/cypress/issues/21433
  page: |
    <x-field><template shadowrootmode="open" shadowrootdelegatesfocus><label>City <input></label><label>Zip <input></label></template></x-field>
  right: [{ fill: { label: Zip, value: N1 } }, { expect: { label: Zip, value: N1 } }, { expect: { label: City, state: empty } }]
  wrong: [{ fill: { label: Zip, value: N1 } }, { expect: { label: City, state: focused } }]

# Navigation

- id: redirect-before-load
  report: https://github.com/cypress-io/cypress/issues/21130
  page: <script>location.replace('login.html')</script><h1>Dashboard</h1>
  files: { login.html: <h1>Sign in</h1> }
  right: [{ expect: { role: heading, name: Sign in } }, { expect: { urlContains: login.html } }]
  wrong: [{ expect: { role: heading, name: Dashboard } }]

- id: redirect-after-a-check
  report: https://github.com/microsoft/playwright/issues/629
  page: |
    <h1>Dashboard</h1><script>fetch('/answer?after=700').then(() => location.replace('login.html'))</script>
  files: { login.html: <h1>Sign in</h1> }
  right: [{ expect: { role: heading, name: Sign in } }]
  wrong: [{ expect: { url: /reports/redirect-after-a-check/ } }]

- id: link-that-downloads
  report: https://github.com/cypress-io/cypress/issues/14857
  page: <a href="/answer?type=application/zip&body=PK" onclick="said.textContent = 'Export started'">Export</a><p id="said"></p>
  right: [{ click: { role: link, name: Export } }, { expect: { text: Export started } }, { expect: { text: Error, visible: false } }]
  wrong: [{ click: { role: link, name: Export } }, { expect: { urlContains: /answer } }]

- id: no-content
  report: https://github.com/microsoft/playwright/issues/31570
  page: <form action="/answer?status=204" method="post"><label>Note <input name="note"></label><button>Save</button></form>
  right: [{ fill: { label: Note, value: Hi } }, { click: { text: Save } }, { expect: { label: Note, value: Hi } }]
  wrong: [{ click: { text: Save } }, { expect: { label: Note, visible: false } }]

- id: same-page-with-a-fragment
  report: https://github.com/cypress-io/cypress/issues/1687
  page: |
    <h1 id="view">Home</h1><script>onhashchange = () => view.textContent = location.hash ? 'Cart' : 'Home'</script>
  right:
    - goto: /reports/same-page-with-a-fragment/#/cart
    - goto: /reports/same-page-with-a-fragment/#/cart
    - expect: { text: Cart }
  wrong: [{ goto: "/reports/same-page-with-a-fragment/#/cart" }, { expect: { url: /reports/same-page-with-a-fragment/ } }]

- id: written-popup
  report: https://github.com/microsoft/playwright/pull/39896
  page: |
    <button onclick="const receipt = window.open().document; receipt.write('<h1>Receipt 17</h1>'); receipt.close()">Print</button>
  right: [{ click: { text: Print } }, { tab: popup }, { expect: { text: Receipt 17 } }]
  wrong: [{ click: { text: Print } }, { tab: popup }, { expect: { text: Print } }]
