// Reports the text of each element that the policy covers as soon as it is there, even if it is removed at once.
(selectors, textsOf, tellCovered, tellInvalid) => {
  const selector = selectors.join(', ');
  try {
    document.querySelector(selector);
  } catch {
    return tellInvalid();
  }
  // A frame that may run no script calls nothing back. Its text does not change, and is asked for.
  if (matchMedia('(scripting: none)').matches) return;
  const told = new Set();
  const tell = texts => {
    const fresh = texts.filter(text => !told.has(text) && told.add(text));
    if (fresh.length) tellCovered(fresh.join('\0'));
  };
  const around = node => node && (node.matches?.(selector) ? node : around(node.parentNode ?? node.host));
  const within = node => [around(node), ...node.querySelectorAll?.(selector) ?? []];
  const report = elements => tell([...new Set(elements)].filter(Boolean).flatMap(textsOf));
  const observer = new MutationObserver(changes => {
    report(changes.flatMap(({ type, target, addedNodes, removedNodes }) =>
      type === 'attributes' ? within(target) : [around(target), ...[...addedNodes, ...removedNodes].flatMap(within)]));
    // What a covered element held only between two changes.
    tell(changes.filter(({ target }) => around(target)).flatMap(({ oldValue, removedNodes }) => [oldValue ? new Text(oldValue) : [], ...removedNodes].flat())
      .flatMap(node => textsOf(Object.assign(document.createElement('p'), { textContent: node.nodeType === Node.COMMENT_NODE ? '' : node.textContent.slice(0, 200) }))));
  });
  const observe = root => observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true, characterDataOldValue: true });
  const after = (original, note) => new Proxy(original, {
    apply(_, owner, given) {
      const result = Reflect.apply(original, owner, given);
      note(owner, result);
      return result;
    },
  });

  observe(document);
  // A popup may be filled before this runs, and a frame that is removed gets no last turn to observe.
  report(within(document));
  addEventListener('pagehide', () => report(within(document)));
  // A frame that may run no script cannot report for itself.
  document.addEventListener('load', ({ target }) => target.contentDocument && report(within(target.contentDocument)), true);
  Element.prototype.attachShadow = after(Element.prototype.attachShadow, (_, root) => observe(root));
  // A field's value is no part of the document.
  addEventListener('input', event => report([around(event.composedPath()[0])]), true);
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
    const value = Object.getOwnPropertyDescriptor(prototype, 'value');
    Object.defineProperty(prototype, 'value', { ...value, set: after(value.set, field => report([around(field)])) });
  }
}
