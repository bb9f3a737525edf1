// Finds a text in another as a person reads them: whole words and numbers, in any script, and alike where they look alike.
// U+0002 in the other text is a place where a word ends with no space.
() => {
  const UNSEEN = '\\p{Default_Ignorable_Code_Point}';
  const ALIKE = ["'‘’ʼ", '"“”„', '-‐‑‒–—−'].map(group => [...group]);
  const CASELESS = { i: ['İ', 'ı', 'i̇'], ı: ['i'], İ: ['i'] };
  const SEQUENCES = { '...': ['…'], ff: ['ﬀ'], fi: ['ﬁ'], fl: ['ﬂ'] };
  const UNSPACED = '[\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}]';
  const LETTER = `[[\\p{L}\\p{M}]--${UNSPACED}]`;
  const IN_WORD = `[[${LETTER}\\p{Nd}_]--\\p{sc=Hangul}]`;
  const HYPHEN = '[\\-‐‑]';
  const [POINT, THIN] = ["[.,'’٫٬．]", '[\\u00a0\\u2009\\u202f]'];
  const [GROUP, MINUTES] = ['\\p{Nd}{3}(?!\\p{Nd})', '[0-5][0-9](?![0-9])'];
  // What stands before and after a plain space that groups digits. "Phone 15 128 GB" has two numbers, unless the language groups so.
  const groupsBySpace = /^(bg|cs|et|fi|fr|hu|lt|lv|nb|nn|no|pl|pt-PT|ru|sk|sv|uk)\b/i.test(document.documentElement?.lang);
  const FIRST_GROUP = '(?<![\\p{L}\\p{Nd}.,:#\\/]|\\p{Nd}-)\\p{Nd}{1,3}';
  const SPACED = [
    [`(?<!\\+${groupsBySpace ? '' : '|\\p{L} '})${FIRST_GROUP}`, GROUP],
    [FIRST_GROUP, `(?=0|...(?:,\\p{Nd}|\\s?\\p{Sc}(?!\\p{Nd})))${GROUP}`]];
  const sticky = (...sources) => new RegExp(sources.join('|'), 'vy');
  const INSIDE = sticky(
    '(?=\\p{M})',
    // Data writes a line break as \n and a space as %20.
    `(?<=${IN_WORD})(?<!\\\\[nrt]|%[0-9][0-9A-F])(?=${IN_WORD})`,
    `(?<=\\p{Nd})(?=${POINT}\\p{Nd}|${THIN}${GROUP})`, ...SPACED.map(([before, after]) => `(?<=${before})(?= ${after})`));
  const CUTS_START = sticky(
    `(?<=\\p{Nd}${POINT})(?=\\p{Nd})`, `(?<=\\p{Nd}${THIN})(?=${GROUP})`,
    ...SPACED.map(([before, after]) => `(?<=${before} )(?=${after})`), `(?<=(?<![0-9.])[0-9]{1,2}:)(?=${MINUTES})`,
    '(?<=(?<![\\p{L}\\p{N}])[\\-−]\\p{Sc}?)(?=\\p{Sc}?\\p{Nd})',
    `(?<=${LETTER}${HYPHEN})(?=${LETTER})`,
    // A dictionary takes "not" for a word of its own, and Korean joins only endings to a word.
    '(?<=[未不非無无没沒])(?=\\p{sc=Han})', '(?<=\\p{sc=Hangul})(?=\\p{sc=Hangul})');
  const CUTS_END = sticky(`(?<=${LETTER})(?=${HYPHEN}${LETTER}|['’](?!s\\b)${LETTER})`,
    // An hour without its minutes is another time, and "A+", "B-", "C#" and "99+" say more than their letters.
    `(?<=(?<![0-9:.])[0-9]{1,2})(?=:${MINUTES})`, `(?<=${IN_WORD})(?=[+#]+(?![+#\\/]|${IN_WORD}))`, `(?<=(?<!${IN_WORD})\\p{Lu})(?=[\\-−](?!${IN_WORD}))`);
  const CUTS_ADDRESS = sticky(`(?<=${IN_WORD})(?=\\.${IN_WORD})`, `(?<=${IN_WORD}\\.)(?=${IN_WORD})`);
  const NO_SPACES = sticky(`(?<=${UNSPACED})(?=${UNSPACED})`);
  const unseen = new RegExp(UNSEEN, 'gu');
  const escaped = text => [...text].map(letter => `\\u{${letter.codePointAt(0).toString(16)}}`).join('');

  const spellings = (unit, keepsCase) => [
    unit, unit.normalize('NFD'), ...ALIKE.find(group => group.includes(unit)) ?? [], ...SEQUENCES[unit] ?? [],
    ...(/^[!-~]$/.test(unit) ? [String.fromCharCode(unit.charCodeAt(0) + 0xfee0)] : []),
    ...(keepsCase ? [] : CASELESS[unit === 'I' ? 'i' : unit] ?? []),
  ];
  const patternOf = (wanted, { keepsCase, keepsSpaces }) => {
    const plain = wanted.replace(unseen, '').replace(/[…！-～ﬀ-ﬂ]/g, letter => letter.normalize('NFKC')).normalize('NFC');
    const folded = keepsCase ? plain : plain.replace(/[ßẞ]/g, 'ss');
    const source = unit => {
      if (/^\s/.test(unit)) return keepsSpaces ? (/\p{Zs}/u.test(unit) ? '\\p{Zs}' : escaped(unit)) : `[\\s\\x02][\\s\\x02${UNSEEN}]*`;
      const ways = [...new Set(spellings(unit, keepsCase))].map(escaped);
      if (unit in SEQUENCES || /^ss$/i.test(unit)) ways.push([...unit].map(source).join(`[${UNSEEN}\\x02]*`));
      if (/^ss$/i.test(unit) && !keepsCase) ways.push('ß');
      return `(?:${ways.join('|')})`;
    };
    return (keepsSpaces ? folded : folded.trim().replace(/\s+/g, ' ')).match(/\.\.\.|f[fil]|[sS]{2}|[^]/gu)?.map(source).join(`[${UNSEEN}\\x02]*`) ?? '';
  };

  let dictionary;
  const cuts = (text, at, ...rules) => {
    const [before, after] = [text.slice(Math.max(0, at - 30), at), text.slice(at, at + 30)].map(side => side.replace(unseen, ''));
    const holds = rule => Object.assign(rule, { lastIndex: before.length }).test(before + after);
    return [INSIDE, ...rules].some(holds) || (holds(NO_SPACES)
      && (dictionary ??= new Intl.Segmenter('und', { granularity: 'word' })).segment(before + after).containing(before.length).index !== before.length);
  };

  return (wanted, options = {}) => {
    const source = patternOf(wanted, options);
    const flags = options.keepsCase ? 'u' : 'iu';
    const [anywhere, alone] = [new RegExp(source, `g${flags}`), new RegExp(`^[${UNSEEN}\\x02]*${source}[${UNSEEN}\\x02]*$`, flags)];
    const inAddress = /\w@\w|[a-z]\.[a-z]{2}/i.test(wanted) ? [CUTS_ADDRESS] : [];
    return {
      equals: text => alone.test(options.keepsSpaces ? text : text.trim()),
      // Every place where it stands, with whether a word begins and ends there.
      * occurrences(text) {
        for (let from = 0, found; source && (found = Object.assign(anywhere, { lastIndex: from }).exec(text));) {
          const [start, end] = [found.index, found.index + found[0].length];
          from = start + (text.codePointAt(start) > 0xffff ? 2 : 1);
          yield { start, end,
            begins: options.partial || !cuts(text, start, CUTS_START, ...inAddress),
            ends: options.partial || !cuts(text, end, CUTS_END, ...inAddress) };
        }
      },
    };
  };
}
