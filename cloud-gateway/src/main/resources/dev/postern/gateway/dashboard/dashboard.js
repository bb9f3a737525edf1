// Every page works without this. It keeps pages up to date, copies commands and reads .env files.

async function refresh() {
  const live = document.getElementById('live');
  if (!live?.dataset.version) return;
  try {
    if (!document.hidden) {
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

function replace(live, page) {
  // A growing log follows its end, until the reader scrolls up or selects some of it.
  const reading = new Set([...live.querySelectorAll('.growing')].filter(log => !isAtEnd(log) || getSelection().containsNode(log, true) && !getSelection().isCollapsed));
  if (document.title !== page.title) document.title = document.getElementById('announcement').textContent = page.title;
  update(live, page.getElementById('live'));
  for (const log of live.querySelectorAll('.growing')) if (!reading.has(log)) log.scrollTop = log.scrollHeight;
}

const isAtEnd = log => log.scrollHeight - log.scrollTop - log.clientHeight < 4;

// Nodes that are still there stay in the page, and so do their selection, scrolling, focus and input.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (fresh.data.startsWith(old.data)) old.appendData(fresh.data.slice(old.length));
    else old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === 'open') continue;
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  const children = [...fresh.childNodes];
  const wanted = new Set(children.map(identity));
  let next = old.firstChild;
  for (const child of children) {
    const id = identity(child);
    let kept = next;
    // An element is looked for further on, since what stood before it may have gone.
    while (id && kept && identity(kept) !== id) kept = kept.nextSibling;
    if (!kept && id && next?.nodeName === child.nodeName && !wanted.has(identity(next))) kept = next;
    if (kept?.nodeName !== child.nodeName) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== kept) next = removed(next);
    next = kept.nextSibling;
    update(kept, child);
  }
  while (next) next = removed(next);
}

// What tells an element from its siblings, whatever has changed in the rest of it.
function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return '';
  return `${node.nodeName} ${node.id || node.querySelector('a')?.getAttribute('href') || node.textContent.trim().slice(0, 12)}`;
}

function removed(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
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

for (const log of document.querySelectorAll('.growing')) log.scrollTop = log.scrollHeight;
setTimeout(refresh, 1000);
