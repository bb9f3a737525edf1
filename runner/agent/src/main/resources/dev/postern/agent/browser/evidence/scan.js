// Notes a frame's text, and where it stands, each time that the frame is drawn anew while a picture is taken. The
// runner searches the texts afterwards, and asks for the boxes of what it found.
(read, { selectors, inDocument, maxText }) => {
  const texts = new Map();
  const states = [];
  let [room, changed, ended] = [4 * maxText, false, false];

  const shifted = ({ left, top, right, bottom }) => {
    const [x, y] = inDocument ? [scrollX, scrollY] : [0, 0];
    // A page that is written from the right has its overflow left of its origin.
    const overflow = inDocument && document.dir === 'rtl' ? document.documentElement.scrollWidth - document.documentElement.clientWidth : 0;
    return [left + x, top + y, right + x + overflow, bottom + y];
  };
  const common = (one, other) => one.map((side, index) => (index < 2 ? Math.max : Math.min)(side, other[index]));
  const EVERYWHERE = [-1e7, -1e7, 1e7, 1e7];
  // What scrolls out of a box is not drawn. A positioned element may escape the boxes around it.
  const clipOf = place => {
    if (!place) return EVERYWHERE;
    const { element, style, parent } = place;
    const clips = style.overflowX !== 'visible' && style.overflowY !== 'visible' && !element.matches('html, body')
      && /^(inline-)?(block|flex|grid)$/.test(style.display) && element instanceof HTMLElement;
    return place.clip ??= common(clips ? shifted(element.getBoundingClientRect()) : EVERYWHERE, /absolute|fixed/.test(style.position) ? EVERYWHERE : clipOf(parent));
  };
  const rangeOf = (node, from, to) => {
    const range = new Range();
    range.selectNodeContents(node);
    if (from !== undefined) {
      range.setStart(node, from);
      range.setEnd(node, to);
    }
    return range;
  };
  const measure = (thing, clip) => [...thing.getClientRects()].map(box => common(shifted(box), clip));
  // Generated text cannot be measured, and if it is positioned it may be anywhere.
  const boxesOf = ({ node, parent, loose }) => loose ? [EVERYWHERE]
    : node.nodeType === Node.TEXT_NODE ? measure(rangeOf(node), clipOf(parent))
      : measure(parent.style.display === 'contents' ? parent.parent.element : node, clipOf(parent));
  const isTurned = place => place && (isTurned(place.parent) || place.style.rotate !== 'none' || place.style.scale !== 'none'
    || place.style.zoom !== '1' || !/^(none|matrix\(1, 0, 0, 1,.*)$/.test(place.style.transform));
  const windowOf = place => {
    const { element, style } = place;
    const box = shifted(element.getBoundingClientRect());
    return { element, box: common(box, clipOf(place)), turned: isTurned(place),
      corner: [box[0] + element.clientLeft + parseFloat(style.paddingLeft), box[1] + element.clientTop + parseFloat(style.paddingTop)] };
  };

  // A frame that may run no script calls nothing back, and only styles can change it.
  const inert = matchMedia('(scripting: none)').matches;
  const changes = new MutationObserver(() => (changed = true));
  let [fields, signed] = [[], ''];
  const signature = () => [scrollX, scrollY, innerWidth, innerHeight, document.documentElement?.scrollHeight, document.fonts.status,
    document.getAnimations().length, ...fields.map(field => field.value)].join();
  const note = () => {
    if (room < 0) return;
    const reading = read(selectors);
    [fields, changed] = [reading.fields, false];
    signed = signature();
    if (!texts.has(reading.text)) {
      texts.set(reading.text, { index: texts.size, styled: reading.styled });
      room -= reading.text.length > maxText ? Infinity : reading.text.length;
    }
    room -= 4 * reading.pieces.length;
    if (room < 0) return;
    if (!inert) reading.roots.forEach(root => changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true }));
    states.push({
      index: texts.get(reading.text).index,
      pieces: reading.pieces.map(piece => ({ ...piece, boxes: boxesOf(piece) })),
      covered: reading.covered.flatMap(place => [...measure(place.element, clipOf(place.parent)), ...measure(rangeOf(place.element), clipOf(place))]),
      windows: reading.frames.map(windowOf),
    });
  };
  // Size observers run last before a frame is drawn, after the page's own animation callbacks.
  const beforeDrawing = new ResizeObserver(() => (changed || signed !== signature()) && note());
  const eachFrame = () => {
    beforeDrawing.disconnect();
    if (ended) return;
    if (document.documentElement) beforeDrawing.observe(document.documentElement);
    requestAnimationFrame(eachFrame);
  };
  const onScroll = () => (changed = true);
  note();
  if (!inert) {
    addEventListener('scroll', onScroll, true);
    eachFrame();
  }

  const stop = () => {
    ended = true;
    changes.disconnect();
    removeEventListener('scroll', onScroll, true);
  };

  return {
    stop,
    // Each text, as written and as styled; or null if there was too much.
    end() {
      note();
      stop();
      return JSON.stringify(room < 0 ? null : [...texts].map(([text, { styled }]) => (styled === text ? [text] : [text, styled])));
    },
    // For each text its spans, sorted by their starts; and for each frame within, its own answer.
    boxes({ spans, frames }) {
      const found = new Map();
      const add = (label, box) => box[2] > box[0] && box[3] > box[1] && found.set(`${label} ${box}`, { label, box });
      const wanted = JSON.parse(spans);
      for (const { index, pieces, covered } of states) {
        covered.forEach(box => add(0, box));
        let first = 0;
        for (const { label, start, end } of wanted[index]) {
          while (first < pieces.length && pieces[first].end <= start) first++;
          for (let next = first; next < pieces.length && pieces[next].start < end; next++) {
            const piece = pieces[next];
            // Only text that is still as it was can be measured letter by letter.
            const same = piece.same ??= piece.node.data === piece.data && `${boxesOf(piece)}` === `${piece.boxes}`;
            (same ? measure(rangeOf(piece.node, Math.max(0, start - piece.start), Math.min(end, piece.end) - piece.start), clipOf(piece.parent)) : piece.boxes)
              .forEach(box => add(label, box));
          }
        }
      }
      for (const { element, answer } of frames) {
        const windows = states.flatMap(state => state.windows).filter(each => each.element === element);
        for (const { box, corner, turned } of windows.length ? windows : [{ box: shifted(element.getBoundingClientRect()), turned: true }]) {
          for (const inner of JSON.parse(answer)) add(inner.label, turned ? box : common(box, inner.box.map((side, index) => side + corner[index % 2])));
        }
      }
      return JSON.stringify([...found.values()]);
    },
  };
}
