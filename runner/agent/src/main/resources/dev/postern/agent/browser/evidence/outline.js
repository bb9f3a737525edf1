// Draws a labelled box round an element, or round the window if the element is the root or is gone.
(element, [label, colour]) => {
  const whole = element === document.documentElement || !element.isConnected || !element.checkVisibility();
  if (!whole) element.scrollIntoViewIfNeeded();
  const near = element.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const [width, height] = [Math.min(innerWidth, clientWidth), document.compatMode === 'CSS1Compat' ? clientHeight : innerHeight];
  const [left, top, right, bottom] = whole ? [0, 0, width, height]
    : [Math.max(0, near.left - 6), Math.max(0, near.top - 6), Math.min(width, near.right + 6), Math.min(height, near.bottom + 6)];
  const draw = (style, text) => {
    const box = document.createElement('postern-outline');
    box.style.cssText = `all: initial; position: fixed; box-sizing: border-box; pointer-events: none; ${style}`;
    box.textContent = text;
    // As a popover it lies above modal dialogs too.
    box.popover = 'manual';
    document.documentElement.appendChild(box).showPopover();
  };
  draw(`left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px;
    border: 3px solid ${colour}; border-radius: ${whole ? 0 : 5}px; box-shadow: 0 0 0 1px #fff`, '');
  draw(`${left > width / 2 ? `right: ${width - right}px` : `left: ${left}px`};
    top: ${top >= 28 ? top - 26 : Math.min(bottom + 2, height - 24)}px; max-width: ${width / 2}px; padding: 0 8px; border-radius: 4px;
    background: ${colour}; color: #fff; font: 600 14px/24px system-ui, sans-serif; white-space: nowrap; overflow: hidden; text-overflow: ellipsis`, label);
}
