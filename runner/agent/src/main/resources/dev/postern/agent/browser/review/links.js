// Each link of the page that only opens another, as its address and what names it. A closed menu's links count too.
anchors => anchors.filter(anchor => typeof anchor.href === 'string' && anchor.href.length <= 2000 && !anchor.matches(
  '[download], [data-method]:not([data-method=get i]), [data-turbo-method]:not([data-turbo-method=get i]), [data-confirm], [data-turbo-confirm],'
  + '[hx-post], [hx-put], [hx-patch], [hx-delete], [onclick*="confirm("], [onclick*="submit("], [aria-disabled=true], .disabled, .disabled > *'))
  .slice(0, 5000)
  .map(anchor => [anchor.href, [anchor.textContent, anchor.ariaLabel, anchor.title, anchor.querySelector('[alt]')?.getAttribute('alt')].join(' ').trim().slice(0, 200)])
