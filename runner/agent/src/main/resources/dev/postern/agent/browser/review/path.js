// A CSS selector for an element: its place below the nearest ancestor that has a name of its own.
element => {
  const places = [];
  for (let node = element; node; node = node.parentElement ?? node.getRootNode().host) {
    const named = ['data-testid', 'id', 'name']
      .filter(key => node.getAttribute(key))
      .map(key => `[${key}="${CSS.escape(node.getAttribute(key))}"]`)
      .find(selector => document.querySelectorAll(selector).length === 1 && document.querySelector(selector) === node);
    if (named || node === document.body) return [named ?? 'body', ...places].join(' > ');
    const alike = [...node.parentNode.children].filter(each => each.localName === node.localName);
    places.unshift(CSS.escape(node.localName) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(node) + 1})` : ''));
  }
  return places.join(' > ');
}
