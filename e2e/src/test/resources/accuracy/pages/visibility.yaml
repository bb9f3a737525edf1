- id: transparent
  page: |
    <h1>Shop</h1><div style="opacity:0"><p>Saved</p></div><p style="color:transparent">Sent</p><p style="color:#fff">White</p><p style="font-size:0">Tiny</p>
    <p style="background:linear-gradient(red,blue) text;color:transparent">Gradient</p>
  right: [{ expect: { text: Gradient } }, { expect: { text: Sent, visible: false } }, { expect: { text: White, visible: false } }, { expect: { text: Tiny, visible: false } }]
  wrong: [{ expect: { text: Saved } }]
- id: clipped
  page: |
    <h1>Shop</h1><div style="height:0;overflow:hidden"><p>Answer</p><p style="position:fixed;top:200px">Escapes</p></div>
    <p style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)">For readers</p><p style="clip-path:inset(50%)">Cut</p>
    <div style="height:0"><p>Overflows</p></div>
  right: [{ expect: { text: Escapes } }, { expect: { text: Overflows } }, { expect: { text: For readers, visible: false } }, { expect: { text: Cut, visible: false } }]
  wrong: [{ expect: { text: Answer } }]
- id: off-the-screen
  page: |
    <button onclick="document.querySelector('nav').style.translate = 0">Menu</button><p style="position:absolute;left:-9999px">Skip</p>
    <nav style="position:fixed;top:0;right:0;width:200px;translate:100%;transition:.2s"><a href=#>Settings</a></nav>
  right: [{ expect: { text: Skip, visible: false } }, { click: { text: Menu } }, { expect: { role: link, name: Settings } }]
  wrong: [{ expect: { role: link, name: Settings } }]
- id: covered
  page: <h1>Dashboard</h1><p style="margin-top:2000px">Footer</p><div style="position:fixed;inset:0;background:#fee;pointer-events:none">Something went wrong</div>
  right: [{ expect: { text: Something went wrong } }, { expect: { text: Footer, visible: false } }]
  wrong: [{ expect: { role: heading, name: Dashboard } }]
- id: behind-a-dialog
  page: |
    <main aria-hidden=true><h1>Files</h1><button>Delete</button><p style="position:fixed;top:50%;left:48%;margin:-8px 0">Under</p></main>
    <dialog style="width:400px;height:200px"><button onclick="this.textContent = 'Deleted'">Delete</button></dialog><script>document.querySelector('dialog').showModal()</script>
  right: [{ expect: { role: heading, name: Files } }, { click: { role: button, name: Delete } }, { expect: { text: Deleted } }]
  wrong: [{ expect: { text: Under } }]
- id: hidden-child
  page: <p data-testid=status>Open <span hidden>Paid</span></p><button><span>Copy</span><span style="opacity:0;position:absolute">Copied</span></button>
  right: [{ expect: { testId: status, text: Open } }, { expect: { role: button, name: Copied, visible: false } }]
  wrong: [{ expect: { testId: status, text: Paid } }]
- id: faded-toast
  page: |
    <button onclick="toast.style.opacity = 1; setTimeout(() => toast.style.opacity = 0, 1500)">Save</button>
    <p id=toast role=alert style="opacity:0;transition:opacity .2s">Saved</p>
  right: [{ click: { role: button } }, { expect: { text: Saved } }, { expect: { text: Saved, visible: false } }]
  wrong: [{ expect: { role: alert } }]
- id: scrolling-reveals
  page: |
    <div style="height:80px;overflow:auto"><p style="margin-top:600px">Last row</p></div><div style="height:80px;overflow:hidden"><p style="margin-top:600px">Next slide</p></div>
    <p style="position:absolute;top:660px">Under the banner</p><p style="margin:3000px 0">Footer</p><div style="position:fixed;inset:auto 0 0;height:150px;background:#ddd">Cookies</div>
  right: [{ expect: { text: Last row } }, { expect: { text: Footer } }, { expect: { text: Under the banner } }]
  wrong: [{ expect: { text: Next slide } }]
- id: fades-in-on-scroll
  page: |
    <h1>Shop</h1><p style="margin-top:3000px;opacity:0;transition:.3s">Prices</p>
    <script>new IntersectionObserver(([seen]) => seen.isIntersecting && (seen.target.style.opacity = 1)).observe(document.querySelector('p'))</script>
  right: [{ expect: { text: Prices } }]
  wrong: [{ expect: { text: Prices, visible: false } }]
- id: virtual-list
  page: |
    <div id=list style="height:300px;overflow:auto"><div id=rows style="height:1500px;position:relative"></div></div>
    <script>(list.onscroll = () => rows.innerHTML = Array.from({ length: 10 }, (_, n) => n + Math.floor(list.scrollTop / 30))
      .map(n => `<div style="position:absolute;top:${n * 30}px">Row ${n}</div>`).join(''))()</script>
  right: [{ expect: { text: Row 45 } }]
  wrong: [{ expect: { text: Row 450 } }]
- id: counted
  page: <ul><li style="opacity:0">Tea</li><li>Milk</li><li>Rice</li></ul>
  right: [{ expect: { role: listitem, count: 2 } }, { expect: { selector: li, count: 3 } }]
  wrong: [{ expect: { role: listitem, count: 3 } }]
- id: shown-on-hover
  page: <style>button { opacity:0 } li:hover button { opacity:1 }</style><ul style="margin-top:80px"><li>Tea <button onclick="this.parentNode.remove()">Remove</button><li>Milk</ul>
  right: [{ click: { role: button, name: Remove } }, { expect: { text: Tea, visible: false } }]
  wrong: [{ expect: { role: button, name: Remove } }]
- id: closed-root
  page: |
    <h1>Shop</h1><div id=host></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = `<p>Card declined</p><p>${host.shadowRoot}</p>`</script>
  right: [{ expect: { text: Card declined } }, { expect: { text: "null" } }]
  wrong: [{ expect: { text: Card declined, visible: false } }]
- id: frames
  page: <iframe srcdoc="Card declined"></iframe><iframe id=gone style="opacity:0" srcdoc="Thank you"></iframe>
  right: [{ expect: { text: Card declined } }, { expect: { frame: "#gone", text: Thank you, visible: false } }]
  wrong: [{ expect: { text: Card declined, visible: false } }]
- id: back-of-a-card
  page: |
    <div style="transform-style:preserve-3d;height:60px"><p style="position:absolute;backface-visibility:hidden">Question</p>
    <p style="position:absolute;backface-visibility:hidden;transform:rotateY(180deg)">Answer</p></div>
  right: [{ expect: { text: Question } }]
  wrong: [{ expect: { text: Answer } }]
