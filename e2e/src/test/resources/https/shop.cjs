// An HTTPS server. As "application", its PORT only redirects to the port in its second argument.
const fs = require('fs');
const [role, securePort] = process.argv.slice(2);
const { PORT, SERVICE, OTHER } = process.env;

const home = (side) => `<title>Shop</title><h1>Shop</h1><script>
  const say = (textContent) => document.body.append(Object.assign(document.createElement('p'), { textContent }));
  const call = (name, port) => fetch('https://localhost:' + port).then(() => say(name + ' reached'), () => say(name + ' refused'));
  const open = (name, port) => Object.assign(new WebSocket('wss://localhost:' + port), {
    onopen: () => say(name + ' open'), onerror: () => say(name + ' refused') });
  call('service', ${SERVICE}); call('other', ${OTHER});
  open('main socket', location.port); open('side socket', ${side}); open('other socket', ${OTHER});
</script>`;

function answer(request, response) {
  console.error('request', request.url);
  const send = (status, body, headers) =>
    response.writeHead(status, { 'Content-Type': 'text/html', 'Access-Control-Allow-Origin': '*', ...headers }).end(body);
  if (request.url === '/away') send(302, '', { Location: `https://localhost:${OTHER}/` });
  else if (request.method === 'POST') send(303, '', { Location: '/me', 'Set-Cookie': '__Host-id=walrus-tusk; Secure; Path=/' });
  else if (request.url === '/login') send(200, '<form method=post><input name=user><input type=password name=password><button>Sign in</button></form>');
  else if (request.url === '/me') request.headers.cookie ? send(200, '<h1>Ann</h1>') : send(401, 'Nobody');
  else send(200, role === 'application' ? home(side.address().port) : '<h1>Plain</h1>');
}

function upgrade(request, socket) {
  console.error('request for a socket');
  const accept = require('crypto').createHash('sha1')
    .update(request.headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11').digest('base64');
  socket.on('error', () => {});
  socket.write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
}

const serve = (port) => require('https')
  .createServer({ key: fs.readFileSync('self.key'), cert: fs.readFileSync('self.pem') }, answer)
  .on('upgrade', upgrade).on('connection', () => console.error('connection'))
  .listen(port, 'localhost', () => console.error('listening'));

let side;
if (role === 'application') {
  require('http').createServer((request, response) =>
    response.writeHead(301, { Location: `https://localhost:${securePort}${request.url}` }).end())
    .listen(PORT, 'localhost', () => { side = serve(0).on('listening', () => serve(securePort)); });
} else serve(PORT);
