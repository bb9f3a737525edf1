// What the element has, if that is not what is wanted. A probe computes the wanted value, so that "red" is rgb(255, 0, 0).
([element], [name, wanted]) => {
  const property = name.startsWith('--') ? name : name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
  if (!CSS.supports(property, wanted)) return { invalid: true };
  const own = getComputedStyle(element);
  const actual = own.getPropertyValue(property).trim();
  const probe = document.documentElement.appendChild(document.createElement('postern-probe'));
  probe.style.cssText = `display: none; border-style: solid; outline-style: solid; font-size: ${own.fontSize}`;
  probe.style.setProperty(property, wanted, 'important');
  const computed = getComputedStyle(probe).getPropertyValue(property).trim();
  probe.remove();
  self[Symbol.for('postern')]?.overlook();
  return actual === wanted || actual === computed ? {} : { actual };
}
