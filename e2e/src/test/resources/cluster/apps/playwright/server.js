import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

const key = process.env.API_KEY ?? '';
const pages = {
  '/': '<h1>Teas</h1><input type=file aria-label=Label onchange="this.files[0].text().then(text => document.title = text)"><a href=/list download>List</a>',
  '/list': 'Sencha',
  '/key': `<h1>Settings</h1><p><b>${key.slice(0, 3)}</b>${key.slice(3)}</p><button onclick="this.remove()">Close</button>`,
};

createServer((request, response) => {
  if (request.url === '/crash') process.exit(3);
  if (request.url === '/login') response.setHeader('Set-Cookie', `session=session-${randomUUID()}`);
  const page = request.url === '/account' ? (request.headers.cookie ? 'Signed in' : 'Signed out') : pages[request.url];
  if (request.url === '/account') console.log(`Served ${request.headers.cookie?.split('=')[1]}`);
  response.writeHead(200, { 'Content-Type': 'text/html' }).end(`<html lang=en><title>Shop</title><main>${page ?? ''}</main>`);
}).listen(process.env.PORT);
