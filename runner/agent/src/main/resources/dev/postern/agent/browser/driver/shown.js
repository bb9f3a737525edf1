// Reads the text that a frame draws, in order, through shadow roots and with its fields. Each piece has its place in
// the text. U+0001 stands between pieces that touch, a tab between neighbours in a row, and a line break elsewhere.
// What the selectors cover is left out, and listed.
selectors => {
  const shadowOf = host => self[Symbol.for('postern')]?.shadowOf(host) ?? host.shadowRoot;
  const reading = { text: '', styled: '', pieces: [], covered: [], frames: [], fields: [], roots: [document] };
  const valid = selectors.filter(selector => CSS.supports(`selector(:is(${selector}))`)).join(', ');
  const STYLED = {
    uppercase: text => text.toUpperCase(),
    lowercase: text => text.toLowerCase(),
    capitalize: text => text.replace(/(?<!\p{L})\p{L}/gu, letter => letter.toUpperCase()),
  };
  let gap = '';
  const part = kind => (gap = gap === '\n' ? gap : kind || gap);
  const add = (node, parent, data, style, loose = false) => {
    const text = style.whiteSpaceCollapse === 'collapse' ? data.replace(/[\t\n\r]/g, ' ') : data;
    if (!text || style.visibility !== 'visible' || (gap && !text.trim())) return;
    const styled = STYLED[style.textTransform]?.(text) ?? text;
    const start = reading.text.length + 1;
    reading.text += (gap || '\x01') + text;
    reading.styled += (gap || '\x01') + (styled.length === text.length ? styled : text);
    reading.pieces.push({ node, parent, data, loose, start, end: start + text.length });
    gap = '';
  };
  const generated = (element, place, name) => {
    const style = getComputedStyle(element, name);
    const strings = [...style.content.replace(/url\(".*?"\)/g, '').matchAll(/"((?:\\.|[^"\\])*)"/g)];
    if (strings.length) add(element, place, strings.map(found => found[1].replace(/\\(["\\])/g, '$1')).join(''), style, /absolute|fixed/.test(style.position));
  };
  const ownText = element => {
    if (element.matches('select')) return [...element.multiple || element.size > 1 ? element.options : element.selectedOptions].map(option => option.label).join('\n');
    if (element.matches('input:is([type=password], [type=checkbox], [type=radio], [type=range], [type=color])')) return '';
    if (element.matches('input, textarea')) return element.value || element.placeholder;
    if (element.matches('img')) return element.naturalWidth ? '' : element.alt;
    return element.matches('iframe, frame, embed, canvas, video, audio, noscript, script, style') ? '' : null;
  };
  // A place is an element as it is drawn, with the places around it.
  const walk = (node, parent) => {
    if (node.nodeType === Node.TEXT_NODE) return add(node, parent, node.data, parent.style);
    const style = node.nodeType === Node.ELEMENT_NODE && getComputedStyle(node);
    if (!style || style.display === 'none') return;
    const place = { element: node, style, parent };
    const own = ownText(node);
    const inRow = /^(table-cell|inline-)/.test(style.display) || style.cssFloat !== 'none'
      || (parent && /flex|grid/.test(parent.style.display) && parent.style.flexDirection.startsWith('row'));
    const edge = inRow ? '\t' : /^(inline|contents|ruby)/.test(style.display) && own === null && node.localName !== 'br' ? '' : '\n';
    part(edge);
    if (valid && node.matches(`:is(${valid})`)) {
      reading.covered.push(place);
      return part('\n');
    }
    if (node.matches('iframe, frame, embed, object')) reading.frames.push(place);
    if (node.matches('input, textarea, select')) reading.fields.push(node);
    if (own === null) {
      const shadow = shadowOf(node);
      if (shadow) reading.roots.push(shadow);
      const assigned = node.assignedNodes?.() ?? [];
      const children = node.matches('details:not([open])') ? node.querySelectorAll(':scope > summary') : assigned.length ? assigned : (shadow ?? node).childNodes;
      generated(node, place, '::before');
      for (const child of children) walk(child, place);
      generated(node, place, '::after');
    } else {
      add(node, place, own, style);
    }
    part(edge);
  };
  if (document.documentElement) walk(document.documentElement, null);
  return reading;
}
