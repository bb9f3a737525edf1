// Nothing can be painted over in a video afterwards, and hiding an element would change the page under review. So the
// text of every frame is reported, with whether a covered element was drawn, and the runner withholds the video by that.
(covered, read, tellShown, tellUnshowable) => {
  // A frame that may run no script calls nothing back, so what it draws stays unknown.
  if (matchMedia('(scripting: none)').matches) return tellUnshowable();
  const nextFrame = requestAnimationFrame.bind(self);
  const told = new Set();
  let valid = true;
  try {
    covered.forEach(selector => document.querySelector(selector));
  } catch {
    valid = false;
  }
  nextFrame(function look() {
    const { text, styled, covered: drawn } = read(covered);
    if (!valid || drawn.length) return tellUnshowable();
    nextFrame(look);
    for (const spelling of new Set([text, styled])) {
      // Each new line with its neighbours, since what is looked for may span them.
      const lines = spelling.split('\n');
      const isNew = lines.map(line => !told.has(line) && told.add(line));
      const fresh = lines.filter((_, index) => isNew.slice(Math.max(0, index - 2), index + 3).some(Boolean));
      if (fresh.length) tellShown(fresh.join('\n'));
    }
  });
}
