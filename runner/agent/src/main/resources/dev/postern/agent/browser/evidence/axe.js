// Runs after axe-core, in a world of its own. One line for each rule that is seriously broken. A selector has no
// attribute values, which axe-core cuts, and no escapes: masking would know neither.
axe.run({ exclude: ['nextjs-portal', 'astro-dev-toolbar', '[id^=nuxt-devtools]'] }, {
  runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], resultTypes: ['violations'], iframes: false, preload: false, reporter: 'no-passes',
}).then(({ violations }) => violations.filter(rule => ['serious', 'critical'].includes(rule.impact)).map(({ help, id, nodes }) =>
  `${help} (${id}), at ${nodes[0].target.flat().join(' ').replace(/\$?="(?:\\.|[^"\\])*"/g, '').replaceAll('\\', '')}${nodes.length > 1 ? ` and ${nodes.length - 1} more` : ''}`))
