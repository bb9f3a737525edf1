// A shop with no dependencies, so that reviewing it needs no network.
const { createServer } = require("node:http");
const { readFileSync } = require("node:fs");

const items = [
  { name: "Green tea", price: 4 },
  { name: "Black tea", price: 3 },
  { name: "Coffee", price: 5 },
];

createServer((request, response) => {
  const url = new URL(request.url, "http://localhost");
  console.log(request.method, url.pathname);
  if (url.pathname === "/api/items") {
    const query = (url.searchParams.get("q") ?? "").toLowerCase();
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify(items.filter((item) => item.name.toLowerCase().includes(query))));
  } else if (url.pathname === "/") {
    response.setHeader("Content-Type", "text/html; charset=utf-8");
    response.end(readFileSync(`${__dirname}/index.html`));
  } else {
    response.writeHead(404).end("Not found");
  }
}).listen(process.env.PORT ?? 3000);
