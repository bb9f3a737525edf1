// The selector engine behind every step. It runs in Playwright's own world, where the page cannot get in its way.
// A selector's body is JSON, whose key "do" names one of the operations below. Each is given the element so far.
({ words, colours, visibility, names, reading, read }) => {
  const [scrolledTo, offsets] = [new WeakMap(), new WeakMap()];
  let matcher, paint;
  const memo = (compute, cache = new Map()) => key => (cache.has(key) ? cache.get(key) : cache.set(key, compute(key)).get(key));
  // One selector calls this once for each element, with nothing of the page's in between.
  let known;
  const once = (key, compute) => {
    if (!known) {
      known = new Map();
      Promise.resolve().then(() => {
        known.get('view')?.close();
        known = null;
      });
    }
    return known.has(key) ? known.get(key) : known.set(key, compute()).get(key);
  };
  const view = () => once('view', () => visibility(paint ??= colours(memo), memo));
  const page = () => once('page', () => reading(read, view()));
  const wantedBy = ({ text, exact, partial }) => once(`wanted ${[exact, partial, text]}`, () => (matcher ??= words())(text, { keepsCase: exact, partial }));
  const showing = query => once(query, () => page().find(wantedBy(query), query.exact || query.whole, query.uncut));
  const namesOf = (element, query) => once('names', () => names(view()))[query.by](element, query.role);
  const isCalled = (element, query) => {
    const [{ shown, full }, wanted] = [namesOf(element, query), wantedBy(query)];
    // A name that is all transparent stands only for an icon.
    const inFull = query.by !== 'name' || shown[0].trim() || element.querySelector('svg, img, i') ? full : [];
    return [...shown, ...inFull].some(name => name && wanted.equals(name))
      || (!query.exact && !query.whole && shown.some(name => wanted.occurrences(name).some(({ begins, ends }) => begins && ends)));
  };
  const only = (element, holds) => (holds ? [element] : []);
  // An engine can return only elements, so an answer in words is the text of one that is in no page.
  const answer = value => (value ? [Object.assign(document.createElement('p'), { textContent: JSON.stringify(value) })] : []);
  const seenOf = selector => view().elements().filter(element => element.matches(selector) && view().isSeen(element));
  const TOOLS = 'noscript, nextjs-portal, next-route-announcer, astro-dev-toolbar, [id^=nuxt-devtools], #svelte-announcer, [id^=vue-tracer], [id^=__vue-devtools]';
  const ALERT = '[role=alert], [aria-live=assertive]';

  const operations = {
    seen: element => only(element, view().isSeen(element)),
    // An ornament, or the native twin of a control that the page draws.
    exposed: element => only(element, !element.matches('[aria-hidden=true]:is(svg, img:not([alt]), select)')),
    reachable: element => only(element, !view().isBehindModal(element)),
    alerting: element => only(element, view().ancestryOf(element).some(each => each.matches(ALERT))),
    called: (element, query) => only(element, isCalled(element, query)),
    shows: (element, query) => only(element, showing(query).around.has(element)),
    findCalled: (_, query) => view().elements().filter(element => isCalled(element, query)),
    findText: (_, query) => [...showing(query).smallest],
    // By the markup alone, for what may be hidden.
    holds: (element, query) => only(element, wantedBy(query).occurrences(element.textContent).some(({ begins, ends }) => begins && ends)),
    findInMarkup: (_, query) => view().elements().filter(element => !element.matches('script, style, title, noscript') && [...element.childNodes]
      .some(node => node.nodeType === Node.TEXT_NODE && wantedBy(query).occurrences(node.data).some(({ begins, ends }) => begins && ends))),

    // A box that fills the window is only a backdrop, and one that a script made may have a root that cannot be looked into.
    notBlank: () => only(document.documentElement, document.contentType !== 'text/html' || (document.body && view().shows(document.body, (element, content) => {
      const [style, { height }] = [view().styleOf(element), element.getBoundingClientRect()];
      return element.matches(view().SHOWS_ITSELF) || style.backgroundImage.includes('url(') || (!content.length && !element.shadowRoot && element.localName.includes('-') && element.matches(':defined'))
        || ['::before', '::after'].some(part => /\w/.test(getComputedStyle(element, part).content.replace(/^(none|normal)$/, '')))
        || (height < innerHeight * 0.9 && element !== document.body && (view().alphaOf(style.backgroundColor) > 0 || style.backgroundImage !== 'none'));
    }, TOOLS))),
    // What tells a person to wait.
    busy: () => [
      ...seenOf('[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:indeterminate'),
      ...document.getAnimations().filter(({ effect, playState }) => playState === 'running' && effect.getComputedTiming().endTime === Infinity
        && effect.getComputedTiming().duration <= 3000 && effect.getKeyframes().some(frame => /rotate/.test(frame.transform) || frame.rotate)
        && view().isSeen(effect.target)).map(({ effect }) => effect.target),
      ...view().elements().filter(element => !element.firstElementChild && element.textContent.length < 60
        && /^\s*(loading|please wait\W*|\w+ing\b.*(…|\.\.\.))\s*$/i.test(element.textContent) && view().isSeen(element)
        // The bare word may also be the name of a value.
        && !(/g\s*$/i.test(element.textContent) && element.closest('th, dt, label, option, td:first-child:not(:only-child)'))),
    ],

    // A page may fade its parts in as they come into the window. Each is tried once.
    scrollTo(element, { round }) {
      const moves = !known.has('moved') && scrolledTo.get(element) !== round && !view().isSeen(element) && view().scrollInto(element);
      if (moves) known.set('moved', scrolledTo.set(element, round));
      return only(element, moves);
    },
    signature: () => answer({ text: view().roots().reduce((sum, root) => [...(root.body ?? root).textContent].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, sum), 0) }),
    // What scrolling would close.
    popups: () => seenOf('[role=menu], [role=tooltip], [aria-expanded=true]:is([aria-haspopup], [role=combobox]), :popover-open'),
    // A long list may make its rows only as they are needed. With no screens to go, each box goes back to where it was.
    scrollOn: (_, { screens, windowToo }) => [...new Set(view().scrollers())].filter(scroller => windowToo || scroller !== document.scrollingElement).filter(scroller => {
      const before = scroller.scrollTop;
      scroller.scrollTo({ top: screens ? before + screens * scroller.clientHeight * 0.9 : offsets.get(scroller) ?? before, behavior: 'instant' });
      if (!screens) offsets.delete(scroller);
      else if (scroller.scrollTop !== before && !offsets.has(scroller)) offsets.set(scroller, before);
      return scroller.scrollTop !== before;
    }),
    // The content of a box that is being scrolled, and not what floats over it meanwhile, such as a link back to the top.
    scrolled: element => only(element, offsets.has(view().ancestryOf(element)
      .find(each => (each !== element && offsets.has(each)) || /fixed|sticky/.test(view().styleOf(each).position)))),

    inside(element, query) {
      const within = element.nodeType === Node.ELEMENT_NODE ? element : null;
      if (!query.by) return answer(page().inside(wantedBy(query), within));
      return answer((within ? [within] : view().elements()).values().flatMap(each => namesOf(each, query).shown.map(text => ({ each, text })))
        .flatMap(({ each, text }) => wantedBy(query).occurrences(text).filter(() => view().isSeen(each)).map(found => ({ ...found, text }))).next().value);
    },
    quote: element => answer({ text: element.nodeType === Node.ELEMENT_NODE ? page().quote([element], true)
      : page().quote([...seenOf(':modal, [role=dialog], [role=alertdialog]'), ...seenOf(ALERT), ...seenOf('main, [role=main]')]) }),
  };
  const queryAll = (root, body) => {
    const query = once(body, () => JSON.parse(body));
    return document.documentElement ? operations[query.do](root, query) : [];
  };
  return { queryAll, query: (root, body) => queryAll(root, body)[0] };
}
