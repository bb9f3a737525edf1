// The options of a select element, or of a list that the page draws itself.
{
  kind: element => ({ native: controlOf(element).matches('select') }),

  choose(element, wanted) {
    const select = controlOf(element);
    if (wanted.length > 1 && !select.multiple) return { obstacle: 'it takes only one option' };
    const offered = [...select.options].filter(option => getComputedStyle(option).display !== 'none');
    const chosen = wanted.map(text => offered.find(option => option.value === text || tidy(option.label) === tidy(text)));
    if (!chosen.every(Boolean)) return { obstacle: offered.length ? 'it offers' : 'it has no options', offered: offered.map(option => option.label) };
    if (chosen.some(option => option.matches(':disabled'))) return { obstacle: 'that option is disabled' };
    select.focus();
    // Choosing what is already chosen tells the page nothing.
    if ([...select.options].every(option => option.selected === chosen.includes(option))) return {};
    select.selectedIndex = -1;
    chosen.forEach(option => (option.selected = true));
    select.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    select.dispatchEvent(new Event('change', { bubbles: true }));
    return {};
  },

  // Made before the list opens, since one that the control does not name is known by being new.
  drawnList(element) {
    const control = element.matches('[role=listbox]') ? element : controlOf(element);
    const LIST = roles('listbox menu tree');
    const shownLists = () => allIn(document, LIST).filter(list => isShown(list) && list.firstElementChild);
    const earlier = control.ariaExpanded === 'true' ? [] : shownLists();
    const lists = () => {
      if (control.matches(LIST)) return [control];
      const ids = new Set([element, control].flatMap(each => ['aria-controls', 'aria-owns'].flatMap(name => each.getAttribute(name)?.split(' ') ?? [])));
      const named = [...ids].map(id => control.getRootNode().getElementById?.(id)).filter(list => list && isShown(list));
      const next = control.ariaExpanded === 'true' && control.nextElementSibling;
      return [named, shownLists().filter(list => !earlier.includes(list)), next && isShown(next) ? [next] : []].find(found => found.length) ?? [];
    };
    const options = () => [roles('option menuitem menuitemradio menuitemcheckbox treeitem'), 'a, button', 'li']
      .map(selector => lists().flatMap(list => allIn(list, selector)).filter(isShown)).find(found => found.length) ?? [];
    // An option may have a description under its name.
    const namesOf = option => [option.innerText, option.ariaLabel, option.dataset.value, option.getAttribute('value'), option.innerText.trim().split('\n')[0]];
    const named = text => {
      const all = options().map(option => ({ option, names: namesOf(option).map(name => name && tidy(name).toLowerCase()) }));
      return (all.find(({ option }) => tidy(option.innerText) === tidy(text)) ?? all.find(({ names }) => names.includes(tidy(text).toLowerCase())))?.option ?? null;
    };
    const takesMany = () => lists().some(list => list.ariaMultiSelectable === 'true');
    return {
      state: () => ({
        open: control.matches(LIST) || (control.ariaExpanded ? control.ariaExpanded === 'true' : options().length > 0),
        popup: !control.matches(LIST),
        searchable: isTyped(control) && !isReadOnly(control),
        many: takesMany(),
        offered: options().map(option => tidy(option.innerText)),
      }),
      option: named,
      isChosen: text => ({ chosen: takesMany() && checkOf(named(text) ?? control) === 'checked' }),
      surplus: wanted => ({ offered: options().filter(option => checkOf(option) === 'checked' && !wanted.map(named).includes(option)).map(option => tidy(option.innerText)) }),
      // A long list makes its rows only as they come into view.
      scrollOn() {
        const scroller = ancestryOf(options().at(-1)).find(each => /auto|scroll/.test(getComputedStyle(each).overflowY) && each.scrollHeight > each.clientHeight);
        if (!scroller?.matches('html, body')) scroller?.scrollBy({ top: scroller.clientHeight, behavior: 'instant' });
        return {};
      },
    };
  },
}
