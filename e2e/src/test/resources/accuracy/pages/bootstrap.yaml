# Bootstrap, and flatpickr for dates. The labels are model-labelled.
- id: modal
  page: |
    <h1>Team</h1><p id="status">Nobody is invited</p>
    <button class="btn btn-primary" data-bs-toggle="modal" data-bs-target="#invite">Add a member</button>
    <div class="modal fade" id="invite" tabindex="-1" aria-labelledby="title" aria-hidden="true">
      <div class="modal-dialog"><div class="modal-content">
        <div class="modal-header"><h2 class="modal-title fs-5" id="title">New member</h2></div>
        <div class="modal-body"><label for="who" class="form-label">Full name</label><input id="who" class="form-control"></div>
        <div class="modal-footer">
          <button class="btn btn-secondary" data-bs-dismiss="modal">Cancel</button>
          <button class="btn btn-primary" data-bs-dismiss="modal" id="send">Send</button>
        </div>
      </div></div>
    </div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'bootstrap';
    send.onclick = () => document.getElementById('status').textContent = `${who.value} is invited`;
  right:
    # The modal takes the focus when it has slid in, and ignores its buttons until then.
    - - click: { role: button, name: Add a member }
      - fill: { label: Full name, value: Ada Lovelace of Ockham }
      - click: { role: button, name: Send }
      - expect: { role: dialog, visible: false }
      - expect: { text: Ada Lovelace of Ockham is invited }
    - - click: { role: button, name: Add a member }
      - expect: { role: dialog, name: New member }
      - press: Escape
      - expect: { text: New member, visible: false }
  wrong:
    - [{ expect: { text: New member } }]
    - [{ click: { role: button, name: Add a member } }, { expect: { text: New member, visible: false } }]
    - - click: { role: button, name: Add a member }
      - click: { role: button, name: Cancel }
      - expect: { text: New member }

- id: toast
  page: |
    <h1>Orders</h1><button class="btn btn-primary" id="place">Place order</button>
    <div class="toast-container position-fixed bottom-0 end-0 p-3">
      <div class="toast" id="placed" role="alert" data-bs-delay="3000"><div class="toast-body">Order 120 placed</div></div>
    </div>
    <div class="alert alert-danger fade" role="status">Payment declined</div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import { Toast } from 'bootstrap';
    place.onclick = () => Toast.getOrCreateInstance(placed).show();
  right:
    - [{ click: { role: button, name: Place order } }, { expect: { role: alert, text: Order 120 placed } }]
    - - click: { role: button, name: Place order }
      - expect: { text: Order 120 placed }
      - expect: { text: Order 120 placed, visible: false }
    - [{ expect: { text: Payment declined, visible: false } }]
  wrong:
    - [{ click: { role: button, name: Place order } }, { expect: { text: Order 12 } }]
    # With fade and without show, it is transparent.
    - [{ expect: { text: Payment declined } }]

- id: switch
  page: |
    <h1>Settings</h1>
    <div class="form-check form-switch"><input class="form-check-input" type="checkbox" role="switch" id="alerts">
      <label class="form-check-label" for="alerts">Alerts</label></div>
    <div class="form-check form-switch"><input class="form-check-input" type="checkbox" role="switch" id="off" checked>
      <label class="form-check-label" for="off">Unsubscribed</label></div>
    <div class="btn-group">
      <input type="radio" class="btn-check" name="plan" id="monthly" checked><label class="btn btn-outline-primary" for="monthly">Monthly</label>
      <input type="radio" class="btn-check" name="plan" id="yearly"><label class="btn btn-outline-primary" for="yearly">Yearly</label>
    </div>
  script: import 'bootstrap/dist/css/bootstrap.css';
  right:
    - [{ check: { role: switch, name: Alerts } }, { expect: { label: Alerts, state: checked } }]
    - [{ check: { label: Yearly } }, { expect: { label: Monthly, state: unchecked } }]
  wrong:
    - [{ expect: { label: Subscribed, state: checked } }]
    - [{ click: { text: Yearly } }, { expect: { label: Monthly, state: checked } }]

