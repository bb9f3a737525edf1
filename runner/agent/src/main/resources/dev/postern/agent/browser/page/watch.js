// Runs before every page's own scripts, and notes what could still change the page.
() => {
  // A window's second document needs only to be observed.
  if (Symbol.for('postern') in self) return self[Symbol.for('postern')].observe(document);

  const [REPEATS_AFTER, LONGEST_INTERVAL, OF_INPUT, REACTION, MOST] = [2000, 10000, 250, 300, 20];
  const now = performance.now.bind(performance);
  const [later, nextFrame] = [setTimeout.bind(self), requestAnimationFrame.bind(self)];
  const whenFree = scheduler.postTask.bind(scheduler);
  // A sandboxed frame that may run no script calls nothing back, and logs an error each time that it would have.
  const inert = matchMedia('(scripting: none)').matches;
  const [timers, intervals, latest, sockets, asked] = [new Map(), new Map(), new Map(), new Set(), new Map()];
  const [shadows, closed, unreported] = [new WeakMap(), new WeakSet(), new Set()];
  let [changedAt, inputAt, waitsForLoad, watchesScrolling] = [now(), -Infinity, false, false];

  const observer = new MutationObserver(() => (changedAt = now()));
  const observe = root => inert || observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  const after = (owner, name, note) => {
    const noted = (result, given, self) => (note(result, given, self), result);
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, given) => noted(Reflect.apply(original, self, given), given, self),
      construct: (original, given, type) => noted(Reflect.construct(original, given, type), given),
    });
  };

  observe(document);
  if (!inert) for (const type of ['pointerdown', 'pointermove', 'keydown', 'input']) addEventListener(type, () => (inputAt = now()), { capture: true, passive: true });
  // A person sees into a closed root, so it is closed only to the page's own scripts.
  const { attachShadow } = Element.prototype;
  const shadowRoot = Object.getOwnPropertyDescriptor(Element.prototype, 'shadowRoot');
  Element.prototype.attachShadow = new Proxy(attachShadow, {
    apply(_, host, [options]) {
      const root = attachShadow.call(host, options?.mode === 'closed' ? { ...options, mode: 'open' } : options);
      if (options.mode === 'closed') closed.add(host);
      return root;
    },
  });
  Object.defineProperty(Element.prototype, 'shadowRoot', { ...shadowRoot, get() { return closed.has(this) ? null : shadowRoot.get.call(this); } });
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
  after(EventTarget.prototype, 'addEventListener', (_, [type, , options], target) => {
    waitsForLoad ||= type === 'load' && (target ?? self) === self;
    // React's root captures every kind of event, whether or not anything listens.
    watchesScrolling ||= /^scroll(end)?$/.test(type) && !(options === true || options?.capture);
  });
  after(IntersectionObserver.prototype, 'observe', () => (watchesScrolling = true));
  after(self, 'requestAnimationFrame', () => (changedAt = now()));
  // A busy machine runs a timer long after it is due, so only its call ends it.
  self.setTimeout = new Proxy(setTimeout, {
    apply(original, target, given) {
      const [callback, delay, ...rest] = given;
      if (inert || typeof callback !== 'function') return Reflect.apply(original, target, given);
      const id = original.call(target, function (...values) {
        timers.delete(id);
        changedAt = timer.ranAt = now();
        return callback.apply(this, values);
      }, delay, ...rest);
      const [setAt, length] = [now(), Math.max(0, delay | 0)];
      // A clock or a poll sets the same timer again and again, with no input in between.
      const kind = `${length <= 1100 ? 0 : Math.round(length / 1000)} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
      const last = latest.get(kind);
      const repeats = last && inputAt < (last.ranAt ?? last.setAt);
      const timer = { setAt, length, since: repeats ? last.since : setAt, turn: repeats ? last.turn + 1 : 1 };
      latest.set(kind, timer);
      timers.set(id, timer);
      return id;
    },
  });
  after(self, 'setInterval', (id, [, delay]) => intervals.set(id, { since: now(), length: Math.max(0, delay | 0) }));
  for (const name of ['clearTimeout', 'clearInterval']) {
    after(self, name, (_, [id]) => timers.delete(id) || intervals.delete(id));
  }
  after(self, 'WebSocket', (socket, [url, protocols]) =>
    /vite-hmr|vite-ping|\/_next\/|ng-cli-ws|sockjs-node|devtools/.test(`${url} ${protocols}`) || sockets.add(socket));
  // The browser reports no end for the scripts of some of these.
  for (const [owner, name] of [[self, 'Worker'], [self, 'SharedWorker'], [self.Worklet?.prototype, 'addModule']]) {
    if (owner?.[name]) after(owner, name, (_, [url]) => unreported.add(URL.parse(url, document.baseURI)?.href));
  }
  const awaitReply = peer => {
    for (const type of ['message', 'error', 'close']) peer.addEventListener(type, heard);
    asked.set(peer, now());
  };
  const heard = ({ target }) => asked.delete(target) && (changedAt = now());
  after(WebSocket.prototype, 'send', (_, __, socket) => sockets.has(socket) && awaitReply(socket));
  after(Worker.prototype, 'postMessage', (_, __, worker) => awaitReply(worker));
  after(Worker.prototype, 'terminate', (_, __, worker) => asked.delete(worker));

  // True once a frame is drawn and no work is queued, which a busy machine may take long over. An idle callback
  // would not do: a headless browser that draws nothing seldom calls one.
  const rested = () => inert || new Promise(done => {
    later(done, 300, false);
    nextFrame(() => whenFree(() => done(true), { priority: 'background' }));
  });
  const work = () => {
    const all = [];
    const add = (kind, what, since, length = 0) => all.push({ kind, what, length, age: now() - since, ofInput: inputAt > 0 && since >= inputAt - OF_INPUT });
    timers.forEach(({ since, setAt, length, turn }) => (setAt - since <= REPEATS_AFTER || (turn < 3 && length < LONGEST_INTERVAL / 2) ? add('TIMER', 'timer', since, length)
      : length < LONGEST_INTERVAL && add('BACKGROUND', 'repetition', since)));
    // Some libraries make a delay of an interval's first turn.
    intervals.forEach(({ since, length }) => length < LONGEST_INTERVAL && (now() - since < length + OF_INPUT ? add('TIMER', 'timer', since, length) : add('BACKGROUND', 'repetition', since)));
    for (const { playState, effect, startTime } of document.getAnimations()) {
      const { endTime } = effect.getComputedTiming();
      if (playState === 'running' && endTime < Infinity) add('ANIMATION', 'animation', startTime ?? now(), endTime);
    }
    const refresh = document.querySelector('meta[http-equiv=refresh i]');
    if (refresh) add('TIMER', 'timer', 0, (parseFloat(refresh.content) || 0) * 1000);
    asked.forEach(since => add('REPLY', 'reply', since));
    sockets.forEach(socket => (socket.readyState <= WebSocket.OPEN ? add('BACKGROUND', 'socket', 0) : sockets.delete(socket)));
    if ([...document.querySelectorAll('video, audio')].some(media => !media.paused)) add('BACKGROUND', 'media', 0);
    if (document.readyState !== 'complete' && (waitsForLoad || self.onload)) add('ANSWER', 'load', 0);
    add('CHANGE', 'change', changedAt);
    const counts = {};
    return all.sort((one, other) => one.length - other.length || one.age - other.age).filter(({ kind }) => (counts[kind] = (counts[kind] ?? 0) + 1) <= MOST);
  };

  Object.defineProperty(self, Symbol.for('postern'), { value: {
    rested,
    work: async () => [...(await rested()) ? [] : [{ kind: 'REPLY', what: 'script', length: 0, age: 0, ofInput: true }], ...work(), ...unreported],
    // Nobody acts again this soon, so a page may use the time to wire up what it has just shown, or to slide a dialog in.
    isReacting: () => [...timers.values()].some(({ length, turn }) => length <= REACTION && turn === 1)
      || document.getAnimations().some(({ playState, effect }) => playState === 'running' && effect.getComputedTiming().endTime <= 1000
        && effect.target?.closest('dialog, [role=dialog], [role=alertdialog]') && !effect.target.closest('a, button, input, label')),
    watchesScrolling: () => watchesScrolling || [self, document, ...document.querySelectorAll('*')].some(each => each.onscroll || each.matches?.('iframe[loading=lazy]')),
    observe,
    shadowOf: host => shadows.get(host),
    overlook: () => observer.takeRecords(),
  } });
}
