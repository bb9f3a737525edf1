// The text that a person reads on the page, and the elements that show a given text.
(read, view) => {
  const WORD = /[\p{L}\p{N}]/u;
  const kindOf = letter => [/\p{Nd}/u, /\p{Ll}/u, /\p{L}/u].findIndex(kind => kind.test(letter));
  const controlOf = piece => piece.parent.element.closest('a, button, label');
  // What stands between two pieces, by where they are drawn: markup may part a word, and styles may part two.
  const between = (before, piece, inline) => {
    const [last, first] = [before.data.at(-1), piece.data[0]];
    if (before.parent === piece.parent && inline) return '';
    const [one, other] = [before.lines.at(-1), piece.lines[0]];
    const onOneLine = one.top < other.bottom - other.height / 3 && other.top < one.bottom - one.height / 3;
    const touch = onOneLine ? Math.max(other.left - one.right, one.left - other.right) < 0.15 * parseFloat(piece.parent.style.fontSize)
      : inline && !(piece.parent.element instanceof SVGElement);
    // Small raised digits are cents, or a footnote.
    if (!touch || (/^\p{Nd}+$/u.test(last + first) && before.parent.style.fontSize !== piece.parent.style.fontSize)) return WORD.test(last) && WORD.test(first) ? '\t' : '\x02';
    const changes = kindOf(last) !== kindOf(first) && kindOf(last) >= 0 && kindOf(first) >= 0 && !(kindOf(last) === 2 && kindOf(first) === 1);
    return changes || controlOf(before) !== controlOf(piece) ? '\x02' : '';
  };

  const whole = read([]);
  const pieces = [];
  const extents = new Map();
  let [text, styled, quoted, parted, spaced] = ['', '', '', false, false];
  for (const piece of whole.pieces) {
    const { node, parent: { element, style }, data, start, end } = piece;
    parted ||= whole.text[start - 1] !== '\x01';
    // What a person has typed is a value, and would pass for the item that it was meant to add.
    if (node.matches?.('textarea, input:not([type=button], [type=submit], [type=reset])')) continue;
    if (!data.trim()) {
      spaced = true;
      continue;
    }
    piece.lines = view.linesOf(node);
    if (!view.legibleParts(element, style, piece.lines).length) continue;
    // A tab, since a plain space may stand inside a number.
    const gap = !pieces.length ? '' : spaced ? '\t' : between(pieces.at(-1), piece, !parted);
    // A quotation keeps together what the markup does, so that a secret in it is still found.
    quoted += spaced || (parted && gap) ? ' ' : '';
    Object.assign(piece, { from: text.length + gap.length, to: text.length + gap.length + data.length, inQuote: quoted.length });
    text += gap + whole.text.slice(start, end);
    styled += gap + whole.styled.slice(start, end);
    quoted += whole.text.slice(start, end);
    pieces.push(piece);
    for (let place = piece.parent; place; place = place.parent) (extents.get(place) ?? extents.set(place, { from: piece.from }).get(place)).to = piece.to;
    [parted, spaced] = [false, false];
  }

  const piecesOf = ({ start, end }) => {
    let [low, high] = [0, pieces.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = pieces[middle].to <= start ? [middle + 1, high] : [low, middle];
    }
    while (high < pieces.length && pieces[high].from < end) high++;
    return pieces.slice(low, high);
  };
  const isSeen = (piece, start = piece.from, end = piece.to, uncut = false) => {
    const [from, to] = [Math.max(0, start - piece.from), Math.min(end, piece.to) - piece.from];
    const isText = piece.node.nodeType === Node.TEXT_NODE;
    const [{ element, style }, lines] = [piece.parent, isText ? view.linesOf(piece.node, from, to) : piece.lines];
    if (!piece.data.slice(from, to).trim()) return true;
    // A person who sees the start of a text can point at it for the rest, if it has a tooltip.
    const hasTooltip = () => view.ancestryOf(element).some(each => each.getAttribute('title')?.includes(piece.data.trim()));
    return uncut && isText ? view.isUncut(element, style, lines) || (hasTooltip() && view.isTextSeen(element, style, lines)) : view.isTextSeen(element, style, lines, !isText);
  };
  // The end of one row and the start of the next are not read together.
  const rowOf = place => place && (place.element.matches('tr, li, [role=row], [role=listitem]') ? place : rowOf(place.parent));
  const joinsRows = (parts, start) => {
    const [first, last] = [rowOf(parts[0].parent), rowOf(parts.at(-1).parent)];
    return first && last && extents.get(first).to < parts.at(-1).to && text.slice(extents.get(first).from, start).trim();
  };
  const seenOccurrences = function* (wanted, uncut) {
    for (const spelling of new Set([text, styled])) {
      for (const found of wanted.occurrences(spelling)) {
        const parts = piecesOf(found);
        if (parts.length && !joinsRows(parts, found.start) && parts.every(piece => isSeen(piece, found.start, found.end, uncut))) yield { ...found, spelling, parts };
      }
    }
  };

  return {
    // The smallest elements that show it, and all that do. An element's own edges end a word.
    find(wanted, exact, uncut) {
      const [smallest, around] = [new Set(), new Set()];
      for (const { start, end, begins, ends, spelling, parts } of seenOccurrences(wanted, uncut)) {
        let place = parts[0].parent;
        while (extents.get(place).to < end) place = place.parent;
        const { from, to } = extents.get(place);
        if (exact && !wanted.equals(spelling.slice(from, to))) continue;
        if (begins && ends) smallest.add(place.element.localName === 'slot' ? parts[0].node.parentElement : place.element);
        for (; place && (begins || extents.get(place).from >= start) && (ends || extents.get(place).to <= end); place = place.parent) around.add(place.element);
      }
      return { smallest, around };
    },
    // The first place where it is only part of a word.
    inside(wanted, within) {
      const found = seenOccurrences(wanted).find(({ begins, ends, parts }) => !(begins && ends) && (!within || view.ancestryOf(parts[0].parent.element).includes(within)));
      const inQuote = (piece, at) => piece.inQuote + at - piece.from;
      return found && { text: quoted, start: inQuote(found.parts[0], found.start), end: inQuote(found.parts.at(-1), found.end) };
    },
    // Whole pieces, of these elements first.
    quote(first, only) {
      const rank = piece => (first.findIndex(element => view.ancestryOf(piece.parent.element).includes(element)) + 1) || Infinity;
      const ranked = pieces.map((piece, index) => ({ piece, rank: rank(piece), text: quoted.slice(piece.inQuote, pieces[index + 1]?.inQuote) }));
      return [...Map.groupBy(ranked.filter(each => (!only || each.rank < Infinity) && isSeen(each.piece)), each => each.rank)]
        .sort(([one], [other]) => one - other).map(([, group]) => group.map(each => each.text).join('').trim()).join(' ');
    },
  };
}