- id: dropdown
  page: |
    <h1>Report</h1><p id="done">Nothing yet</p>
    <div class="dropdown">
      <button class="btn btn-secondary dropdown-toggle" data-bs-toggle="dropdown" aria-expanded="false">Export</button>
      <ul class="dropdown-menu">
        <li><button class="dropdown-item" onclick="done.textContent = 'Saved as XLS'">XLS</button></li>
        <li><button class="dropdown-item" onclick="done.textContent = 'Saved as XLSX'">XLSX</button></li>
        <li><a class="dropdown-item disabled" aria-disabled="true">PDF</a></li>
      </ul>
    </div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'bootstrap';
  right:
    - click: { role: button, name: Export }
    - click: { role: button, name: XLS }
    - expect: { text: Saved as XLS, exact: true }
    - expect: { role: button, name: Export, state: collapsed }
  wrong:
    - [{ expect: { selector: .dropdown, text: XLSX } }]
    - [{ click: { role: button, name: Export } }, { click: { text: PDF } }]

- id: tabs
  page: |
    <div class="nav nav-tabs" role="tablist">
      <button class="nav-link active" data-bs-toggle="tab" data-bs-target="#home" role="tab">Home</button>
      <button class="nav-link" data-bs-toggle="tab" data-bs-target="#billing" role="tab">Billing</button>
      <button class="nav-link" data-bs-toggle="tab" data-bs-target="#usage" role="tab">Usage</button>
    </div>
    <div class="tab-content">
      <div class="tab-pane fade active" id="home" role="tabpanel">Welcome back</div>
      <div class="tab-pane fade" id="billing" role="tabpanel">Next invoice in May</div>
      <div class="tab-pane fade" id="usage" role="tabpanel">Half of the quota</div>
    </div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'bootstrap';
  right:
    - click: { role: tab, name: Billing }
    - expect: { role: tabpanel, text: Next invoice in May }
    - expect: { text: Half of the quota, visible: false }
  wrong:
    - [{ click: { role: tab, name: Billing } }, { expect: { selector: .tab-content, text: Half of the quota } }]
    # The first pane lacks the class show, a usual mistake that leaves it transparent.
    - [{ expect: { text: Welcome back } }]

- id: date-picker
  page: |
    <h1>Booking</h1><p id="booked">Not booked</p>
    <label for="arrival" class="form-label">Arrival</label><input id="arrival" class="form-control">
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'flatpickr/dist/flatpickr.css';
    import flatpickr from 'flatpickr';
    flatpickr('#arrival', {
      defaultDate: '2030-04-17',
      disable: ['2030-04-25'],
      onChange: ([date]) => booked.textContent = `Booked for ${flatpickr.formatDate(date, 'F j')}`,
    });
  right:
    - - click: { label: Arrival }
      - click: { label: "April 1, 2030" }
      - expect: { label: Arrival, value: "2030-04-01" }
      - expect: { selector: .flatpickr-calendar, visible: false }
    - [{ click: { label: Arrival } }, { click: { text: "20" } }, { expect: { text: Booked for April 20 } }]
  wrong:
    - [{ click: { label: Arrival } }, { click: { label: "April 10, 2030" } }, { expect: { text: Booked for April 1 } }]
    - [{ click: { label: Arrival } }, { click: { label: "April 25, 2030" } }, { expect: { text: Booked for April 25 } }]
    # The field is read-only.
    - [{ fill: { label: Arrival, value: "2030-05-02" } }]

