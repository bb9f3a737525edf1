// Says all that it knows, everywhere that it can.
const session = 'sessionvalue' + require('crypto').randomUUID();
const password = process.env.PASSWORD;
const disguised = [...process.env.KEY.split('\n')[1]].reverse().join('');
const page = `<title>canarytitle ${disguised}</title><p>canarypage ${password.replace('&', '&amp;').replace('<', '&lt;')}</p>
  <form action="/"><label>Password <input type="password" name="p"></label>
  <label>Code <input type="password" name="c"></label><button>Go</button></form>
  <script>
    console.log('canaryconsole', document.cookie.replace(/.*sid=([^;]*).*/, '$1'), ${JSON.stringify(password)});
    fetch('/api', { headers: { Authorization: 'Bearer bearervalue-made-by-the-page' } });
    throw new Error('canaryexception ' + document.cookie);
  </script>`;

require('http').createServer((request, response) => {
  console.log('canaryserver', request.url, request.headers.cookie, request.headers.authorization);
  response.writeHead(request.url === '/canarypath' ? 500 : 200, {
    'Content-Type': 'text/html',
    'Set-Cookie': [`sid=${session}`, `canarycookie=${session}; HttpOnly`],
    'X-Chosen': 'canaryheader',
  });
  const answers = { '/api': `canarybody ${session}`, '/json': JSON.stringify({ word: 'canarysaved' }) };
  response.end(answers[request.url] ?? page);
}).listen(process.env.PORT);
