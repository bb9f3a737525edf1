// Keeps the text that each screenshot shows, for the release gate to check.
const { createHash } = require('crypto');
const fs = require('fs');
const path = require('path');
const { setTimeout } = require('timers/promises');
const { job } = require('./job.cjs');

/** A page that spins or has a dialog open never answers. */
const READ_MILLIS = 3000;

/** By the picture's content, since Playwright moves and renames its files. */
const shownTextFile = png => path.join(job.scratch, `shown-${createHash('sha256').update(png).digest('hex')}.txt`);

/** Undefined unless every frame answered. */
function textOf(page) {
  const frames = page.frames().filter(frame => frame.url());
  // As an internal call, which the trace does not record.
  const read = frame => page._wrapApiCall(() => frame.evaluate(job.readText), { internal: true });
  const texts = Promise.all(frames.map(read)).then(all => all.join('\n'));
  return Promise.race([texts.catch(() => undefined), setTimeout(READ_MILLIS, undefined, { ref: false })]);
}

/** Reads the page before and after `take`. Without its text, the agent keeps no picture. */
async function noteShownText(page, take, picturesIn) {
  const before = await textOf(page);
  const taken = await take();
  const after = before === undefined ? undefined : await textOf(page);
  if (after !== undefined) {
    const text = before === after ? after : `${before}\n${after}`;
    picturesIn(taken).filter(Boolean).forEach(png => fs.writeFileSync(shownTextFile(png), text));
  }
  return taken;
}

module.exports = { noteShownText, shownTextFile };
