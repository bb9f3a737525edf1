# Input as a person gives it. A wrong statement is one that a person could not carry out, or would not then see.
- id: keyup-filter
  report: https://github.com/YusukeIwaki/capybara-playwright-driver/issues/98
  page: |
    <input aria-label=Filter onkeyup="for (const item of document.querySelectorAll('li')) item.hidden = !item.textContent.includes(value)">
    <ul><li>Sencha<li>Rooibos<li>Пуэр 🍵</ul>
  right:
    - fill: { label: Filter, value: Sen }
    - expect: { text: Rooibos, visible: false }
    - fill: { label: Filter, value: эр 🍵 }
    - expect: { text: Пуэр }
    - fill: { label: Filter, value: "" }
    - expect: { text: Rooibos }
  wrong: [{ fill: { label: Filter, value: Sen } }, { expect: { text: Rooibos } }]

- id: refused-keys
  page: |
    <input aria-label=Amount onkeydown="return event.key.length > 1 || /\d/.test(event.key)">
  right: [{ fill: { label: Amount, value: 12é5x } }, { expect: { label: Amount, value: "125" } }]
  wrong: [{ fill: { label: Amount, value: "12.5" } }, { expect: { label: Amount, value: "12.5" } }]

- id: code-boxes
  page: |
    <input aria-label=First maxlength=1><input maxlength=1><input maxlength=1><input maxlength=1><output></output>
    <script>
      oninput = ({ target }) => requestAnimationFrame(() => {
        target.nextElementSibling.focus();
        document.querySelector('output').value = 'Code ' + [...document.querySelectorAll('input')].map(box => box.value).join('');
      });
    </script>
  right: [{ fill: { label: First, value: "4711" } }, { expect: { text: Code 4711 } }]
  wrong: [{ fill: { label: First, value: "4711" } }, { expect: { text: Code 4, exact: true } }]

- id: covered-field
  page: |
    <label>Name <input></label><p><label>Town <input></label></p>
    <div style="position: fixed; inset: 40px 0 0; background: #0003"></div>
  right: [{ fill: { label: Name, value: Ada } }]
  wrong: [{ fill: { label: Town, value: Bath } }]

- id: enabled-on-leaving
  report: https://github.com/microsoft/playwright/issues/15813
  page: |
    <input aria-label=Name onchange="save.disabled = value.length < 3"><button id=save disabled onclick="textContent = 'Saved'">Save</button>
  right: [{ fill: { label: Name, value: Ada } }, { click: { role: button } }, { expect: { text: Saved } }]
  wrong: [{ fill: { label: Name, value: A } }, { click: { role: button } }]

- id: date-segments
  page: |
    <div role=group aria-label=Born><span role=spinbutton tabindex=0>MM</span>/<span role=spinbutton tabindex=0>DD</span>/<span role=spinbutton tabindex=0>YYYY</span></div>
    <script>onkeydown = ({ target, key }) => /^\d$/.test(key) && (target.textContent = target.textContent.replace(/\D/g, '') + key)</script>
  right: [{ fill: { label: Born, value: 12/10/1815 } }, { expect: { label: Born, value: 12/10/1815 } }]
  wrong: [{ fill: { label: Born, value: 12/10/1815 } }, { expect: { label: Born, state: empty } }]

