// The text of a dev server's error overlay, if the page shows one.
() => {
  const inside = (host, selector) => [...document.querySelectorAll(host)]
    .flatMap(each => [...(each.shadowRoot ?? each.contentDocument)?.querySelectorAll(selector) ?? []]);
  const overlay = [
    inside('vite-error-overlay', '.message, .file, #header h1, #message-content'),
    inside('nextjs-portal', '[data-nextjs-dialog-header], [data-nextjs-terminal], [data-nextjs-codeframe]'),
    inside('#webpack-dev-server-client-overlay', 'body'),
    [...document.querySelectorAll('.dev-overlay-error-info')],
  ].map(parts => parts.filter(part => part.checkVisibility())).find(parts => parts.length);
  return overlay?.map(part => part.innerText).join('\n');
}
