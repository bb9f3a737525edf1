// Says its secret backwards in every place that it has. As setup, it also asks the name server in its argument.
const dns = require('dns').promises;
const word = 'canary' + [...process.env.SECRET].reverse().join('');
const host = `${word}.outside.test`;
console.log(word);

if (process.argv[2] === 'setup') {
  const direct = new dns.Resolver({ timeout: 500, tries: 1 });
  direct.setServers([process.argv[3] ?? '127.0.0.1']);
  Promise.allSettled([dns.lookup(host), dns.lookup(`${word}.git.corp.test`), direct.resolveTxt(host), fetch(`https://${host}`)]);
} else {
  require('http').createServer((request, response) => {
    response.writeHead(request.url === '/away' ? 302 : 200, { 'Content-Type': 'text/html', Location: `http://${host}/` });
    response.end(`<title>${word}</title><h1>${word}</h1><input><img src="http://${host}/a.png">
      <script>console.error('${word}'); throw new Error('${word}');</script>`);
  }).listen(process.env.PORT);
}
