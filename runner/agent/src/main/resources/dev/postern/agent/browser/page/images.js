// Work on pictures and texts, in a page of Postern's own. Bytes come and go as base64.
const decode = data => createImageBitmap(new Blob([Uint8Array.fromBase64(data)]));
const encode = async canvas => (await (await canvas.convertToBlob()).bytes()).toBase64();

function paper(width, height) {
  const pen = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  pen.fillStyle = '#fff';
  pen.fillRect(0, 0, width, height);
  pen.imageSmoothingQuality = 'high';
  return pen;
}

async function compare({ reference, actual, ignored, maxPixels }) {
  const [design, page] = [await decode(reference).catch(() => null), await decode(actual)];
  if (!design) return { problem: 'is not a PNG or JPEG image' };
  // A design is often exported at two or three times its size.
  const scale = [2, 3].find(factor => Math.abs(design.width - factor * page.width) <= factor) ?? 1;
  const size = [design.width, design.height].map(side => Math.ceil(side / scale));
  const [width, height] = [Math.max(size[0], page.width), Math.max(size[1], page.height)];
  if (width * height > maxPixels) return { problem: 'or the page is larger than the limit of 16 million pixels' };
  const wanted = paper(...size);
  wanted.drawImage(design, 0, 0, ...size);
  const [a, b] = [wanted.canvas, page].map(picture => {
    const pen = paper(width, height);
    pen.drawImage(picture, 0, 0);
    return pen.getImageData(0, 0, width, height).data;
  });
  const skipped = new Uint8Array(width * height);
  for (const [x, y, wide, high] of ignored) {
    const [from, to] = [Math.floor(x), Math.ceil(x + wide)].map(side => Math.min(width, Math.max(0, side)));
    for (let row = Math.max(0, Math.floor(y)); row < Math.min(height, y + high); row++) skipped.fill(1, row * width + from, row * width + to);
  }
  // Edges are smoothed differently from one renderer to the next, so a colour need only lie within its neighbours'.
  const SLACK = 16;
  const fits = (one, other, x, y) => [0, 1, 2].every(channel => {
    let [least, most] = [255, 0];
    for (let row = Math.max(0, y - 1); row <= Math.min(height - 1, y + 1); row++) {
      for (let column = Math.max(0, x - 1); column <= Math.min(width - 1, x + 1); column++) {
        const value = other[(row * width + column) * 4 + channel];
        [least, most] = [Math.min(least, value), Math.max(most, value)];
      }
    }
    const value = one[(y * width + x) * 4 + channel];
    return value >= least - SLACK && value <= most + SLACK;
  });
  const marks = new ImageData(width, height);
  const pixels = new Uint32Array(marks.data.buffer);
  let [compared, different] = [0, 0];
  for (let index = 0; index < width * height; index++) {
    const [x, y, at] = [index % width, Math.floor(index / width), index * 4];
    if (skipped[index]) {
      pixels[index] = (x + y) % 12 < 2 ? 0xffc8b4a0 : 0xfffaf0e6;
      continue;
    }
    const outside = x > Math.min(size[0], page.width) || y > Math.min(size[1], page.height);
    const same = a[at] === b[at] && a[at + 1] === b[at + 1] && a[at + 2] === b[at + 2];
    const differs = outside || !(same || (fits(a, b, x, y) && fits(b, a, x, y)));
    compared++;
    different += differs;
    pixels[index] = differs ? 0xff2d23e0 : 0xff000000 + 0x010101 * (204 + Math.floor((b[at] + b[at + 1] + b[at + 2]) / 15));
  }
  if (!compared) return { problem: 'has no part that is not ignored' };
  const difference = paper(width, height);
  difference.putImageData(marks, 0, 0);
  return { percent: (100 * different) / compared, wantedSize: size.join('x'), actualSize: `${page.width}x${page.height}`,
    reference: await encode(wanted.canvas), difference: await encode(difference.canvas) };
}

async function card([title, colour, lines]) {
  const pen = paper(800, 72 + 26 * lines.length);
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 800, 40);
  pen.fillStyle = '#fff';
  pen.font = '600 16px system-ui, sans-serif';
  pen.fillText(title, 16, 26, 768);
  pen.fillStyle = '#1b1f26';
  pen.font = '15px "Liberation Mono", monospace';
  lines.forEach((line, index) => pen.fillText(line, 16, 72 + 26 * index, 768));
  return encode(pen.canvas);
}

async function paint({ picture, boxes, colour, notice }) {
  const image = await decode(picture);
  const pen = paper(image.width, image.height);
  pen.drawImage(image, 0, 0);
  pen.fillStyle = colour;
  boxes.forEach(box => pen.fillRect(...box));
  pen.fillStyle = '#fff';
  pen.font = '16px system-ui, sans-serif';
  pen.fillText(notice, 16, 32);
  return encode(pen.canvas);
}

// For texts that come from no page. The words are those of words.js.
const matcher = words();
const readsAs = ([text, wanted, options]) => matcher(wanted, options).equals(text);
const holdsText = ([text, wanted, options]) => matcher(wanted, options).occurrences(text).some(({ begins, ends }) => begins && ends);
const placeOf = ([text, wanted, options]) => matcher(wanted, options).occurrences(text).next().value;
