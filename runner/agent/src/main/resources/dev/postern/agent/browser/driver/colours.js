// The colours that styles and pictures paint. A colour is { channels: [red, green, blue], alpha }.
memo => {
  const OPAQUE = 0.95;
  // Of the eye, to red, green and blue.
  const SENSITIVITY = [0.3, 0.59, 0.11];
  const pixelsOf = (size, draw) => {
    const pen = new OffscreenCanvas(size, size).getContext('2d', { willReadFrequently: true });
    draw(pen);
    return [...pen.getImageData(0, 0, size, size).data];
  };
  const COLOUR = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;
  const ADDRESS = /url\("((?:\\.|[^"\\])*)"\)/g;
  const alphaOf = css => Number(css.match(/(?:^rgba\(.*,|\/) *([\d.e-]+)\)$/)?.[1] ?? 1);
  const colourOf = memo(css => ({
    alpha: alphaOf(css),
    channels: (css.startsWith('rgb') ? css.match(/[\d.]+/g).map(Number) : pixelsOf(1, pen => Object.assign(pen, { fillStyle: css }).fillRect(0, 0, 1, 1))).slice(0, 3),
  }));
  const coloursIn = memo(css => (css.replace(ADDRESS, '').match(COLOUR) ?? []).map(colourOf));

  // One that the page has loaded is there at once.
  const pictureAt = memo(src => Object.assign(new Image(), { src }));
  const picturesIn = css => [...css.matchAll(ADDRESS)].map(([, address]) => pictureAt(address.replace(/\\(.)/g, '$1')));
  const opaque = new Map();
  const isOpaquePicture = picture => {
    if (!picture.complete || !picture.naturalWidth) return false;
    const address = picture.currentSrc;
    try {
      if (!opaque.has(address)) opaque.set(address, pixelsOf(16, pen => pen.drawImage(picture, 0, 0, 16, 16)).every((value, index) => index % 4 < 3 || value >= 255 * OPAQUE));
    } catch {
      // Another origin's pixels cannot be read, and a JPEG has no transparent ones.
      opaque.set(address, /\.jpe?g\b/i.test(address));
    }
    return opaque.get(address);
  };

  return {
    OPAQUE, alphaOf, coloursIn,
    // By how much, out of 255, these colours change the given one at most, when they are painted over it.
    contrast: (colour, others) => Math.max(0, ...others.map(({ channels, alpha }) => alpha
      * Math.sqrt(channels.reduce((sum, value, index) => sum + SENSITIVITY[index] * (value - colour.channels[index]) ** 2, 0)))),
    showsPicture: css => css.includes('paint(') || picturesIn(css).some(picture => picture.naturalWidth > 0),
    // Whether its colour or its gradient fills the box.
    isSolid: style => style.backgroundClip !== 'text' && (alphaOf(style.backgroundColor) >= OPAQUE
      || (/gradient/.test(style.backgroundImage) && !/rgba|\/|url/.test(style.backgroundImage) && style.backgroundRepeat === 'repeat')),
    isFilledByPicture: (element, style) => (element.matches('img') ? /fill|cover/.test(style.objectFit) && isOpaquePicture(element)
      : style.backgroundSize === 'cover' && style.backgroundClip !== 'text' && picturesIn(style.backgroundImage).some(isOpaquePicture)),
  };
}
