// Runs before every page's own scripts, and notes what could still change the page.
(() => {
  // A popup keeps its window for its second document.
  if (Symbol.for('postern') in self) return self[Symbol.for('postern')].observe(document);

  const LONGEST_TIMER = 5000;
  const now = performance.now.bind(performance);
  const [later, nextFrame] = [setTimeout.bind(self), requestAnimationFrame.bind(self)];
  const whenFree = scheduler.postTask.bind(scheduler);
  // A sandboxed frame that may run no script calls nothing back, and logs an error each time that it would have.
  const inert = matchMedia('(scripting: none)').matches;
  const timers = new Map();
  const intervals = new Set();
  const sockets = new Set();
  const shadows = new WeakMap();
  let changedAt = now();

  const observer = new MutationObserver(() => (changedAt = now()));
  const observe = root => inert || observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  const after = (owner, name, note) => {
    const noted = (result, given) => (note(result, given), result);
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, given) => noted(Reflect.apply(original, self, given), given),
      construct: (original, given, type) => noted(Reflect.construct(original, given, type), given),
    });
  };
  const forgetPastTimers = () => timers.forEach((due, id) => {
    if (due <= now()) {
      changedAt = Math.max(changedAt, due);
      timers.delete(id);
    }
  });

  observe(document);
  after(Element.prototype, 'attachShadow', root => {
    observe(root);
    shadows.set(root.host, root);
    // A dev server's toolbar is no part of the application: its buttons would match steps, and spoil a comparison.
    const tools = /^(astro-dev-toolbar|devframes?-.*|nuxt-devtools-.*)$/.test(root.host.localName) ? ':host'
      : root.host.localName === 'nextjs-portal' && '#devtools-indicator, [data-nextjs-toast]';
    if (tools) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(`${tools} { display: none !important }`);
      root.adoptedStyleSheets.push(sheet);
    }
  });
  after(self, 'requestAnimationFrame', () => (changedAt = now()));
  after(self, 'setTimeout', (id, [, delay]) => {
    if (id % 1000 === 0) forgetPastTimers();
    if (!(delay > LONGEST_TIMER)) timers.set(id, now() + (Number(delay) || 0));
  });
  after(self, 'setInterval', (id, [, delay]) => delay > LONGEST_TIMER || intervals.add(id));
  for (const name of ['clearTimeout', 'clearInterval']) {
    after(self, name, (_, [id]) => timers.delete(id) || intervals.delete(id));
  }
  after(self, 'WebSocket', (socket, [url, protocols]) =>
    /vite-hmr|vite-ping|\/_next\/|ng-cli-ws|sockjs-node|devtools/.test(`${url} ${protocols}`) || sockets.add(socket));

  Object.defineProperty(self, Symbol.for('postern'), { value: {
    quietFor() {
      forgetPastTimers();
      const busy = timers.size || intervals.size || document.readyState !== 'complete'
        || [...sockets].some(socket => socket.readyState <= WebSocket.OPEN)
        || [...document.querySelectorAll('video, audio')].some(media => !media.paused)
        || document.querySelector('meta[http-equiv=refresh i]')
        || document.getAnimations().some(each => each.playState === 'running' && each.effect.getComputedTiming().endTime < Infinity);
      return busy ? 0 : now() - changedAt;
    },
    // True once a frame is drawn and no work is queued, which a busy machine may take long over. An idle callback
    // would not do: a headless browser that draws nothing seldom calls one.
    rested: () => inert || new Promise(done => {
      later(done, 300, false);
      nextFrame(() => whenFree(() => done(true), { priority: 'background' }));
    }),
    observe,
    // Closed ones too, whose text a picture shows like any other.
    shadowOf: host => shadows.get(host),
    overlook: () => observer.takeRecords(),
  } });
})();
