// Nothing can be covered in a video afterwards. So what the policy covers is hidden while the page is filmed, and the
// text of every frame is reported, by which the runner withholds a video that showed a secret.
(covered, shownText) => {
  const nextFrame = requestAnimationFrame.bind(self);
  const sheet = new CSSStyleSheet();
  const roots = new Set([document]);
  const told = new Set();
  let valid = true;
  try {
    covered.forEach(selector => sheet.insertRule(`${selector} { filter: contrast(0) !important; background: #444c56 !important }`));
  } catch {
    valid = false;
  }
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(original, host, given) {
      const root = Reflect.apply(original, host, given);
      roots.add(root);
      return root;
    },
  });
  nextFrame(function look() {
    nextFrame(look);
    const texts = shownText().split('\n');
    for (const root of roots) {
      if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
      root.querySelectorAll('*').forEach(element => element.shadowRoot && roots.add(element.shadowRoot));
      root.querySelectorAll('input:not([type=password], [type=hidden]), textarea, select')
        .forEach(field => texts.push(`${field.value} ${field.placeholder ?? ''}`));
    }
    const fresh = texts.filter(text => !told.has(text) && told.add(text));
    if (fresh.length) self.__posternShown(fresh.join('\n'), valid);
  });
}
