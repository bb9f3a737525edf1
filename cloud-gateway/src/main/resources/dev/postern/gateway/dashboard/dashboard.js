// Every page works without this. It keeps pages up to date, copies commands and reads .env files.
const FOCUSABLE = 'a, button, summary, [tabindex]';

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

// What the reader has opened stays open, and the keyboard keeps its place.
function replace(live, page) {
  const fresh = page.getElementById('live');
  const focused = live.contains(document.activeElement) && document.activeElement.outerHTML;
  for (const log of live.querySelectorAll('details[id]')) page.getElementById(log.id)?.toggleAttribute('open', log.open);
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

document.getElementById('env-file')?.addEventListener('change', async ({ target }) => {
  try {
    target.form.elements.file.value = new TextDecoder('utf-8', { fatal: true }).decode(await target.files[0]?.arrayBuffer());
    target.setCustomValidity('');
  } catch {
    target.setCustomValidity('The file is not UTF-8 text. Save it as UTF-8.');
    target.reportValidity();
  }
});

setTimeout(refresh, 1000);
