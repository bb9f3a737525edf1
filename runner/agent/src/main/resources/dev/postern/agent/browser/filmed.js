// Nothing can be covered in a video afterwards. So what the policy covers is hidden while the page is filmed, and the
// text of every frame is reported, by which the runner withholds a video that showed what masking would hide.
(covered, read) => {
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
    for (const root of roots) {
      if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
      root.querySelectorAll('*').forEach(element => element.shadowRoot && roots.add(element.shadowRoot));
    }
    const { text, styled } = read(covered);
    for (const spelling of new Set([text, styled])) {
      // Each new line with its neighbours, since what is looked for may span them.
      const lines = spelling.split('\n');
      const isNew = lines.map(line => !told.has(line) && told.add(line));
      const fresh = lines.filter((_, index) => isNew.slice(Math.max(0, index - 2), index + 3).some(Boolean));
      if (fresh.length) self.__posternShown(fresh.join('\n'), valid);
    }
  });
}
