// Readies a page for comparison, and lists what it draws. Only what paints is listed, so a new wrapper changes nothing.
async ({ tools, maxBoxes, maxHeight }) => {
  const hiding = new CSSStyleSheet();
  hiding.replaceSync(`${tools} { display: none !important }`);
  document.adoptedStyleSheets.push(hiding);

  // Whether a lazy picture has come would otherwise depend on timing.
  const pictures = [...document.images].filter(image => !image.complete && image.getBoundingClientRect().top + scrollY < maxHeight);
  await Promise.race([
    Promise.allSettled([document.fonts.ready, ...pictures.map(image => (image.loading = 'eager', image.decode()))]),
    new Promise(resolve => AbortSignal.timeout(3000).onabort = resolve)]);

  const WHOLE = new Set(['img', 'svg', 'canvas', 'video', 'audio', 'iframe', 'object', 'embed', 'input', 'select', 'textarea', 'progress', 'meter']);
  const OF_TEXT = ['color', 'fontFamily', 'fontSize', 'fontWeight', 'fontStyle', 'letterSpacing', 'textDecoration', 'textTransform', 'textShadow'];
  const OF_BOX = ['backgroundColor', 'backgroundImage', 'borderWidth', 'borderStyle', 'borderColor', 'borderRadius', 'boxShadow', 'opacity', 'filter'];
  const hash = text => [...text].reduce((sum, letter) => Math.imul(sum, 31) + letter.codePointAt(0) | 0, 0);
  const digest = (style, names) => hash(names.map(name => style[name]).join().replace(/url\(".*?"\)/g, ''));
  const paints = (element, style) => style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none' || style.borderWidth !== '0px'
    || style.boxShadow !== 'none' || (style.display === 'list-item' && style.listStyleType !== 'none')
    || ['::before', '::after'].some(part => getComputedStyle(element, part).content !== 'none');

  function list() {
    const boxes = [];
    const add = (tag, text, style, { x, y, right, bottom, width, height }, container) => {
      const [left, top] = [Math.floor(x + scrollX), Math.floor(y + scrollY)];
      // A text is never cut, since a part of a secret could not be masked.
      if (width && height && top < maxHeight) boxes.push({ tag, text: text.length > 5000 ? `(${hash(text)})` : text, style, container,
        x: left, y: top, width: Math.ceil(right + scrollX) - left, height: Math.ceil(bottom + scrollY) - top });
    };
    const range = document.createRange();
    function walk(element) {
      const style = getComputedStyle(element);
      if (style.display === 'none' || style.opacity === '0') return;
      const [tag, shown] = [element.localName, style.visibility === 'visible'];
      if (WHOLE.has(tag)) {
        const text = tag === 'svg' ? element.textContent : element.type === 'password' ? '' : String(element.value ?? '');
        return shown && add(tag, text, digest(style, [...OF_TEXT, ...OF_BOX]), element.getBoundingClientRect(), false);
      }
      if (shown && paints(element, style)) add(tag, '', digest(style, OF_BOX), element.getBoundingClientRect(), true);
      const assigned = element.assignedNodes?.();
      let run = [];
      // A framework splits one text into several, around its values.
      const endRun = () => {
        const text = run.map(node => node.data).join('').replace(/\s+/g, ' ').trim();
        if (text && shown) {
          range.setStartBefore(run[0]);
          range.setEndAfter(run.at(-1));
          add('', text, digest(style, OF_TEXT), range.getBoundingClientRect(), false);
        }
        run = [];
      };
      for (const child of assigned?.length ? assigned : (element.shadowRoot ?? element).childNodes) {
        if (boxes.length >= maxBoxes) return;
        if (child.nodeType === Node.TEXT_NODE) run.push(child);
        if (child.nodeType === Node.ELEMENT_NODE) endRun(), walk(child);
      }
      endRun();
    }
    walk(document.documentElement);
    return JSON.stringify(boxes);
  }
  return { list, end: () => { document.adoptedStyleSheets = document.adoptedStyleSheets.filter(sheet => sheet !== hiding); } };
}
