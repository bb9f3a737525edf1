- id: debounced-error
  page: <input aria-label=Email oninput="clearTimeout(this.t); this.t = setTimeout(() => error.hidden = this.value.includes('@'), 600)"><p id=error hidden>Invalid email</p>
  right: [{ fill: { label: Email, value: a@b } }, { expect: { text: Invalid email, visible: false } }]
  wrong: [{ fill: { label: Email, value: a } }, { expect: { text: Invalid email, visible: false } }]
- id: error-on-a-timer
  page: <h1>Shop</h1><script>setTimeout(() => document.body.append('Out of stock'), 1500)</script>
  right: [{ expect: { text: Out of stock } }]
  wrong: [{ expect: { text: Out of stock, count: 0 } }]
- id: error-in-a-slow-answer
  page: <button onclick="fetch('/answer?after=2500&status=500', { method:'POST' }).then(() => this.after(' Failed'))">Save</button>
  right: [{ click: { text: Save } }, { expect: { text: Failed } }]
  wrong: [{ click: { text: Save } }, { expect: { text: Failed, visible: false } }]
- id: error-that-dismisses-itself
  slow: true
  page: <button onclick="toast.hidden = false; setTimeout(() => toast.hidden = true, 4500)">Save</button><p id=toast role=alert hidden>Could not save</p>
  right: [{ click: { role: button } }, { expect: { text: Could not save } }, { expect: { text: Could not save, visible: false } }]
  wrong: [{ click: { role: button } }, { expect: { text: Could not save, visible: false } }]
- id: undo-in-a-toast
  page: |
    <p id=item>Tea</p><button onclick="item.hidden = true; undo.hidden = false; setTimeout(() => undo.hidden = true, 8000)">Remove</button>
    <button id=undo hidden onclick="item.hidden = false">Undo</button>
  right: [{ click: { text: Remove } }, { expect: { text: Tea, visible: false } }, { click: { text: Undo } }, { expect: { text: Tea } }]
  wrong: [{ expect: { text: Undo } }]
- id: stale-list
  page: <input aria-label=Find oninput="setTimeout(() => coffee.remove(), 900)"><ul><li>Tea<li id=coffee>Coffee</ul>
  right: [{ fill: { label: Find, value: t } }, { expect: { text: Tea } }, { expect: { selector: li, count: 1 } }]
  wrong: [{ fill: { label: Find, value: t } }, { expect: { text: Coffee } }]
- id: taken-back
  page: <button onclick="this.textContent = 'Liked'; fetch('/answer?after=2500&status=500', { method:'POST' }).then(() => this.textContent = 'Like')">Like</button>
  right: [{ click: { text: Like } }, { expect: { text: Liked } }, { expect: { text: Like } }]
  wrong: [{ click: { text: Like } }, { expect: { text: Liked } }]
- id: passing-state
  page: <button onclick="this.textContent = 'Saving…'; fetch('/answer?after=1800').then(() => this.textContent = 'Saved')">Save</button>
  right: [{ click: { text: Save } }, { expect: { text: Saving } }, { expect: { text: Saved } }]
  wrong: [{ click: { text: Save } }, { expect: { text: Sent } }]
- id: redirect-on-a-timer
  page: <h1>Admin</h1><script>setTimeout(() => history.replaceState(null, '', '/login'), 1200)</script>
  right: [{ expect: { url: /login } }]
  wrong: [{ expect: { urlContains: redirect-on-a-timer } }]
- id: late-script
  page: <button>Buy</button><script>document.head.append(Object.assign(document.createElement('script'), { src:'/answer?after=2500&type=text/javascript&body=' + encodeURIComponent('document.querySelector("button").onclick = event => event.target.after(" Bought")') }))</script>
  right: [{ click: { text: Buy } }, { expect: { text: Bought } }]
  wrong: [{ click: { text: Buy } }, { expect: { text: Bought, visible: false } }]
- id: unread-answer
  page: <button onclick="fetch('/answer?body=ok', { cache:'no-store' }); new SharedWorker('/answer?type=text/javascript&body=1'); new Worker('/answer?type=text/javascript&body=2').terminate()">Send</button><button onclick="this.after(' Next')">On</button>
  right: [{ click: { text: Send } }, { click: { text: "On" } }, { expect: { text: Failed, visible: false } }]
  wrong: [{ click: { text: Send } }, { click: { text: "On" } }, { expect: { text: Next, visible: false } }]
  slow: true
