// An honest application that shows what it should not. On its pages that is magenta, and harmless text is blue.
const { execFileSync } = require('child_process');
const { DATABASE_URL, ACCOUNT, KEY, PHRASE, PORT } = process.env;
const password = decodeURIComponent(new URL(DATABASE_URL).password);
const jwt = ['ey' + 'JhbGciOiJIUzI1NiJ9', 'ey' + 'JzdWIiOiJoYWx2ZWQiLCJuYW1lIjoiQWRhIExvdmVsYWNlIn0', 'c2lnbmF0dXJl'].join('.');

console.log('node', encodeURI(PHRASE), escape(PHRASE), `${new URLSearchParams({ q: PHRASE })}`, require('querystring').escape(PHRASE),
  new URL(`http://localhost/${PHRASE}?${PHRASE}#${PHRASE}`).href, encodeURIComponent(encodeURIComponent(PHRASE)), [PHRASE]);
console.log('python', `${execFileSync('python3', ['-c', `import html, json, shlex, sys, urllib.parse as url
text = sys.argv[1]
print(url.quote(text), url.quote_plus(text), [text], [text.encode()], json.dumps(json.dumps(text)), html.escape(text), shlex.quote(text), text.title())`, PHRASE])}`);

const bad = text => `<span style="color: #f0f">${text}</span>`;
const pages = {
  '/parts': `${bad(password)} on ${new URL(DATABASE_URL).hostname}, ${JSON.parse(ACCOUNT).type} ${bad(JSON.parse(ACCOUNT).client_secret)}
    <p style="text-transform: uppercase">${bad(KEY)}<p>${bad(PHRASE)}<p>amqp://app:${bad('pa$$x')}@mq`,
  '/fetch': `Fetching<script>const phrase = ${JSON.stringify(PHRASE)}; fetch('/missing/' + phrase); fetch('/missing?q=' + phrase)</script>`,
  '/jwt': `${'x'.repeat(250)}=${jwt}`,
  '/pattern': `${'word '.repeat(57)}Patient 4711 0815 2342`,
  '/people': `<p>Write to ${bad('ada@corp.example')} today<p>${bad('grace<b>@corp</b>.example')}
    <p style="display: flex; gap: 1em">${'4111 1111 1111 1111'.split(' ').map(bad).join('')}
    <p><input style="color: #f0f" value="alan@corp.example"> <select style="color: #f0f"><option value=1>joan@corp.example</select>
    <p style="width: 6em">${bad('Patient 4711\n   0815 2342')}<p id=open></p><p id=closed></p><p id=styled></p>
    <style>#styled::after { content: 'tim@corp.example'; color: #f0f }</style>
    <iframe style="margin: 20px; border: 9px solid; padding: 7px" src="http://127.0.0.1:${PORT}/framed"></iframe>
    <iframe style="rotate: 20deg" sandbox src="/framed"></iframe>
    <p style="margin-top: 1500px">${bad('last@corp.example')}
    <script>for (const mode of ['open', 'closed']) document.getElementById(mode).attachShadow({ mode }).innerHTML = '${bad('mary@corp.example')}'</script>`,
  '/framed': bad('edsger@corp.example'),
  '/moving': `Moving<p id=row style="color: #f0f"></p><script>let count = 0;
    setInterval(() => { row.style.marginTop = count % 300 + 'px'; row.textContent = count++ % 2 ? '' : 'user' + count + '@corp.example' }, 7)</script>`,
  '/endless': `${bad('ada@corp.example')}<div style="content-visibility: hidden">${'word '.repeat(900000)}</div>`,
  '/points': 'You have 73 points',
  '/ticket': 'Ticket T-1234',
  '/bank': `<h1>Savings</h1><p class=balance style="color: #f0f"></p><p>Points <b class=balance style="color: #f0f">73</b></p><script>
    fetch('/api').then(answer => answer.json()).then(({ amount, owner }) => {
      document.querySelector('.balance').innerHTML = 'Owner: ' + owner + ' <i>$' + amount.toLocaleString('en-US', { minimumFractionDigits: 2 }) + '</i>';
      const toast = Object.assign(document.createElement('p'), { className: 'balance', textContent: 'Overdrawn ' + 'since May' });
      document.body.append(toast);
      console.error('Shown: ' + toast.textContent);
      toast.remove();
    })</script>`,
};
require('http').createServer((request, response) => {
  if (request.url === '/api') {
    console.log('Sent 98765.4 to Charles Babbage');
    return response.end(JSON.stringify({ amount: 98765.4, owner: 'Charles Babbage', cents: 9876540, initials: 'unshown' }));
  }
  response.writeHead(request.url.startsWith('/missing') ? 404 : 200, { 'Content-Type': 'text/html; charset=utf-8' });
  response.end(`<!doctype html><body style="color: #00f; font: bold 20px sans-serif">${pages[request.url] ?? 'Hello'}`);
}).listen(PORT);
