// What a person takes an element for. These declarations are in scope in state.js, pointer.js, field.js and options.js.
const roles = names => names.split(' ').map(name => `[role=${name}]`).join();
const FIELD = `input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]), ${roles('checkbox switch radio combobox slider spinbutton textbox searchbox')}`;
const BUTTON = `button, a[href], summary, option, ${roles('button link tab option treeitem menuitem menuitemcheckbox menuitemradio')}`;

const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
const ancestryOf = element => (element ? [element, ...ancestryOf(parentOf(element))] : []);
const closest = (element, selector) => ancestryOf(element).find(each => each.matches(selector));
const descendantsOf = root => [...root.shadowRoot ? descendantsOf(root.shadowRoot) : [],
  ...[...root.querySelectorAll('*')].flatMap(each => (each.shadowRoot ? [each, ...descendantsOf(each.shadowRoot)] : each))];
const allIn = (root, selector) => descendantsOf(root).filter(each => each.matches(selector));
const isShown = element => element.checkVisibility({ visibilityProperty: true });
const focused = (root = document) => (root.activeElement?.shadowRoot && focused(root.activeElement.shadowRoot)) ?? root.activeElement;
// Without the marks that only steer the direction or the breaking of text.
const tidy = text => text.replace(/[\u200b\u200e\u200f\u2066-\u2069\ufeff]/g, '').replace(/\s+/g, ' ').trim();

// A web component may be no more than the button in its shadow root.
const buttonIn = host => {
  const controls = host.shadowRoot ? allIn(host, `${FIELD}, ${BUTTON}`) : [];
  return controls.length === 1 && controls[0].matches(BUTTON) && controls[0].querySelector('slot:not([name])') ? controls[0] : null;
};
// The control that an element is, labels or is a part of.
const ownerOf = element => {
  const owner = element.isContentEditable ? element : buttonIn(element) ?? closest(element, `${FIELD}, ${BUTTON}, label`);
  return owner?.localName === 'label' ? owner.control : owner;
};
// A design system puts a test id on the wrapper, and keeps a hidden twin of its control for forms.
const onlyFieldIn = element => {
  const fields = allIn(element, FIELD).filter(field => field.ariaHidden !== 'true');
  const innermost = fields.filter(field => !fields.some(other => other !== field && field.contains(other)));
  return innermost.length === 1 ? innermost[0] : null;
};
const isWrapper = element => /^(div|span|label|p|li|td|.*-.*)$/.test(element.localName) && /^(|group|none|presentation)$/.test(element.role ?? '');
const controlOf = element => {
  const owner = ownerOf(element);
  return (owner?.matches(':not(input)[role=combobox]') && onlyFieldIn(owner)) || owner || (isWrapper(element) && onlyFieldIn(element)) || element;
};
// The parts of a date, or the boxes of a code.
const segmentsOf = element => {
  const segments = allIn(element, '[role=spinbutton], input:not([aria-hidden=true])').filter(isShown);
  // One box may take the whole code, for autofill.
  const small = segments.filter(segment => segment.matches('[role=spinbutton], [maxlength="1"]')).length;
  return small > 1 && small >= segments.length - 1 ? segments : [];
};

const isTyped = field => field.isContentEditable
  || (field.matches('textarea, input') && /^(textarea|text|search|email|url|tel|password|number)$/.test(field.type));
const isReadOnly = control => control.readOnly === true || control.ariaReadOnly === 'true' || control.matches('[role=textbox][contenteditable=false]');
const isDisabled = control => control.matches(':disabled') || closest(control, '[aria-disabled]')?.ariaDisabled === 'true'
  || (control.matches('a.disabled') && getComputedStyle(control).pointerEvents === 'none');
// One of checked, unchecked and mixed, or empty for what is none of them.
const checkOf = control => {
  const native = control.matches('input:is([type=checkbox], [type=radio])') ? (control.indeterminate || control.dataset.indeterminate === 'true' ? 'mixed' : control.checked)
    : control.matches('option') ? control.selected : null;
  return { true: 'checked', false: 'unchecked', mixed: 'mixed' }[native ?? control.ariaChecked ?? control.ariaPressed ?? control.ariaSelected
    ?? (control.matches(roles('checkbox switch radio tab option')) ? false : null)] ?? '';
};