- id: select
  page: |
    <form class="needs-validation p-3" novalidate>
      <div class="form-floating">
        <select class="form-select" id="size" required><option value="">Choose</option><option>Small</option><option>Large</option></select>
        <label for="size">Size</label><div class="invalid-feedback">Choose a size first</div>
      </div>
      <button class="btn btn-primary">Order</button>
    </form>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    document.forms[0].onsubmit = event => { event.preventDefault(); event.target.classList.add('was-validated'); };
  right:
    - click: { role: button, name: Order }
    - expect: { text: Choose a size first }
    - select: { label: Size, value: Large }
    - expect: { text: Choose a size first, visible: false }
    - expect: { role: combobox, text: Large }
  wrong:
    - [{ expect: { selector: form, text: Choose a size first } }]
    - [{ select: { label: Size, value: Large } }, { expect: { role: combobox, text: Small } }]

- id: accordion
  page: |
    <div class="accordion" id="questions">
      <div class="accordion-item">
        <h2 class="accordion-header"><button class="accordion-button" data-bs-toggle="collapse" data-bs-target="#one" aria-expanded="true">Delivery</button></h2>
        <div id="one" class="accordion-collapse collapse show" data-bs-parent="#questions"><div class="accordion-body">Within two days</div></div>
      </div>
      <div class="accordion-item">
        <h2 class="accordion-header"><button class="accordion-button collapsed" data-bs-toggle="collapse" data-bs-target="#two" aria-expanded="false">Refunds</button></h2>
        <div id="two" class="accordion-collapse collapse" data-bs-parent="#questions"><div class="accordion-body">Money back in full</div></div>
      </div>
    </div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'bootstrap';
  right:
    - click: { role: button, name: Refunds }
    - expect: { text: Money back in full }
    - expect: { text: Within two days, visible: false }
    - click: { role: button, name: Delivery }
    - expect: { text: Within two days }
  wrong: [{ click: { role: button, name: Refunds } }, { expect: { text: Within two days } }]

- id: offcanvas
  page: |
    <h1>Shop</h1><button class="btn btn-primary" data-bs-toggle="offcanvas" data-bs-target="#cart">Open cart</button>
    <div class="offcanvas offcanvas-end" tabindex="-1" id="cart" aria-label="Cart">
      <div class="offcanvas-header"><button class="btn-close" data-bs-dismiss="offcanvas" aria-label="Close"></button></div>
      <div class="offcanvas-body">Two teapots</div>
    </div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'bootstrap';
  right:
    - click: { role: button, name: Open cart }
    - expect: { text: Two teapots }
    - click: { role: button, name: Close }
    - expect: { text: Two teapots, visible: false }
  wrong:
    - [{ expect: { text: Two teapots } }]
    - [{ click: { role: button, name: Open cart } }, { expect: { text: Two teapots, visible: false } }]

- id: tooltip
  page: |
    <div class="p-5"><button class="btn btn-secondary" id="save" data-bs-title="Keeps a private copy" data-bs-delay="400">Save draft</button>
    <div class="spinner-border" role="status"><span class="visually-hidden">Loading</span></div></div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import { Tooltip } from 'bootstrap';
    new Tooltip(save);
  right:
    - [{ hover: { role: button, name: Save draft } }, { expect: { role: tooltip, text: Keeps a private copy } }]
    - [{ expect: { role: status } }]
  wrong:
    - [{ expect: { text: Keeps a private copy } }]
    - [{ hover: { role: button, name: Save draft } }, { expect: { role: tooltip, visible: false } }]

- id: carousel
  page: |
    <div id="offers" class="carousel carousel-dark slide carousel-fade"><div class="carousel-inner text-center">
      <div class="carousel-item active bg-light p-5">Spring sale</div>
      <div class="carousel-item bg-light p-5">Free delivery</div></div>
      <button class="carousel-control-next" data-bs-target="#offers" data-bs-slide="next">
        <span class="carousel-control-next-icon" aria-hidden="true"></span><span class="visually-hidden">Next</span></button>
    </div>
  script: |
    import 'bootstrap/dist/css/bootstrap.css';
    import 'bootstrap';
  right:
    - click: { role: button, name: Next }
    - expect: { text: Free delivery }
    - expect: { text: Spring sale, visible: false }
  wrong: [{ expect: { selector: .carousel, text: Free delivery } }]
