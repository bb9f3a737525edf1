// The text that a frame shows, with that of its shadow roots.
() => {
  const shadows = root => [...root.querySelectorAll('*')].flatMap(host => host.shadowRoot
    ? [...host.shadowRoot.childNodes].map(node => node.textContent).concat(shadows(host.shadowRoot)) : []);
  return [document.documentElement?.innerText ?? document.documentElement?.textContent ?? '', ...shadows(document)].join('\n');
}
