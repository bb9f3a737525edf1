// Of a page's fields and controls: those that a person would sign in with, and what they say of being signed in.
(all, words) => {
  const [IN, OUT, UP] = words.map(each => new RegExp(each, 'iu'));
  const USER = /user|login|e-?mail|account|identifier|phone|benutzer|usu[aá]rio|utilisateur|identifiant/i;
  const UNRELATED = /search|^q$|query|such|recherche|busca|newsletter|subscribe|captcha/i;
  const ASIDE = /show|hide|reveal|toggle|forgot|reset|cancel|close|back|clear|help/i;

  const parent = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const ancestors = node => (node ? [node, ...ancestors(parent(node))] : []);
  const attributes = (element, ...names) => names.map(name => element?.getAttribute(name) ?? '').join(' ').replace(/([a-z])([A-Z])/g, '$1 $2');
  const caption = control => [control.localName === 'input' ? control.value : control.textContent.trim() || control.getRootNode().host?.textContent,
    attributes(control, 'aria-label', 'title')].join(' ').trim().slice(0, 80);
  const target = control => `${attributes(control, 'href').split('?')[0]} ${control.type === 'submit' ? attributes(control.form, 'action').split('?')[0] : ''}`;
  const says = (control, pattern) => pattern.test(`${caption(control)} ${target(control)}`);
  // A decoy for robots or for autofill is transparent, tiny or off the page.
  const shown = element => {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    return box.width > 3 && box.height > 3 && box.right + scrollX > 0 && box.bottom + scrollY > 0
      && !ancestors(element).some(each => each !== document.body && each !== document.documentElement && each.offsetHeight < 2
        && getComputedStyle(each).overflow === 'hidden' && getComputedStyle(each).display !== 'contents');
  };
  const best = (candidates, score) => candidates.reduce((chosen, each) => (!chosen || score(each) > score(chosen) ? each : chosen), null);

  const controls = all.filter(each => each.localName !== 'input' || /^(submit|button|image)$/.test(each.type));
  const fields = all.filter(each => each.localName === 'input' && /^(text|email|tel|number|password)$/.test(each.type) && shown(each));
  const buttons = controls.filter(each => !each.matches('a[href]:not([href^="#"], [href^="javascript:"], [role=button])'));
  const passwords = fields.filter(each => each.type === 'password');
  const hints = field => `${attributes(field, 'name', 'id', 'autocomplete', 'placeholder', 'aria-label')} ${field.labels[0]?.textContent ?? ''}`;
  const names = fields.filter(each => each.type !== 'password' && !each.disabled && !(each.readOnly && each.value)
    && !UNRELATED.test(each.name) && !UNRELATED.test(hints(each)) && !each.closest('search, [role=search]'));

  const groups = new Map();
  // A field's form or, with none, the nearest box that has a button and another field, or else a button.
  const group = field => {
    const boxes = ancestors(field);
    const within = (box, list) => list.filter(each => (each.form ? each.form === box || box.contains(each) : ancestors(each).includes(box)));
    const hasButton = box => within(box, buttons).some(each => shown(each) && !ASIDE.test(caption(each)) && caption(each));
    const box = field.form ?? boxes.find(each => each.localName === 'form')
      ?? boxes.find(each => within(each, fields).length > 1 && hasButton(each)) ?? boxes.find(hasButton) ?? document.body;
    if (!groups.has(box)) {
      const submit = best(within(box, buttons).filter(each => shown(each) && !ASIDE.test(caption(each))), each =>
        4 * IN.test(caption(each)) - 4 * UP.test(caption(each)) + 2 * (each.type === 'submit' && Boolean(each.form))
        + each.matches('[type=submit]') + Boolean(caption(each)) - each.matches('[role=tab]') * 4 - caption(each).length / 100);
      const said = `${attributes(box, 'id', 'name', 'class', 'aria-label')} ${attributes(box, 'action').split('?')[0]}`;
      const label = submit ? caption(submit) : '';
      groups.set(box, {
        submit,
        names: within(box, names),
        signsIn: IN.test(label) || (IN.test(said) && !UP.test(label)),
        signsUp: within(box, passwords).length > 1 || (!IN.test(label) && (UP.test(label) || (UP.test(said) && !IN.test(said)))),
        unrelated: UNRELATED.test(`${said} ${label}`),
      });
    }
    return groups.get(box);
  };

  const password = best(passwords.filter(each => !group(each).signsUp || (group(each).signsIn && each.autocomplete !== 'new-password')), each =>
    4 * group(each).signsIn + 2 * each.autocomplete.includes('current-password') - 2 * each.autocomplete.includes('new-password')
    - 2 * group(each).signsUp - group(each).names.length / 4);
  const likeness = field => 4 * field.autocomplete.includes('username') + 2 * (field.type === 'email' || USER.test(hints(field)))
    - 4 * (field.tabIndex < 0 || field.matches('[aria-hidden=true]'));
  const username = password
    ? best(group(password).names.toReversed(), each => likeness(each) + 3 * (all.indexOf(each) < all.indexOf(password)))
    : best(names.filter(each => !group(each).signsUp && !group(each).unrelated), each => 4 * group(each).signsIn + likeness(each));
  const submit = (password ?? username) && group(password ?? username).submit;
  const entrances = controls.filter(each => says(each, IN) && !says(each, OUT) && shown(each));
  const exits = controls.filter(each => says(each, OUT));
  const certain = password || (username && (likeness(username) > 0 || (username.form && group(username).signsIn)));
  const opener = !certain && best(entrances, each => IN.test(caption(each)) - caption(each).length / 100);

  // It stays narrow, so that a page which changes meanwhile gets nothing typed into another kind of field.
  const selector = element => {
    if (!element) return '';
    const kind = element.localName === 'input'
      ? `input${['type', 'name'].filter(name => /^[\w.[\]-]+$/.test(element.getAttribute(name) ?? '')).map(name => `[${name}="${element.getAttribute(name)}"]`).join('')}`
      : ['button', 'a', '[onclick]'].find(each => element.matches(each)) ?? `[role=${element.role}]`;
    // Playwright puts matches across shadow roots in the order of the page only for a list of selectors.
    return `${kind}, ${kind} >> nth=${all.filter(each => each.matches(kind)).indexOf(element)}`;
  };
  const form = (password ?? username)?.form;
  return JSON.stringify({
    username: selector(username),
    password: selector(password),
    opener: selector(opener),
    // Enter presses a form's first submit button, even under a banner that would take the click.
    submit: submit && form && submit === all.find(each => each.form === form && /^(submit|image)$/.test(each.type)) ? '' : selector(submit),
    disabled: Boolean(submit?.matches(':disabled, [aria-disabled=true]')),
    hasPassword: passwords.length > 0,
    hasLoginForm: Boolean(password && group(password).signsIn),
    asksForCode: fields.some(each => /one-time-code|\b(t?otp|2fa|mfa)/i.test(attributes(each, 'autocomplete', 'name', 'id').replaceAll('_', ' '))),
    showsSignIn: entrances.length > 0,
    showsSignOut: exits.some(shown),
    hasSignOut: exits.length > 0,
  });
}
