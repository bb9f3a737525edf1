// A popup or a frame may keep its window for its second document, and then no init script runs again by itself.
// Observers and animation frames end with the first document, so the script is run once more here.
(script, ...given) => {
  script(...given);
  // A frame that may run no script logs an error for each listener that it would have called.
  if (location.protocol !== 'about:' || matchMedia('(scripting: none)').matches) return;
  let served = document;
  const again = () => {
    if (served === document) return;
    served = document;
    script(...given);
  };
  // The task comes before the new document's own scripts, and fails if the frame is removed. The event comes before any drawing.
  addEventListener('pagehide', () => scheduler.postTask(() => {}, { priority: 'user-blocking' }).then(again, () => {}));
  addEventListener('pagereveal', again);
}