- id: drawn-checkbox
  report: https://github.com/microsoft/playwright/issues/6057
  page: |
    <style>input { position: absolute; z-index: -1; opacity: 0 } label { background: #eee }</style>
    <p><input type=checkbox id=terms><label for=terms>I accept <a href=/answer>the terms of the shop</a> too</label>
    <p><input type=checkbox id=news disabled><label for=news>Newsletter</label>
  right: [{ check: { selector: "#terms" } }, { expect: { selector: "#terms", state: checked } }]
  wrong: [{ check: { label: Newsletter } }]

- id: late-switch
  page: |
    <button role=switch aria-checked=false onclick="fetch('/answer?after=300').then(() => (ariaChecked = true))">Alerts</button>
    <button role=switch aria-checked=false onclick="ariaChecked = true; fetch('/answer?after=300').then(() => (ariaChecked = false))">Backups</button>
  right: [{ check: { role: switch, name: Alerts } }, { expect: { role: switch, name: Alerts, state: checked } }]
  wrong: [{ check: { role: switch, name: Backups } }]

- id: mixed-checkbox
  page: |
    <label><input type=checkbox id=every> All rows</label><script>every.indeterminate = true</script>
  right: [{ uncheck: { label: All rows } }, { expect: { selector: "input:not(:indeterminate)", state: unchecked } }]
  wrong: [{ expect: { label: All rows, state: unchecked } }]

- id: drawn-select
  report: https://github.com/microsoft/playwright-java/issues/731
  page: |
    <button id=size role=combobox aria-label=Size aria-controls=sizes aria-expanded=false onclick="sizes.hidden = false; ariaExpanded = true">Small</button>
    <ul id=sizes role=listbox hidden onclick="size.textContent = event.target.textContent; hidden = true; size.ariaExpanded = false">
      <li role=option>Small<li role=option>Extra large<li role=option>Large<li role=option aria-disabled=true>Huge
    </ul>
  right: [{ select: { role: combobox, value: Large } }, { expect: { role: combobox, value: Large } }]
  wrong: [{ select: { role: combobox, value: Huge } }]

- id: moving-button
  page: |
    <style>@keyframes bob { to { translate: 0 12px } } button { padding: 1em; animation: bob 1s linear infinite alternate }</style>
    <button onclick="textContent = 'Bought'">Buy</button><button aria-disabled=true>Rent</button>
  right: [{ click: { text: Buy } }, { expect: { text: Bought } }]
  wrong: [{ click: { text: Rent } }]

- id: stretched-link
  page: |
    <style>div { position: relative } a::after { content: ''; position: absolute; inset: 0 }</style>
    <div><h2 id=sencha>Sencha</h2><a href=#sencha>More</a></div>
    <div><h2>Rooibos</h2><div style="position: absolute; inset: 0"></div></div>
  right: [{ click: { text: Sencha } }, { expect: { selector: "#sencha:target" } }]
  wrong: [{ click: { text: Rooibos } }]

- id: drag-with-preview
  report: https://github.com/microsoft/playwright/issues/13855
  page: |
    <p id=card style="user-select: none">Card</p><p id=done style="margin-top: 200px">Done</p><p>Later</p><output></output>
    <script>
      let preview, over;
      card.onpointerdown = () => (onpointermove = ({ x, y }) => requestAnimationFrame(() => {
        over = preview && document.elementsFromPoint(x, y).includes(done);
        preview ??= document.body.appendChild(document.createElement('div'));
        preview.style = 'position: fixed; inset: 0; cursor: grabbing';
      }));
      onpointerup = () => { onpointermove = null; preview?.remove(); document.querySelector('output').value = over ? 'Moved' : 'Stayed' };
    </script>
  right: [{ drag: { from: { text: Card }, to: { text: Done } } }, { expect: { text: Moved } }]
  wrong: [{ drag: { from: { text: Card }, to: { text: Later } } }, { expect: { text: Moved } }]

- id: accepted-files
  page: |
    <label>Picture <input type=file accept="image/*, .pdf" onchange="this.after('Got ' + files[0].name)"></label>
  right: [{ upload: { label: Picture, file: scan.PDF, content: x } }, { expect: { text: Got scan.PDF } }]
  wrong: [{ upload: { label: Picture, file: prices.csv, content: x } }]

- id: disabled-upload
  page: |
    <label>Logo <input type=file></label><fieldset disabled><label>Banner <input type=file></label></fieldset>
  right: [{ upload: { label: Logo, file: a.png, content: x } }]
  wrong: [{ upload: { label: Banner, file: a.png, content: x } }]

- id: copy-button
  report: https://github.com/microsoft/playwright/issues/29472
  page: |
    <button onclick="navigator.clipboard.writeText('TEA-10').then(() => (textContent = 'Copied'))">Copy</button><input aria-label=Coupon>
  right:
    - click: { role: button }
    - expect: { text: Copied }
    - press: { key: Control+v, label: Coupon }
    - expect: { label: Coupon, value: TEA-10 }
  wrong: [{ press: { key: Control+v, label: Coupon } }, { expect: { label: Coupon, value: TEA-10 } }]

- id: clipboard-of-another-requirement
  report: https://github.com/microsoft/playwright/issues/13097
  page: |
    <input aria-label=Link value=tea.example/7><button onclick="previousSibling.select(); document.execCommand('copy')">Copy</button><input aria-label=Message>
  right: [{ click: { role: button } }, { press: { key: Control+v, label: Message } }, { expect: { label: Message, value: tea.example/7 } }]
  wrong: [{ press: { key: Control+v, label: Message } }, { expect: { label: Message, value: tea.example/7 } }]

- id: untouched-required-field
  page: |
    <form><label>Email <input required></label><button>Join</button></form>
  right: [{ click: { text: Join } }, { expect: { label: Email, state: invalid } }]
  wrong: [{ expect: { label: Email, state: invalid } }]

- id: selected-tab
  page: |
    <div role=tablist><button role=tab aria-selected=true>Orders</button><button role=tab aria-selected=false>Returns</button></div>
    <button aria-pressed=true><b>Bold</b></button>
  right: [{ expect: { role: tab, name: Orders, state: checked } }, { expect: { text: Bold, state: checked } }]
  wrong: [{ expect: { role: tab, name: Returns, state: checked } }]
