// What an element is called: its accessible name, and its labels. Each comes as what is shown of it, and in full.
view => {
  const FROM_CONTENT = /^(button|cell|checkbox|columnheader|gridcell|heading|link|menuitem.*|option|radio|row|rowheader|switch|tab|tooltip|treeitem)$/;
  const generated = (element, name) => {
    const { content, display } = getComputedStyle(element, name);
    const text = [...content.replace(/url\(".*?"\)/g, '').split('" / ').at(-1).matchAll(/"((?:\\.|[^"\\])*)"/g)].map(found => found[1]).join('');
    return display === 'none' ? '' : display === 'inline' ? text : ` ${text} `;
  };
  const reader = (subject, inFull) => {
    const isHidden = element => element.ariaHidden === 'true' || view.styleOf(element).display === 'none' || view.styleOf(element).visibility !== 'visible'
      || (!inFull && view.styleOf(element).opacity === '0');
    const contentOf = (element, hiddenToo) => generated(element, '::before') + view.childrenOf(element).map(node => {
      if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE ? node.data : '';
      if (node === subject || node.matches('script, style, template') || (!hiddenToo && isHidden(node))) return '';
      const text = node.matches('select') ? [...node.selectedOptions].map(option => option.label).join(' ')
        : node.matches('textarea, input:not([type=checkbox], [type=radio], [type=password], [type=image])') ? node.value
          : given(node).trim() || contentOf(node, hiddenToo) || node.title || '';
      return /^(inline|contents)$/.test(view.styleOf(node).display) && !node.matches('br, img, svg') ? text : ` ${text} `;
    }).join('') + generated(element, '::after');
    const referred = element => element.ariaLabel?.trim() || contentOf(element, !element.checkVisibility());
    const given = element => element.ariaLabel?.trim() || (element.matches('img, area, input[type=image]') && element.alt)
      || (element instanceof SVGElement && element.querySelector(':scope > title')?.textContent) || '';
    const labelledBy = (subject.ariaLabelledByElements ?? []).map(each => referred(each) || (each.value ?? ''));
    return { contentOf, given, labelledBy, labels: [...subject.labels ?? []].map(referred) };
  };
  const nameOf = (element, role, inFull) => {
    const { contentOf, given, labelledBy, labels } = reader(element, inFull);
    const caption = element.matches('fieldset, figure, table') && element.querySelector(':scope > :is(legend, figcaption, caption)');
    return [
      () => labelledBy.join(' '), () => given(element), () => labels.join(' '), () => caption && contentOf(caption),
      () => element.matches('input:is([type=button], [type=submit], [type=reset])') && (element.value || { submit: 'Submit', reset: 'Reset' }[element.type]),
      () => element.matches('input[type=file]') && 'Choose File', () => element.matches('option, optgroup') && element.label,
      () => (FROM_CONTENT.test(role) || element.matches('summary')) && contentOf(element), () => element.getAttribute('title'), () => element.getAttribute('placeholder'),
    ].values().map(source => source() || '').find(name => name.trim()) ?? '';
  };
  return {
    name: (element, role) => ({ shown: [nameOf(element, role, false)], full: [nameOf(element, role, true)] }),
    label(element) {
      if (!element.labels?.length && !element.matches('[aria-label], [aria-labelledby]')) return { shown: [], full: [] };
      const { labelledBy, labels } = reader(element, true);
      return {
        shown: [labelledBy.join(' '), element.ariaLabel ?? '', ...labels],
        full: [...labelledBy, ...[...element.labels ?? [], ...element.ariaLabelledByElements ?? []].map(label => label.innerText ?? '')],
      };
    },
    placeholder: element => ({ shown: [element.getAttribute('placeholder') ?? element.ariaPlaceholder ?? ''], full: [] }),
  };
}
