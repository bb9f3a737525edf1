// Serves a directory as static hosts do: /about is about.html or about/index.html.
const { createReadStream, statSync } = require("fs");
const { extname, join, normalize } = require("path");
const { createServer } = require("http");

const types = {
  ".html": "text/html; charset=utf-8", ".htm": "text/html; charset=utf-8", ".css": "text/css", ".txt": "text/plain; charset=utf-8",
  ".js": "text/javascript", ".mjs": "text/javascript", ".json": "application/json", ".xml": "application/xml",
  ".wasm": "application/wasm", ".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg",
  ".gif": "image/gif", ".webp": "image/webp", ".avif": "image/avif", ".ico": "image/x-icon", ".woff2": "font/woff2",
  ".mp4": "video/mp4", ".webm": "video/webm", ".pdf": "application/pdf",
};

// What belongs to the repository and not to the site. postern-static has the same pattern.
const hidden = /\/(\.(?!well-known(\/|$))|postern\.ya?ml(\/|$))/i;

createServer((request, response) => {
  console.log(request.method, request.url);
  try {
    const url = new URL(`http://localhost${request.url}`);
    const name = normalize(decodeURIComponent(url.pathname));
    const path = join(process.argv[2], name);
    const file = !hidden.test(name) && [path, `${path}.html`, join(path, "index.html")].find((each) => statSync(each, { throwIfNoEntry: false })?.isFile());
    if (file === join(path, "index.html") && !url.pathname.endsWith("/")) {
      return response.writeHead(301, { Location: `${url.pathname}/${url.search}` }).end();
    }
    if (file) {
      response.setHeader("Content-Type", types[extname(file).toLowerCase()] ?? "application/octet-stream");
      return createReadStream(file).on("error", () => response.destroy()).pipe(response);
    }
  } catch {
    // A path that names no file.
  }
  response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found");
}).listen(process.env.PORT, "127.0.0.1");
