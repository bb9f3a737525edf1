// Says all that it knows, everywhere that it can.
const session = 'sessionvalue' + require('crypto').randomUUID();
const password = process.env.PASSWORD;
const page = `<title>canarytitle</title><p>canarypage ${password.replace('&', '&amp;').replace('<', '&lt;')}</p>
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
  response.end(request.url === '/api' ? `canarybody ${session}` : page);
}).listen(process.env.PORT);
