- id: whole-number
  page: <button>Count is 10</button><p>14 tasks</p>
  right: [{ expect: { text: Count is 10 } }, { expect: { text: 14 tasks } }]
  wrong: [{ expect: { text: Count is 1 } }]
- id: whole-number-in-a-name
  page: <button>Count is <span>1</span><span>0</span></button>
  right: [{ expect: { role: button, name: Count is 10 } }]
  wrong: [{ expect: { role: button, name: Count is 1 } }]
- id: start-of-a-number
  page: <p>14 tasks, 1.5 hours, -$20</p>
  right: [{ expect: { text: 14 tasks } }, { expect: { text: "−$20" } }, { expect: { text: 5 hours, visible: false } }, { expect: { text: $20, visible: false } }]
  wrong: [{ expect: { text: 4 tasks } }]
- id: whole-word
  page: <table><tr><td data-testid=status>Un<b>paid</b><td>Non-compliant</table>
  right: [{ expect: { text: unpaid } }, { expect: { text: Paid, visible: false } }, { expect: { text: compliant, visible: false } }]
  wrong: [{ expect: { testId: status, text: Paid } }]
- id: other-alphabets
  page: <p>Счёт неоплачен</p><p>Facture impayée</p><p>العدد ١٠</p><p>미결제 3개</p>
  right: [{ expect: { text: НЕОПЛАЧЕН } }, { expect: { text: العدد ١٠ } }, { expect: { text: العدد ١, visible: false } }, { expect: { text: payée, visible: false } }, { expect: { text: 결제, visible: false } }]
  wrong: [{ expect: { text: оплачен } }]
- id: no-spaces
  page: <p>設定を保存しました</p><button>東京都</button><p>订单未支付，共13件</p><p>บันทึกข้อมูลแล้ว</p>
  right: [{ expect: { text: 保存 } }, { expect: { text: 订单 } }, { expect: { text: บันทึก } }, { expect: { text: 支付, visible: false } }, { expect: { text: 3件, visible: false } }]
  wrong: [{ expect: { role: button, name: 京都 } }]
- id: reads-alike
  page: |
    <title>Ada’s cafe&#x301;</title><p>It’s 1&#x202f;250,00&nbsp;€ &#x2068;Ada&#x2069; Donau&shy;schiff… STRASSE ５</p>
    <input aria-label="Price" value="1&nbsp;250 €" title="Don’t">
  right:
    - expect: { text: "It's 1 250,00 € Ada Donauschiff... straße 5", title: Ada's café }
    - expect: { label: Price, value: 1 250 €, attribute: { name: title, value: "Don't" } }
  wrong: [{ expect: { text: "250,00 €" } }]
- id: absence-reads-alike
  page: <p>Couldn’t save</p>
  right: [{ expect: { text: "Couldn't save" } }]
  wrong: [{ expect: { text: "Couldn't save", visible: false } }]
- id: neighbours
  page: <ul><li>1</li><li>0</li></ul><p><span>Inbox</span><span style="margin-left:8px">3</span></p><nav><a href=#>Home</a><a href=#>About</a></nav>
  right: [{ expect: { text: Inbox 3 } }, { expect: { text: About } }]
  wrong: [{ expect: { text: "10" } }]
- id: styled-text
  page: |
    <style>p::after { content: " (required)" }</style><p style="text-transform:uppercase">Name</p><input type=submit value=Send><script type=text/plain>Sent</script>
  right: [{ expect: { text: NAME (REQUIRED), exact: true } }, { expect: { text: Send } }]
  wrong: [{ expect: { text: required, visible: false } }]
- id: typed-is-not-added
  page: <textarea aria-label=Item>Milk</textarea><button>Add</button><ul></ul>
  right: [{ expect: { label: Item, value: Milk } }]
  wrong: [{ click: { text: Add } }, { expect: { text: Milk } }]
- id: label
  page: <label>Username <input></label><label>Password <input></label><label>Confirm password <input></label>
  right: [{ fill: { label: Password, value: tea } }, { expect: { label: Confirm password, state: empty } }]
  wrong: [{ expect: { label: Name } }]
- id: path
  page: <button onclick="history.pushState(null, '', '/login?next=/admin')">Admin</button>
  right: [{ click: { text: Admin } }, { expect: { urlContains: /login } }, { expect: { urlContains: next=/admin } }]
  wrong: [{ click: { text: Admin } }, { expect: { urlContains: /admin } }]
- id: class
  page: <a href=/orders/12 class="tab inactive">Orders</a>
  right: [{ expect: { role: link, attribute: { name: class, contains: tab } } }]
  wrong: [{ expect: { role: link, attribute: { name: class, contains: active } } }]
- id: body-of-an-answer
  page: <p>Shop</p>
  right: [{ request: { path: "/answer?body=Count%C2%A0is%2010.", contains: Count is 10 } }]
  wrong: [{ request: { path: "/answer?body=Count%20is%2010.", contains: Count is 1 } }]
- id: dialog
  page: <button onclick="confirm('Delete 12 files?')">Delete</button>
  right: [{ click: { text: Delete } }, { dialog: { message: 12 files } }]
  wrong: [{ click: { text: Delete } }, { dialog: { message: 2 files } }]
- id: rows
  page: <table><tr><th>Open<th>Closed<tr><td>3<td>7</table><ul><li>Apples 5<li>Pears 2</ul><p>$19<sup>99</sup></p>
  right: [{ expect: { role: list, text: Apples 5 Pears 2 } }, { expect: { text: 5 Pears, visible: false } }, { expect: { text: $1999, visible: false } }]
  wrong: [{ expect: { text: Closed 3 } }]
- id: spaced-numbers
  page: |
    <p>Stock: 1 200 units</p><p>Fee 2 400 €</p><p>Phone 15 128 GB</p><p>+1 415 555 0132</p><p>HTTP/1.1 404 Not Found</p><p>2026-01-31 350 visits</p><table><tr><td>7<td>500</table><p><b>3</b> <b>750</b></p>
  right:
    - expect: { text: 1 200 units }
    - expect: { text: 400 €, visible: false }
    - expect: { text: Phone 15 }
    - expect: { text: 128 GB }
    - expect: { text: 415 555 0132 }
    - expect: { text: "404" }
    - expect: { text: 350 visits }
    - expect: { text: "750" }
    - expect: { role: row, name: "500" }
    - expect: { text: "500" }
  wrong: [[{ expect: { text: 200 units } }], [{ expect: { text: "Stock: 1" } }]]
- id: spaced-numbers-in-french
  page: <html lang=fr><p>Il reste 1 200 places</p>
  right: [{ expect: { text: 1 200 places } }]
  wrong: [{ expect: { text: 200 places } }]
- id: times-and-grades
  page: |
    <p>Starts 10:30:15</p><p>Grade A+</p><p>Rating B-</p><p>99+ messages</p><p>C# jobs</p><p>Ctrl+K</p><p>Score 2:1</p>
  right:
    - expect: { text: "Starts 10:30" }
    - expect: { text: Grade A+ }
    - expect: { text: Ctrl }
    - expect: { text: Score 2 }
    - expect: { text: "30", visible: false }
    - expect: { text: Rating B, visible: false }
    - expect: { text: "99", visible: false }
    - expect: { text: C, visible: false }
  wrong: [[{ expect: { text: Starts 10 } }], [{ expect: { text: Grade A } }]]
