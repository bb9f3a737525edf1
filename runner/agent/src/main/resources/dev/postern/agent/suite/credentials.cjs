// Reports each credential that the tests meet once, so that it is masked.
const { report } = require('./job.cjs');

const noted = new Set();

/** `credential` has a header, as "name: value", or a password. */
function noteCredential(credential) {
  const key = JSON.stringify(credential);
  if (!noted.has(key)) report(credential);
  noted.add(key);
}

function noteCookies(cookies) {
  cookies.forEach(({ value }) => noteCredential({ header: `cookie: name=${value}` }));
  return cookies;
}

module.exports = { noteCookies, noteCredential };
