// The text of a dev server's error overlay, or true if the page shows nothing, or else false.
() => {
  const inside = (host, selector) => [...document.querySelectorAll(host)]
    .flatMap(each => [...(each.shadowRoot ?? each.contentDocument)?.querySelectorAll(selector) ?? []]);
  const overlay = [
    inside('vite-error-overlay', '.message, .file, #header h1, #message-content'),
    inside('nextjs-portal', '[data-nextjs-dialog-header], [data-nextjs-terminal], [data-nextjs-codeframe]'),
    inside('#webpack-dev-server-client-overlay', 'body'),
    [...document.querySelectorAll('.dev-overlay-error-info')],
  ].map(parts => parts.filter(part => part.checkVisibility())).find(parts => parts.length);
  if (overlay) return overlay.map(part => part.innerText).join('\n');

  const TOOLS = 'nextjs-portal, next-route-announcer, astro-dev-toolbar, [id^=nuxt-devtools], #svelte-announcer, [id^=vue-tracer], [id^=__vue-devtools]';
  const DRAWN = 'img, svg, canvas, video, audio, iframe, embed, object, input, select, textarea, button, progress, meter, hr, frame';
  const paints = element => {
    const { width, height } = element.getBoundingClientRect();
    const style = getComputedStyle(element);
    return width > 1 && height > 1 && (element.matches(DRAWN) || style.backgroundImage.includes('url(')
      || ['::before', '::after'].some(part => /\w/.test(getComputedStyle(element, part).content.replace(/^(none|normal)$/, '')))
      // A box that fills the window is only a backdrop.
      || (height < innerHeight * 0.9 && element !== document.body && (style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none')));
  };
  const shows = element => {
    const style = getComputedStyle(element);
    if (style.display === 'none' || element.matches(`noscript, ${TOOLS}`)) return false;
    const children = [...element.childNodes, ...element.shadowRoot?.childNodes ?? []];
    return (style.visibility === 'visible' && (children.some(node => node instanceof Text && node.data.trim()) || paints(element)))
      || children.some(node => node instanceof Element && shows(node))
      // A closed shadow root cannot be looked into.
      || (!children.length && customElements.get(element.localName) && element.getBoundingClientRect().height > 1);
  };
  return document.contentType === 'text/html' && !(document.body && shows(document.body));
}