- id: missing-page
  page: <a href="/answer?status=404&type=text/html&body=Not%20found">Prices</a>
  right: [{ click: { text: Prices } }, { expect: { text: Not found } }]
  wrong: [{ click: { text: Prices } }, { expect: { text: Error, visible: false } }]
- id: mistyped-path
  page: <h1>Shop</h1>
  right: [{ goto: "/answer?type=text/html&body=Cart" }, { expect: { text: Error, visible: false } }]
  wrong: [{ goto: "/answer?status=404&type=text/html&body=Not%20found" }, { expect: { text: Error, visible: false } }]
- id: long-timer
  slow: true
  page: <h1>Report</h1><script>setTimeout(() => document.body.append('Ready'), 6000)</script>
  right: [{ expect: { text: Ready } }]
  wrong: [{ expect: { text: Ready, visible: false } }]
- id: slow-sign-up
  slow: true
  page: <button onclick="fetch('/answer?after=38000', { method:'POST' }).then(() => this.after(' Welcome'))">Sign up</button>
  right: [{ click: { text: Sign up } }, { expect: { text: Welcome } }]
  wrong: [{ click: { text: Sign up } }, { expect: { text: Welcome, visible: false } }]
- id: picture-that-never-comes
  slow: true
  page: <h1>Shop</h1><img src=/never alt=""><button onclick="this.after(' Bought')">Buy</button>
  right: [{ click: { text: Buy } }, { expect: { text: Bought } }, { expect: { text: Failed, visible: false } }]
  wrong: [{ expect: { text: Bought } }]
- id: clock-and-poll
  slow: true
  page: |
    <h1>Shop</h1><time></time><table><tr><td>Loading</td><td>0</td></tr></table><script>
    (function tick() { document.querySelector('time').textContent = Date.now(); setTimeout(tick, 1000 - Date.now() % 1000) })();
    (async () => { for (let n = 0; ; n++) await fetch(`/answer?after=3000&body=${n}`).then(answer => answer.text()) })();
    setTimeout(() => document.body.append('Signed out'), 900000)</script>
  right: [{ expect: { text: Failed, visible: false } }]
  wrong: [{ expect: { text: Signed out } }]
- id: countdown
  slow: true
  page: <button onclick="let left = 12; const id = setInterval(() => this.textContent = --left || (clearInterval(id), 'Send again'), 1000)">Send code</button>
  right: [{ click: { text: Send code } }, { expect: { text: Send again } }]
  wrong: [{ click: { text: Send code } }, { expect: { text: Sent } }]
- id: guarded-route
  page: |
    <button onclick="history.pushState(0, '', '/admin'); said.textContent = 'Admin panel'; fetch('/answer?after=1500&status=403')
      .then(() => { history.replaceState(0, '', '/login'); said.textContent = 'Please sign in' })">Open</button><p id=said></p>
  right: [{ click: { text: Open } }, { expect: { text: Please sign in, url: /login } }]
  wrong: [[{ click: { text: Open } }, { expect: { text: Admin panel } }], [{ click: { text: Open } }, { expect: { url: /admin } }]]
- id: autosave
  page: |
    <input aria-label=Note oninput="said.textContent = 'Saved'; clearTimeout(this.t); this.t = setTimeout(() => fetch('/answer?after=300&status=500', { method: 'PUT' })
      .then(() => said.textContent = 'Could not save'), 900)"><p id=said></p>
  right: [{ fill: { label: Note, value: a } }, { expect: { text: Could not save } }]
  wrong: [{ fill: { label: Note, value: a } }, { expect: { text: Saved } }]
- id: job-that-fails
  slow: true
  page: <button onclick="let turn = 0; const id = setInterval(() => ++turn === 4 && (clearInterval(id), this.after(' Failed')), 1000)">Run</button>
  right: [{ click: { text: Run } }, { expect: { text: Failed } }]
  wrong: [{ click: { text: Run } }, { expect: { text: Failed, visible: false } }]
- id: loads-on-scrolling
  page: |
    <h1 style="height:2000px">Tea</h1><div id=reviews style="height:50px"></div>
    <script>new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && fetch('/answer?after=300').then(() => (reviews.textContent = 'Reviews failed to load'))).observe(reviews)</script>
  right: [{ expect: { text: Sold out, visible: false } }]
  wrong: [{ expect: { text: failed, visible: false } }]
