// Serves the study's pages from site/, and answers for the pages' own requests:
//   /answer?after=MS&status=N&type=MEDIA&body=TEXT&location=PATH   for any method
//   /never                                                         which stays open
//   /events                                                        a stream of events that says Connected, and stays open
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

function send(response, status, type, body) {
  response.writeHead(status, { 'Content-Type': `${type}; charset=utf-8`, 'Cache-Control': 'no-store' }).end(body);
}

http.createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  request.resume();
  if (pathname === '/never') return;
  if (pathname === '/events') {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: Connected\n\n');
    return;
  }
  if (pathname === '/answer') {
    const { after = 0, status = 200, type = 'text/plain', body = '', location } = Object.fromEntries(searchParams);
    if (location) response.setHeader('Location', location);
    setTimeout(send, Number(after), response, Number(status), type, body);
    return;
  }
  const file = path.join('site', pathname.replace(/\/$/, '/index.html'));
  fs.readFile(file, (error, content) =>
    error
      ? send(response, 404, 'text/html', '<!doctype html><h1>Not found</h1>')
      : send(response, 200, TYPES[path.extname(file)] ?? 'text/plain', content));
}).listen(process.env.PORT, '127.0.0.1');
