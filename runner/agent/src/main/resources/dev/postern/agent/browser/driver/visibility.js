// Says what a person can see, now or after scrolling. What it learns is kept, so it holds only until the page next runs.
({ OPAQUE, alphaOf, coloursIn, contrast, showsPicture, isSolid, isFilledByPicture }, memo) => {
  const [FAINT, BAND] = [0.05, 256];
  const styleOf = memo(element => getComputedStyle(element));
  const boxOf = memo(element => element.getBoundingClientRect());
  const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const childrenOf = element => (element.assignedNodes?.().length ? element.assignedNodes() : [...(element.shadowRoot ?? element).childNodes]);
  // The top layer is drawn apart from the elements around it.
  const drawnIn = memo(element => (element.matches(':modal, :popover-open') ? null : parentOf(element)));
  const ancestryOf = element => (element ? [element, ...ancestryOf(parentOf(element))] : []);
  const inherited = test => {
    const holds = memo(element => Boolean(element) && (test(styleOf(element), element) || holds(drawnIn(element))));
    return holds;
  };
  const boxed = element => (styleOf(element).display === 'contents' && parentOf(element) ? boxed(parentOf(element)) : element);
  const opacityOf = memo(element => (element
    ? styleOf(element).opacity * (styleOf(element).filter.match(/opacity\((.*?)\)/)?.[1] ?? 1) * opacityOf(drawnIn(element)) : 1));
  const isMaskedOut = inherited(({ maskImage }) => /gradient/.test(maskImage) && !/url/.test(maskImage) && coloursIn(maskImage).every(({ alpha }) => alpha <= FAINT));
  const isDrawn = memo(element => styleOf(element).visibility === 'visible' && boxed(element).checkVisibility() && opacityOf(element) > FAINT && !isMaskedOut(element));

  const holdsFixed = style => ['transform', 'translate', 'scale', 'rotate', 'perspective', 'filter', 'backdropFilter'].some(name => style[name] !== 'none')
    || /paint|layout|content|strict/.test(style.contain) || /transform/.test(style.willChange);
  const page = document.scrollingElement ?? document.documentElement;
  // The window takes its overflow from the root, or else from the body.
  const ofWindow = [document.documentElement, document.body].find(each => each && styleOf(each).overflow !== 'visible') ?? document.documentElement;
  const AXES = [['left', 'right', 'overflowX', 'scrollLeft', 'scrollWidth', 'clientWidth'], ['top', 'bottom', 'overflowY', 'scrollTop', 'scrollHeight', 'clientHeight']];
  const WINDOW = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  // The boxes that cut off what is in an element, from the inside out. A positioned one escapes some of those around it.
  const framesOf = memo(element => {
    const style = styleOf(element);
    const paint = /paint|content|strict/.test(style.contain);
    const clips = (paint || style.overflow !== 'visible') && element !== ofWindow
      && (element.matches('svg') || !/^(inline|contents|table-row.*)$/.test(style.display));
    return [...clips ? [{ scroller: element, box: boxOf(element), style, paint }] : [], ...framesAround(element)];
  });
  const framesAround = element => {
    const { position } = styleOf(element);
    const holds = style => (position === 'fixed' ? holdsFixed(style) : position !== 'absolute' || style.position !== 'static' || holdsFixed(style));
    let holder = drawnIn(element);
    while (holder && !holds(styleOf(holder))) holder = drawnIn(holder);
    return holder ? framesOf(holder) : [{ scroller: page, box: WINDOW, style: styleOf(ofWindow), fixed: position === 'fixed' || /^(no|off|noscroll)$/i.test(self.frameElement?.scrolling) }];
  };
  const scrolls = ({ scroller, box, style, fixed }, [, , overflow, , whole, shown]) => !fixed && scroller[whole] > scroller[shown]
    && (/auto|scroll/.test(style[overflow]) || (box === WINDOW && style[overflow] === 'visible'));
  // The part of a rectangle that scrolling can bring into the window, where that part is now, and where its corner then is.
  const reachable = (rectangle, frames) => {
    const part = { cut: 0, scrolled: [] };
    for (const axis of AXES) {
      const [low, high, overflow, offset, whole, shown] = axis;
      let [from, to, moved] = [rectangle[low], rectangle[high], 0];
      for (const frame of frames) {
        const { scroller, box, style, paint } = frame;
        if (style[overflow] === 'visible' && !paint && box !== WINDOW) continue;
        if (scrolls(frame, axis)) {
          const flow = box === WINDOW ? styleOf(document.body ?? page) : style;
          const backwards = scroller[offset] < 0 || (low === 'left'
            ? flow.direction === 'rtl' || flow.writingMode === 'vertical-rl' || style.flexDirection === 'row-reverse' : style.flexDirection === 'column-reverse');
          const room = scroller[whole] - scroller[shown];
          const least = -scroller[offset] - (backwards ? room : 0);
          const shift = Math.min(least + room, Math.max(least, (from + to - box[low] - box[high]) / 2));
          [from, to, moved] = [from - shift, to - shift, moved + shift];
        }
        let [start, end] = [box[low], box[high]];
        if (low === 'left' && !scrolls(frame, axis)) {
          // An ellipsis takes the place of the last letters.
          if (style.textOverflow === 'ellipsis' && scroller.scrollWidth > scroller.clientWidth) {
            if (style.direction === 'rtl') start += parseFloat(style.paddingLeft) + parseFloat(style.fontSize);
            else end -= parseFloat(style.paddingRight) + parseFloat(style.fontSize);
          }
          part.cut += Math.max(0, start - from) + Math.max(0, to - end);
        }
        [from, to] = [Math.max(from, box[low]), Math.min(to, box[high])];
      }
      [part[low], part[high]] = [from + moved, to + moved];
      part.scrolled.push(from);
    }
    return { ...part, width: part.right - part.left, height: part.bottom - part.top };
  };

  const elementsIn = root => [...root.querySelectorAll('*')].flatMap(element => (element.shadowRoot ? [element, ...elementsIn(element.shadowRoot)] : element));
  const elements = memo(() => elementsIn(document));
  const bands = memo(() => {
    const index = new Map();
    for (const element of elements()) {
      const { top, bottom, width } = boxOf(element);
      for (let band = Math.floor(Math.max(top, -1e6) / BAND); width > 3 && band * BAND < Math.min(bottom, 1e6); band++) {
        (index.get(band) ?? index.set(band, []).get(band)).push(element);
      }
    }
    return index;
  });
  const has = (box, [x, y]) => box.left <= x && x < box.right && box.top <= y && y < box.bottom;
  const boxesAt = point => (bands().get(Math.floor(point[1] / BAND)) ?? []).filter(element => has(boxOf(element), point));
  const isOpaque = memo(element => (isSolid(styleOf(element)) || (element.matches('rect') && /^rgb\(/.test(styleOf(element).fill) && styleOf(element).fillOpacity >= OPAQUE)
    || (element.matches('iframe') && isSolidPage(element.contentDocument)) || isFilledByPicture(element, styleOf(element)))
    && isDrawn(element) && opacityOf(element) >= OPAQUE && styleOf(element).mixBlendMode === 'normal' && styleOf(element).maskImage === 'none');
  const isSolidPage = inner => [inner?.documentElement, inner?.body].some(each => each && isSolid(getComputedStyle(each)));
  const hasOpaqueLayer = memo(element => ['::before', '::after', ...element.matches(':modal') ? ['::backdrop'] : []].some(name => {
    const style = getComputedStyle(element, name);
    return (name === '::backdrop' || style.content !== 'none') && /absolute|fixed/.test(style.position) && isSolid(style)
      && style.opacity >= OPAQUE && style.visibility === 'visible' && style.display !== 'none';
  }));
  const isCutOut = inherited(style => style.clipPath !== 'none' || style.clip !== 'auto' || style.backfaceVisibility === 'hidden');
  const modals = memo(() => elements().filter(element => element.matches(':modal, [aria-modal=true]') && isSeen(element)));
  const backdrops = memo(() => elements().filter(element => element.matches(':modal') && hasOpaqueLayer(element)));

  // Hit testing knows the order of painting, once it may hit everything.
  let everything;
  const allowHits = () => {
    if (everything) return;
    everything = new CSSStyleSheet();
    everything.replaceSync('*, ::before, ::after, ::backdrop { pointer-events: auto !important }');
    roots().forEach(root => root.adoptedStyleSheets.push(everything));
  };
  const roots = memo(() => [document, ...elements().map(element => element.shadowRoot).filter(Boolean)]);
  // Brings a point to this share of the height of each box that scrolls, and returns where the point then is.
  const scrollTo = (point, frames, share) => frames.reduce((at, frame) => AXES.map((axis, index) => {
    const [low, high, , offset] = axis;
    const before = frame.scroller[offset];
    const wanted = frame.box[low] + (frame.box[high] - frame.box[low]) * (index ? share : 1 - share);
    if (scrolls(frame, axis)) frame.scroller.scrollBy({ [low]: at[index] - wanted, behavior: 'instant' });
    return at[index] - (frame.scroller[offset] - before);
  }), point);
  const isUncovered = (element, point, frames, own) => {
    const line = ancestryOf(element);
    const isCover = other => !line.includes(other) && isOpaque(other) && !(own && ancestryOf(other).includes(element));
    const [left, top] = point;
    const fixedOver = () => boxesAt(reachable({ left, top, right: left, bottom: top }, frames).scrolled).filter(other => framesAround(other).at(-1).fixed);
    const covers = [...boxesAt(point), ...has(WINDOW, point) ? [] : fixedOver()].filter(isCover);
    const layers = [...line.slice(1).filter(hasOpaqueLayer), ...backdrops().filter(modal => !line.includes(modal))];
    if (!covers.length && !layers.length && !isCutOut(element)) return true;
    allowHits();
    const isInert = line.some(each => each.inert) || elements().some(modal => modal.matches(':modal') && !line.includes(modal));
    const isClear = at => {
      if (!has(WINDOW, at)) return false;
      const stack = element.getRootNode().elementsFromPoint(...at);
      const depth = stack.findIndex(hit => hit === element || (own && ancestryOf(hit).includes(element)));
      if (depth < 0 && !isInert) return false;
      const above = depth < 0 ? stack.filter(hit => !line.includes(hit)) : stack.slice(0, depth);
      const inside = hit => [hit, ...hit.shadowRoot?.elementsFromPoint(...at).filter(each => each.getRootNode() === hit.shadowRoot).flatMap(inside) ?? []];
      return !above.flatMap(inside).some(hit => layers.includes(hit) || (isCover(hit) && has(hit.getBoundingClientRect(), at)));
    };
    // A banner hides nothing that can be scrolled out from under it.
    return isClear(point) || (frames.some(frame => AXES.some(axis => scrolls(frame, axis))) && [0.5, 0.15, 0.85].some(share => {
      const offsets = frames.map(({ scroller }) => ({ left: scroller.scrollLeft, top: scroller.scrollTop, behavior: 'instant' }));
      const clear = isClear(scrollTo(point, frames, share));
      frames.forEach(({ scroller }, index) => scroller.scrollTo(offsets[index]));
      return clear;
    }));
  };
  const pointsOf = (part, shares) => shares.map(([x, y]) => [part.left + part.width * x, part.top + part.height * y]);

  const fillsText = inherited(style => /text/.test(style.backgroundClip) && (style.backgroundImage !== 'none' || alphaOf(style.backgroundColor) > FAINT));
  const isStroked = style => parseFloat(style.webkitTextStrokeWidth) > 0 || style.stroke !== 'none';
  const BLURRED = 4;
  const hasSharpShadow = style => [...style.textShadow.matchAll(/px ([\d.]+)px(?:,|$)/g)].some(([, blur]) => blur < BLURRED);
  const isBlurred = inherited(style => parseFloat(style.filter.match(/blur\((.*?)\)/)?.[1]) >= BLURRED);
  const inkOf = (element, style) => (element instanceof SVGElement ? style.fill : style.webkitTextFillColor);
  const isInked = (element, style) => !isBlurred(element) && (isStroked(style) || hasSharpShadow(style) || fillsText(element)
    || (inkOf(element, style) !== 'none' && alphaOf(inkOf(element, style)) * opacityOf(element) > FAINT));
  const isBroken = element => element.matches('img[src]') && element.complete && !element.naturalWidth;
  const isPlain = element => ['filter', 'backdropFilter', 'borderImageSource'].every(name => styleOf(element)[name] === 'none')
    && styleOf(element).mixBlendMode === 'normal' && !/inset/.test(styleOf(element).boxShadow) && !showsPicture(styleOf(element).backgroundImage)
    && ['::before', '::after'].map(name => getComputedStyle(element, name)).every(style => style.content === 'none' || (style.position === 'static' && style.gridArea === 'auto'));
  // Whether nothing else is painted between the text and the solid box that it stands on.
  const isOnlyOn = (solid, line, point) => {
    const others = boxesAt(point).filter(other => !line.includes(other) && isDrawn(other) && paints(other) && !isBroken(other));
    if (!others.length || !solid) return !others.length;
    allowHits();
    const stack = solid.getRootNode().elementsFromPoint(...point);
    return stack.includes(solid) && !stack.slice(0, stack.indexOf(solid)).some(hit => others.includes(hit) || (hit.shadowRoot && !line.includes(hit)));
  };
  const canvas = memo(() => {
    const schemes = styleOf(document.documentElement).colorScheme.replace('normal', () => document.querySelector('meta[name=color-scheme i]')?.content ?? '');
    return /dark/.test(schemes) && (!/light/.test(schemes) || matchMedia('(prefers-color-scheme: dark)').matches) ? 'rgb(18, 18, 18)' : 'rgb(255, 255, 255)';
  });
  // Only where all that lies behind the text is known, and has its colour. Large letters can be read with less contrast.
  const blendsIn = (element, style, point) => {
    const [ink] = coloursIn(inkOf(element, style));
    const line = ancestryOf(element);
    const solid = line.find(each => isSolid(styleOf(each)) && (has(boxOf(each), point) || each.matches('html, body')));
    const grounds = solid ? line.slice(0, line.indexOf(solid) + 1) : line;
    return Boolean(ink) && [...grounds.map(styleOf).map(each => `${each.backgroundColor} ${each.backgroundImage}`), solid ? '' : canvas(), style.textShadow]
      .reduce((sum, css) => sum + contrast(ink, coloursIn(css)), 0) <= (parseFloat(style.fontSize) < 32 ? 12 : 6)
      && (solid || self === top) && !isStroked(style) && !fillsText(element) && grounds.every(each => each === solid || !/fixed|sticky/.test(styleOf(each).position))
      && grounds.every(isPlain) && isOnlyOn(solid, line, point);
  };
  const range = new Range();
  const linesOf = (node, from, to) => {
    if (node.nodeType !== Node.TEXT_NODE) return [...boxed(node).getClientRects()];
    range.setStart(node, from ?? 0);
    range.setEnd(node, to ?? node.length);
    return [...range.getClientRects()];
  };
  const legibleParts = (element, style, lines) => (isDrawn(element) && style.contentVisibility !== 'hidden' && isInked(element, style)
    ? lines.map(line => reachable(line, framesOf(boxed(element)))).filter(part => part.width > 1 && part.height >= 4) : []);
  const isTextSeen = (element, style, lines, own) => legibleParts(element, style, lines).some(part => pointsOf(part, [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5]])
    .some(point => !blendsIn(element, style, point) && isUncovered(boxed(element), point, framesOf(boxed(element)), own)));

  // A box may cut the end off a number, and leave another.
  const isUncut = (element, style, lines) => lines.some(line => line.width > 1) && lines.every(line => line.width <= 1 || (legibleParts(element, style, [line])
    .some(part => part.cut <= parseFloat(style.fontSize) / 2 && part.height >= line.height / 2) && isTextSeen(element, style, [line])));

  const SHOWS_ITSELF = 'img, svg, svg :not(text, tspan), canvas, video, audio, iframe, frame, embed, object, input, select, textarea, button, progress, meter, hr';
  const paints = element => {
    const style = styleOf(element);
    return element.matches(`${SHOWS_ITSELF}, a[href], [tabindex], [contenteditable]`) || alphaOf(style.backgroundColor) > 0 || style.backgroundImage !== 'none'
      || style.boxShadow !== 'none' || /[1-9]/.test(style.borderWidth) || ['::before', '::after'].some(name => getComputedStyle(element, name).content !== 'none');
  };
  const isBoxSeen = element => isDrawn(element) && [...element.getClientRects()].map(box => reachable(box, framesAround(element)))
    .filter(part => part.width >= 1 && part.height >= 1 && part.width * part.height > 3)
    .some(part => pointsOf(part, [[0.5, 0.5], [0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]]).some(point => isUncovered(element, point, framesAround(element), true)));
  const contentOf = element => childrenOf(element).filter(node => node.nodeType === Node.ELEMENT_NODE || (node.nodeType === Node.TEXT_NODE && node.data.trim()));
  // Whether it shows text, or a box that counts by the given test.
  const shows = (element, counts, leftOut) => {
    const style = styleOf(element);
    if (style.display === 'none' || (leftOut && element.matches(leftOut))) return false;
    const content = contentOf(element);
    return (counts(element, content) && isBoxSeen(element))
      || content.some(node => (node.nodeType === Node.TEXT_NODE ? isTextSeen(element, style, linesOf(node)) : shows(node, counts, leftOut)));
  };
  const showsItself = memo(element => shows(element, (each, content) => paints(each)
    || (each === element && !content.length && !each.matches('[role=alert], [role=status], [role=log], [aria-live], output'))));
  // Design systems hide the native control, and draw their own on its label or around it.
  const standsIn = control => {
    const around = parentOf(control);
    return (control.matches('select') || (control.matches('input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox])') && control.ariaHidden !== 'true'))
      && (!control.matches('select, [role=combobox]') || control.checkVisibility() || control.nextElementSibling?.checkVisibility())
      && ([...control.labels].some(showsItself) || (control.checkVisibility() && boxOf(around).height <= 64 && showsItself(around)));
  };
  const isSeen = element => {
    const list = element.matches('option, optgroup') && element.closest('select');
    if (isBroken(element)) return false;
    return list ? styleOf(element).display !== 'none' && isSeen(list) : showsItself(element) || standsIn(element);
  };

  return {
    roots, styleOf, parentOf, childrenOf, ancestryOf, elements, linesOf, legibleParts, isTextSeen, isUncut, isSeen, shows, SHOWS_ITSELF, alphaOf,
    isTransparent: element => opacityOf(element) <= FAINT,
    isBehindModal: element => ancestryOf(element).some(each => each.inert || each.ariaHidden === 'true')
      || (modals().length > 0 && !ancestryOf(element).includes(modals().at(-1))),
    // True if it was out of the window and the page moved.
    scrollInto(element) {
      const part = reachable(boxOf(boxed(element)), framesAround(boxed(element)));
      const [point] = pointsOf(part, [[0.5, 0.5]]);
      return part.width > 0 && part.height > 0 && !has(WINDOW, point) && `${scrollTo(point, framesAround(boxed(element)), 0.5)}` !== `${point}`;
    },
    // The boxes that a person can scroll up and down.
    scrollers: () => [document.documentElement, ...elements().filter(element => element.scrollHeight > element.clientHeight + 20 && element.clientHeight > 50)]
      .flatMap(element => framesOf(element).slice(0, 1)).filter(frame => scrolls(frame, AXES[1])).map(frame => frame.scroller),
    close: () => everything && roots().forEach(root => (root.adoptedStyleSheets = root.adoptedStyleSheets.filter(sheet => sheet !== everything))),
  };
}
