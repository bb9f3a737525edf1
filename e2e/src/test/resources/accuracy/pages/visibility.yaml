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
- id: cut-short
  page: |
    <p style="width:64px;overflow:hidden;white-space:nowrap">Total: $1,250.00</p><p style="width:90px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">A long name of a project</p>
    <p style="filter:blur(8px)">Premium</p><img src=/answer?status=404 alt=Logo><div role=alert style="height:20px"></div>
    <div style="position:relative">Balance<div style="position:absolute;inset:0;background:linear-gradient(90deg,#eee,#ddd) 0/200%"></div></div>
  right:
    - expect: { text: A long name of a project }
    - expect: { text: Premium, visible: false }
    - expect: { role: img, visible: false }
    - expect: { role: alert, visible: false }
    - expect: { text: Balance, visible: false }
  wrong: [{ expect: { text: "Total: $1,250.00" } }]
- id: chart
  page: |
    <svg width=300 height=150><text y=20><tspan x=0>Net</tspan><tspan x=0 dy=20>revenue</tspan></text><text x=400 y=20>Outside</text>
    <text y=70 fill=#fff>White</text><text y=110>Under</text><rect y=90 width=100 height=30 fill=#36c /><text x=60 y=110 fill=#fff>Over</text></svg>
  right: [{ expect: { text: Net revenue } }, { expect: { text: Over } }, { expect: { text: White, visible: false } }, { expect: { text: Under, visible: false } }]
  wrong: [{ expect: { text: Outside } }]
- id: sticky-column
  page: |
    <div style="width:600px;overflow:auto"><table style="white-space:nowrap"><tr id=row><td style="position:sticky;left:0;background:#eee;min-width:200px">Ada</table></div><p id=said></p>
    <button style="pointer-events:none;opacity:.5">Pay</button>
    <script>for (let day = 0; day < 30; day++) row.insertCell().innerHTML = `<button onclick="said.textContent = 'Chose ${day}'">Day ${day}</button>`</script>
  right: [{ click: { text: Day 29 } }, { click: { text: Day 1 } }, { expect: { text: Chose 1 } }]
  wrong: [{ expect: { text: Pay, state: enabled } }]
