// A control's value and states, as a person reads them.
{
  // Each way to write the value, the usual one first.
  values(element) {
    const [control, segments] = [controlOf(element), segmentsOf(element)];
    const password = [control, ...segments].some(each => each.type === 'password');
    const shown = each => tidy(each.innerText ?? each.textContent);
    const answer = (...values) => ({ password, values: values.filter(value => value != null).map(String) });
    if (segments.length) {
      if (segments[0].matches('input')) return answer(segments.map(segment => segment.value).join(segments[0].role === 'spinbutton' ? ' ' : ''));
      const whole = ancestryOf(segments[0]).find(each => each.contains(segments.at(-1)));
      return answer(segments.some(segment => /\d/.test(segment.textContent)) ? tidy(whole.textContent) : '');
    }
    if (control.matches('select')) {
      const chosen = [...control.selectedOptions];
      return answer(chosen.map(option => option.value).join(', '), chosen.map(option => tidy(option.label)).join(', '));
    }
    if (control.matches('input, textarea, output, progress, meter')) return answer(control.value);
    if (control.ariaValueNow ?? control.ariaValueText) return answer(control.ariaValueNow, control.ariaValueText);
    if (control.isContentEditable) {
      // Paragraphs are two line breaks apart in innerText, and an editor keeps one in an empty line.
      const text = control.innerText.replace(/[\u200b\ufeff]/g, '').replaceAll('\u00a0', ' ').replace(/\n+$/, '');
      return answer(control.querySelector('p') ? text.replace(/\n\n/g, '\n') : text);
    }
    if (control.matches('[role=listbox], [role=radiogroup]')) {
      return answer(allIn(control, '[role=option], [role=radio], [type=radio]').filter(option => option.ariaHidden !== 'true' && checkOf(option) === 'checked')
        .map(option => option.ariaLabel ?? shown(option.labels?.[0] ?? option)).join(', '));
    }
    if (control.matches('[role=combobox], [aria-haspopup]')) {
      const twin = [...control.parentNode.children].find(each => each.matches(':is(input, select)[aria-hidden=true]') && each.previousElementSibling === control);
      return answer(control.matches('[data-placeholder]') ? '' : shown(control), twin?.value || null);
    }
    return control.localName.includes('-') && typeof control.value === 'string' ? answer(control.value) : answer();
  },

  isIn(element, state) {
    const [control, segments] = [controlOf(element), segmentsOf(element)];
    const owner = ownerOf(element) ?? element;
    const disabled = segments.length ? segments.every(isDisabled) : isDisabled(control);
    const readOnly = segments.length ? segments.every(isReadOnly) : isReadOnly(control);
    const opening = [element, control].map(each => each.ariaExpanded ?? (each.localName === 'summary' ? each.parentNode : each).open).find(open => open != null);
    // The browser calls a required field invalid from the start, long before it tells anyone.
    const isInvalid = field => /^(true|grammar|spelling)$/.test(field.ariaInvalid) || field.matches('.is-invalid, :user-invalid, .was-validated :invalid')
      || (field.matches(':is(input, textarea, select):invalid') && !field.validity.valueMissing);
    const tests = {
      enabled: () => !disabled && !closest(control, '[inert]') && !(control.matches(BUTTON) && !control.matches('input')
        && getComputedStyle(control).pointerEvents === 'none' && getComputedStyle(document.body).pointerEvents !== 'none'),
      disabled: () => disabled,
      checked: () => checkOf(control) === 'checked',
      unchecked: () => checkOf(control) === 'unchecked',
      editable: () => (control.matches(FIELD) || control.isContentEditable || segments.length > 0) && !disabled && !readOnly,
      readonly: () => readOnly,
      focused: () => [element, control, ...segments].some(each => each.getRootNode().activeElement === each),
      empty: () => (owner.matches(FIELD) || (segments.length && element.role === 'group') ? !this.values(element).values[0] : !tidy(element.textContent)),
      expanded: () => String(opening) === 'true',
      collapsed: () => String(opening) === 'false',
      invalid: () => [element, control, ...segments, ...element.matches('form, fieldset') ? element.elements : []].some(isInvalid),
    };
    return { holds: tests[state]() };
  },

  toggle(element) {
    const control = controlOf(element);
    if (!checkOf(control)) return { obstacle: 'it is no checkbox, radio button, switch or toggle button' };
    return { state: checkOf(control), radio: control.matches('[type=radio], [role=radio], [role=menuitemradio]'), connected: element.isConnected };
  },
}
