// Every page works without this. It keeps pages up to date, copies commands and reads .env files.
const FOCUSABLE = 'a, button, input, summary, [tabindex]';

async function refresh() {
  const live = document.getElementById('live');
  if (!live?.dataset.version) return;
  try {
    if (!document.hidden && getSelection().isCollapsed) {
      const answer = await fetch(location.href, { headers: { Accept: 'text/html', 'Postern-Seen': live.dataset.version } });
      if (answer.redirected) return location.assign(answer.url);
      if (answer.status === 200) replace(live, new DOMParser().parseFromString(await answer.text(), 'text/html'));
      document.getElementById('stale').hidden = answer.ok;
    }
  } catch {
    document.getElementById('stale').hidden = false;
  }
  setTimeout(refresh, 1500);
}

// What the reader has opened or typed stays, and the keyboard keeps its place.
function replace(live, page) {
  const fresh = page.getElementById('live');
  const focused = live.contains(document.activeElement) && document.activeElement.outerHTML;
  for (const log of live.querySelectorAll('details[id]')) page.getElementById(log.id)?.toggleAttribute('open', log.open);
  for (const { id, checked, value } of live.querySelectorAll('input[id]')) Object.assign(page.getElementById(id) ?? {}, { checked, value });
  document.title = page.title;
  document.getElementById('announcement').textContent = page.title;
  live.replaceWith(fresh);
  [...fresh.querySelectorAll(FOCUSABLE)].find(each => each.outerHTML === focused)?.focus({ preventScroll: true });
}

document.addEventListener('click', async ({ target }) => {
  if (!target.matches('button.copy')) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = 'Copied';
});

// Only this script reads the file, so without it the page offers none.
const chooser = document.getElementById('env-file');
if (chooser) chooser.parentElement.hidden = false;
chooser?.addEventListener('change', async () => {
  chooser.setCustomValidity('');
  if (!chooser.files.length) return;
  try {
    chooser.form.elements.file.value = new TextDecoder('utf-8', { fatal: true }).decode(await chooser.files[0].arrayBuffer());
  } catch {
    chooser.value = '';
    chooser.setCustomValidity('The file is not UTF-8 text. Save it as UTF-8.');
    chooser.reportValidity();
  }
});
chooser?.addEventListener('blur', () => chooser.setCustomValidity(''));

// "Saved" stops being true of the page at the next keystroke.
document.addEventListener('input', () => {
  const done = document.querySelector('.done');
  if (!done) return;
  done.textContent = 'This page has changes that are not saved yet.';
  done.classList.replace('done', 'notice');
});
if (new URLSearchParams(location.search).has('saved')) history.replaceState(null, '', location.pathname);

setTimeout(refresh, 1000);
