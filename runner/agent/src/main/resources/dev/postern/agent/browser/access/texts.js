// The texts that a covered element holds: whole, and in each piece that a snapshot or a log could quote alone.
element => {
  const texts = [];
  // The word Total in a table's head is no secret, and stands in many other places.
  const isLabel = node => !/\d/.test(node.data) && (/:\s*$/.test(node.data)
    || (node.parentNode !== element && node.parentNode.matches?.('th, dt, label, legend, caption, button')));
  const walk = node => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (!isLabel(node) && (node.data.trim().length > 3 || /\d/.test(node.data))) texts.push(node.data);
      return node.data;
    }
    if (node.matches?.('script, style')) return '';
    if (node.matches?.('input:not([type=checkbox], [type=radio], [type=submit], [type=button]), textarea')) texts.push(node.value);
    texts.push(...['alt', 'title', 'aria-label', 'aria-valuetext', 'aria-valuenow'].map(name => node.getAttribute?.(name) ?? ''));
    const shadow = self[Symbol.for('postern')]?.shadowOf(node) ?? node.shadowRoot;
    return [...shadow?.childNodes ?? [], ...node.childNodes, ...node.assignedNodes?.() ?? []].map(walk).join('');
  };
  const whole = walk(element);
  // Longer text is covered by its pieces, and would count against the limit anew with each change.
  return [...texts, whole.length < 200 ? whole : ''].filter(text => /[\p{L}\p{N}]/u.test(text));
}
