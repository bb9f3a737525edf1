// A shop whose pages show all that differs from run to run, and that signs a visitor out on a plain link.
const { randomBytes, randomUUID } = require('crypto');
const instance = Math.floor(Math.random() * 1e6);
const teas = [['Sencha', '4.50', '#8fb573'], ['Assam', '3.90', '#b5713f'], ['Oolong', '5.20', '#d0a23c']];
const layout = (request, title, body) => `<!doctype html><html lang="en"><title>${title}</title>
<style>
  body { margin: 0; font: 18px/1.5 system-ui, sans-serif; color: #23301f; background: #faf8f2 }
  nav { display: flex; gap: 28px; padding: 18px 60px; background: #2f4a2b } nav a { color: #fff; text-decoration: none }
  main, footer { padding: 12px 60px } footer { color: #555; font-size: 14px }
  ul { display: flex; gap: 28px; padding: 0; list-style: none }
  li { flex: 1; padding: 20px; background: #fff; border: 1px solid #ddd; border-radius: 12px } li a { color: inherit; font-size: 24px }
  .leaf { height: 150px; margin-bottom: 12px; border-radius: 8px }
  button { padding: 10px 22px; border: 0; border-radius: 8px; background: #2f6b3a; color: #fff; font: inherit }
  .spin { display: inline-block; animation: spin 1s linear infinite } @keyframes spin { to { rotate: 1turn } }
</style>
<nav><a href="/">Tea shop</a><a href="/about">About</a><a href="/offers">Offers</a><a href="/bye">Sign out</a></nav>
<main><h1>${title}</h1>${body}</main>
<footer><span class="spin">+</span> ${new Date().toISOString()} · instance ${instance} · ${request.headers.host} · ${randomBytes(5).toString('base64url')} · <b>Open from 09:00</b></footer>
<script>console.error('The old tracker failed for ${randomUUID()}')</script>`;
const pages = {
  '/': () => ['Our teas', `<ul>${teas.map(([name, price, colour], index) =>
    `<li><div class="leaf" style="background: ${colour}"></div><a href="/teas/${index + 1}">${name}</a><p>€ ${price}</p><button>Add to cart</button></li>`).join('')}</ul>`],
  '/teas/1': () => ['Sencha', '<form method="post" action="/order"><button>Order</button></form><p><a href="/teas/1/delete">Withdraw it</a></p>'],
  '/about': () => ['About', '<p>We have sold tea since 1921.</p>'],
  '/offers': () => ['Offers', '<p>None today.</p>'],
};
require('http').createServer((request, response) => {
  console.log(`${request.method} ${request.url}`);
  const page = pages[request.url];
  response.writeHead(page ? 200 : 404, { 'Content-Type': 'text/html; charset=utf-8' }).end(layout(request, ...(page?.() ?? ['Not found', ''])));
}).listen(process.env.PORT);
