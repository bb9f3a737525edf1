// Reads the credentials in a trace: its headers, and what its password fields held.
const fs = require('fs');
const zlib = require('zlib');

const CREDENTIAL = /cookie|authorization|token|key/i;
/** Tests sign in with "test" or "admin", and masking those would take them out of every title and page. */
const WORD = /^[a-z]{0,8}$/i;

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

/** A node is a text, [name, attributes, ...children], or a reference to a node of an earlier snapshot. */
function passwordsIn(node) {
  if (!Array.isArray(node) || typeof node[0] !== 'string') return [];
  const [, attributes = {}, ...children] = node;
  return attributes.type === 'password' ? [attributes.__playwright_value_ ?? attributes.value] : children.flatMap(passwordsIn);
}

function* credentialsIn(file) {
  for (const { type, snapshot } of eventsIn(fs.readFileSync(file), /\.(trace|network)$/)) {
    if (type === 'frame-snapshot') {
      yield* passwordsIn(snapshot.html).filter(password => password && !WORD.test(password)).map(password => ({ password }));
    } else if (type === 'resource-snapshot') {
      const headers = [...snapshot.request.headers, ...snapshot.response.headers];
      yield* headers.filter(({ name }) => CREDENTIAL.test(name)).map(({ name, value }) => ({ header: `${name}: ${value}` }));
    }
  }
}

module.exports = { credentialsIn };
