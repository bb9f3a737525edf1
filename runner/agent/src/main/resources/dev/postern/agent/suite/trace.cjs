// Reads from a trace what masking needs: the text of each page as it last was, which a screenshot may
// show, and the headers that may hold a credential.
const fs = require('fs');
const zlib = require('zlib');

const CREDENTIAL = /cookie|authorization|token|key/i;
const MAX_HEADERS = 100;

/** The JSON lines of the archive's files whose names match. Node.js has no reader of zip files. */
function* eventsIn(zip, names) {
  const end = zip.lastIndexOf('PK\x05\x06', undefined, 'latin1');
  for (let at = zip.readUInt32LE(end + 16), left = zip.readUInt16LE(end + 10); left > 0; left--) {
    const nameLength = zip.readUInt16LE(at + 28);
    if (names.test(zip.toString('utf8', at + 46, at + 46 + nameLength))) {
      const header = zip.readUInt32LE(at + 42);
      const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
      const stored = zip.subarray(start, start + zip.readUInt32LE(at + 20));
      const lines = (zip.readUInt16LE(at + 10) ? zlib.inflateRawSync(stored) : stored).toString().split('\n');
      for (const line of lines.filter(Boolean)) yield JSON.parse(line);
    }
    at += 46 + nameLength + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
}

// A node is a text, [name, attributes, ...children], or [[snapshots ago, position in post-order]].
const isElement = node => Array.isArray(node) && typeof node[0] === 'string';

function inPostOrder(node, nodes) {
  if (isElement(node)) node.slice(2).forEach(child => inPostOrder(child, nodes));
  if (isElement(node) || typeof node === 'string') nodes.push(node);
  return nodes;
}

function textsOf(snapshots) {
  const orders = [];
  function texts(node, at) {
    if (typeof node === 'string') return [node];
    if (!isElement(node)) {
      if (!Array.isArray(node[0])) return [];
      const earlier = at - node[0][0];
      orders[earlier] ??= inPostOrder(snapshots[earlier], []);
      return texts(orders[earlier][node[0][1]], earlier);
    }
    const [name, attributes = {}, ...children] = node;
    if (/^(style|script|head)$/i.test(name)) return [];
    const value = attributes.type === 'password' ? '' : (attributes.__playwright_value_ ?? attributes.value);
    const fields = [value, attributes.placeholder, attributes.alt].filter(Boolean).map(text => `\n${text}\n`);
    return fields.concat(children.flatMap(child => texts(child, at)));
  }
  return texts(snapshots.at(-1), snapshots.length - 1);
}

/** The text is undefined if the trace has no page. */
function readTrace(file) {
  const frames = new Map();
  const headers = new Set();
  for (const { type, snapshot } of eventsIn(fs.readFileSync(file), /\.(trace|network)$/)) {
    if (type === 'frame-snapshot') {
      if (!frames.has(snapshot.frameId)) frames.set(snapshot.frameId, []);
      frames.get(snapshot.frameId).push(snapshot.html);
    } else if (type === 'resource-snapshot') {
      for (const { name, value } of [...snapshot.request.headers, ...snapshot.response.headers]) {
        if (CREDENTIAL.test(name)) headers.add(`${name}: ${value}`);
      }
    }
  }
  // Both ways, since markup may split a secret, and may be all that parts it from the next word.
  const pages = [...frames.values()].map(textsOf).flatMap(texts => [texts.join(''), texts.join('\n')]);
  return { text: frames.size ? pages.join('\n') : undefined, headers: [...headers].slice(-MAX_HEADERS) };
}

module.exports = { readTrace };