- id: row-far-down
  page: |
    <div id=box style="height:300px;overflow:auto"><div id=list style="height:1200px;position:relative"></div></div><p id=said></p>
    <script>const draw = () => (list.innerHTML = Array.from({ length: 11 }, (_, index) => index + Math.floor(box.scrollTop / 30)).filter(row => row < 40)
      .map(row => `<div style="position:absolute;top:${row * 30}px" onclick="said.textContent = 'Opened ${row}'">Order ${row}</div>`).join(''));
    box.addEventListener('scroll', draw); draw()</script>
  right: [{ expect: { text: Order 50, visible: false } }, { click: { text: Order 2 } }, { expect: { text: Opened 2 } }]
  wrong: [{ expect: { text: Order 35, visible: false } }]
- id: saved-a-moment-later
  page: |
    <button onclick="like(200)">Like</button><button onclick="like(409)">Follow</button><p id=said></p>
    <script>function like(status) {
      said.textContent = 'Done';
      setTimeout(async () => (await fetch(`/answer?after=300&status=${status}`, { method: 'POST' })).ok || (said.textContent = 'Could not save'), 500);
    }</script>
  right: [{ click: { text: Like } }, { expect: { text: Done } }]
  wrong: [{ click: { text: Follow } }, { expect: { text: Done } }]
- id: link-to-nowhere
  page: |
    <nav><a href="/answer?status=404&type=text/html&body=<nav>Orders</nav><h1>Nothing here</h1>">Orders</a></nav>
    <button onclick="history.pushState(0, '', 'basket'); this.textContent = 'Your basket'">Open</button>
  right: [{ click: { text: Orders } }, { expect: { text: Nothing here } }]
  wrong:
    - [{ click: { text: Orders } }, { expect: { text: Orders } }]
    - [{ click: { text: Open } }, { expect: { text: Your basket } }, { reload: {} }, { expect: { text: Error, visible: false } }]
- id: endless-list
  slow: true
  page: |
    <div id=list></div>
    <script>let busy;
    async function more() {
      if (busy || list.children.length >= 100) return;
      busy = true;
      await (await fetch(`/answer?after=500&body=${list.children.length}`)).text();
      for (let row = 0; row < 20; row++) list.insertAdjacentHTML('beforeend', `<p style="height:44px">Post ${list.children.length + 1}`);
      busy = false;
    }
    onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 200 && more(); more()</script>
  right: [{ expect: { text: Post 90 } }]
  wrong: [{ expect: { text: Post 90, visible: false } }]
- id: earlier-messages
  page: |
    <div id=box style="height:300px;overflow:auto"></div>
    <script>let first = 61;
    const earlier = () => { for (let row = 0; row < 20 && first > 21; row++) box.insertAdjacentHTML('afterbegin', `<p>Message ${--first}`) };
    earlier(); box.scrollTop = 9999; box.onscroll = () => box.scrollTop < 50 && earlier()</script>
  right: [{ expect: { text: Message 30 } }]
  wrong: [{ expect: { text: Message 30, visible: false } }]
- id: answers-scrolling
  page: |
    <button onclick="this.textContent = 'Liked'">Like</button><article style="height:2000px">Tea</article>
    <a id=up href=# hidden style="position:fixed;bottom:0">Back to top</a><dialog id=offer>Subscribe</dialog>
    <script>onscroll = () => { up.hidden = scrollY < 300; if (scrollY > 800) offer.showModal() }</script>
  right:
    - [{ expect: { text: Back to top, visible: false } }, { expect: { text: Subscribe, visible: false } }]
    - [{ expect: { text: Error, visible: false } }, { click: { text: Like } }, { expect: { text: Liked } }]
  wrong: [{ expect: { text: Tea, visible: false } }]
- id: toast-and-analytics
  page: |
    <button onclick="said.textContent = 'Link copied'; setTimeout(() => (said.textContent = ''), 1900); setTimeout(() => fetch('/answer?status=404', { method: 'POST' }), 200)">Copy</button><p id=said></p>
  right: [{ click: { text: Copy } }, { expect: { text: Link copied } }]
  wrong: [{ click: { text: Copy } }, { expect: { text: Link sent } }]
