// A page that a server rendered shows its buttons before it listens to them.
element => {
  if (!element.isConnected) return true;
  if (self[Symbol.for('postern')]?.isReacting()) return false;
  if (element.closest('astro-island[ssr]')) {
    element.scrollIntoViewIfNeeded();
    return false;
  }
  if (self.__next_f || self.__NEXT_DATA__ || self.__reactRouterContext || self.__remixContext) {
    return Object.keys(element).some(key => key.startsWith('__reactProps'));
  }
  const nuxt = element.closest('#__nuxt');
  if (nuxt) return Boolean(nuxt.__vue_app__) && !nuxt.__vue_app__.$nuxt?.isHydrating;
  if (Object.keys(self).some(key => key.startsWith('__sveltekit_'))) return Boolean(document.getElementById('svelte-announcer'));
  return !element.closest('[ngh]');
}
