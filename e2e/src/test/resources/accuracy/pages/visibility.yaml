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
    - expect: { text: A long }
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
- id: ellipsis
  page: |
    <style>p { width: 130px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }</style>
    <p onclick="said.textContent = 'Opened'">Your order has been cancelled</p><p title="Report of the third quarter">Report of the third quarter</p><p>Paid in full</p>
    <p style="white-space:normal;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1">Delivery takes two days and is not free</p><div id=said></div>
  right:
    - expect: { text: Your order }
    - expect: { text: Report of the third quarter }
    - expect: { text: Paid in full }
    - click: { text: Your order has been cancelled }
    - expect: { text: Opened }
  wrong:
    - [{ expect: { text: Your order has been cancelled } }]
    - [{ expect: { text: Your order has been cancelled, visible: false } }]
    - [{ expect: { text: Delivery takes two days and is not free } }]
- id: light-on-light
  page: |
    <style>body { background: linear-gradient(#fff, #f8fafc); min-height: 100vh; color: rgba(255, 255, 255, .87) } div { padding: 12px }</style>
    <button style="color:#fff;background:var(--brand);border:0">Checkout</button>
    <div style="background:url(gone.jpg) center/cover">Summer sale</div><div style="background:url(dark.svg) center/cover">Winter sale</div>
    <div style="background:linear-gradient(#246, #468)">Spring sale</div><div style="background:oklch(98.5% 0 0)">Autumn sale</div>
    <div style="position:relative"><img src=gone.jpg alt="" style="position:absolute;inset:0;width:100%;height:100%"><span style="position:relative">Outlet</span></div>
    <div style="background:linear-gradient(90deg, var(--from), var(--to));background-clip:text;color:transparent">Brands</div>
    <div style="text-shadow:0 0 6px #000">Gifts</div>
  files: { dark.svg: '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><rect width="9" height="9"/></svg>' }
  right:
    - expect: { text: Winter sale }
    - expect: { text: Spring sale }
    - expect: { text: Gifts }
    - expect: { text: Summer sale, visible: false }
    - expect: { text: Autumn sale, visible: false }
    - expect: { text: Outlet, visible: false }
    - expect: { text: Brands, visible: false }
  wrong: [{ expect: { text: Checkout } }]
- id: light-in-a-dialog
  page: |
    <body style="background:#111;color:#fff"><main style="height:90vh;background:#222">Orders</main>
    <div role=dialog style="position:fixed;inset:30%;background:#fff;box-shadow:0 0 9px #000">Delete it?<p style="background:#c00">Yes</p></div>
  right: [{ expect: { text: Orders } }, { expect: { text: "Yes" } }]
  wrong: [{ expect: { text: Delete it? } }]
- id: masks-and-shadows
  page: |
    <p style="mask-image:linear-gradient(transparent, transparent)">Masked</p><p style="mask-image:linear-gradient(90deg, #000 80%, transparent)">Faded</p>
    <p style="color:transparent;text-shadow:0 0 12px #000">Spoiler</p><p style="color:transparent;text-shadow:0 0 0 #000">Stamped</p>
  right: [{ expect: { text: Faded } }, { expect: { text: Stamped } }, { expect: { text: Masked, visible: false } }]
  wrong: [{ expect: { text: Spoiler } }]
- id: under-a-picture
  page: |
    <style>div { position: relative; width: 200px; height: 40px } img { position: absolute; inset: 0; width: 200px; height: 40px }</style>
    <div>Invoice paid<img alt="" src=dark.svg></div><div>Draft<img alt="" src=ring.svg></div><div><img alt="" src=dark.svg><b style="position:relative;color:#fff">New</b></div>
  files:
    dark.svg: '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><rect width="200" height="40"/></svg>'
    ring.svg: '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><rect width="200" height="40" fill="none" stroke="red"/></svg>'
  right: [{ expect: { text: Draft } }, { expect: { text: New } }]
  wrong: [{ expect: { text: Invoice paid } }]
- id: under-the-header
  page: |
    <header style="position:fixed;inset:0 0 auto;height:100px;background:linear-gradient(#246, #468);color:#fff">Shop</header>
    <p>Payment failed</p><p style="margin:1500px 0">Imprint</p>
  right: [{ expect: { text: Imprint } }]
  wrong: [{ expect: { text: Payment failed } }]
- id: frame-that-cannot-scroll
  page: |
    <iframe height=40 scrolling=no srcdoc="<p style='height:200px'>Card</p>Pay now"></iframe><iframe height=40 srcdoc="<p style='height:200px'>Terms</p>Accept"></iframe>
  right: [{ expect: { text: Card } }, { expect: { text: Accept } }]
  wrong: [{ expect: { text: Pay now } }]
- id: dark-scheme
  page: <meta name=color-scheme content="light dark"><h1>Welcome</h1><p style="color:#111827">Your plan</p>
  right: [{ expect: { text: Your plan } }, { colorScheme: dark }, { expect: { role: heading, name: Welcome } }]
  wrong: [{ colorScheme: dark }, { expect: { text: Your plan } }]
