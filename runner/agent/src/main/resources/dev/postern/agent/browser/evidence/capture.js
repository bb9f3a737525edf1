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

  // A screenshot stops only the animations of CSS.
  const stopped = [];
  const stopWithin = root => root.querySelectorAll('*').forEach(element => {
    if (element.shadowRoot) stopWithin(element.shadowRoot);
    if (element instanceof SVGAnimationElement && element.ownerSVGElement) stopped.push(element.ownerSVGElement);
  });
  stopWithin(document);
  stopped.forEach(drawing => (drawing.pauseAnimations(), drawing.setCurrentTime(60)));

  const UNSTOPPABLE = 'video, marquee, marquee *, progress:indeterminate, img[src*=".gif" i]';
  const WHOLE = new Set(['img', 'svg', 'canvas', 'video', 'audio', 'iframe', 'object', 'embed', 'input', 'select', 'textarea', 'progress', 'meter']);
  const OF_TEXT = ['color', 'fontFamily', 'fontSize', 'fontWeight', 'fontStyle', 'letterSpacing', 'textDecoration', 'textTransform', 'textShadow'];
  const OF_BOX = ['backgroundColor', 'backgroundImage', 'borderWidth', 'borderStyle', 'borderColor', 'borderRadius', 'boxShadow', 'opacity', 'filter'];
  const hash = text => [...text].reduce((sum, letter) => Math.imul(sum, 31) + letter.codePointAt(0) | 0, 0);
  const digest = (style, names) => hash(names.map(name => style[name]).join().replace(/url\(".*?"\)/g, ''));
  const digestOfDrawing = svg => hash([...svg.querySelectorAll('*')].slice(0, 200).map(shape =>
    digest(getComputedStyle(shape), ['fill', 'stroke', 'strokeWidth', 'opacity', 'd', 'r', 'width', 'height']) + shape.getAttribute('points')).join());
  const paints = (element, style) => style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none' || style.borderWidth !== '0px'
    || style.boxShadow !== 'none' || (style.display === 'list-item' && style.listStyleType !== 'none')
    || ['::before', '::after'].some(part => getComputedStyle(element, part).content !== 'none');

  function list() {
    const boxes = [];
    const add = (tag, text, style, { x, y, right, bottom, width, height }, container, animated = false) => {
      const [left, top] = [Math.floor(x + scrollX), Math.floor(y + scrollY)];
      // A text is never cut, since a part of a secret could not be masked.
      if (width && height && top < maxHeight) boxes.push({ tag, text: text.length > 5000 ? `(${hash(text)})` : text, style, container, animated,
        fraction: hash([x, y, right, bottom].map(edge => Math.round(edge % 1 * 64)).join()),
        x: left, y: top, width: Math.ceil(right + scrollX) - left, height: Math.ceil(bottom + scrollY) - top });
    };
    const range = document.createRange();
    function walk(element) {
      const style = getComputedStyle(element);
      if (style.display === 'none' || style.opacity === '0') return;
      const [tag, shown] = [element.localName, style.visibility === 'visible'];
      if (WHOLE.has(tag)) {
        const text = tag === 'svg' ? element.textContent : element.type === 'password' ? '' : String(element.value ?? '');
        return shown && add(tag, text, digest(style, [...OF_TEXT, ...OF_BOX]) ^ (tag === 'svg' ? digestOfDrawing(element) : 0)
          ^ (element.matches(UNSTOPPABLE) ? hash(`${element.offsetWidth}x${element.offsetHeight}`) : 0),
          element.getBoundingClientRect(), false, element.matches(UNSTOPPABLE));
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
          add('', text, digest(style, OF_TEXT), range.getBoundingClientRect(), false, element.matches(UNSTOPPABLE));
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
