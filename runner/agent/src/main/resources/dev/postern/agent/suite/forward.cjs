// A thread that joins each connection to one port of loopback with a connection to another. It sets
// its state to 1 once it listens, and to 2 if the port is taken.
const net = require('net');
const { from, to, state } = require('worker_threads').workerData;

// Servers that bind "localhost" take either address, depending on the hosts file.
function join(client, [host, ...others]) {
  const server = net.connect({ host, port: to, allowHalfOpen: true, noDelay: true });
  let connected = false;
  server.on('connect', () => {
    connected = true;
    client.pipe(server).pipe(client);
  });
  server.on('error', () => (connected || !others.length ? client.destroy() : join(client, others)));
  client.on('error', () => server.destroy());
}

/** Resolves to the error's code, if there is one. */
const listen = host =>
  new Promise(resolve =>
    net
      .createServer({ allowHalfOpen: true, noDelay: true }, client => join(client, ['127.0.0.1', '::1']))
      .on('error', error => resolve(error.code))
      .listen(from, host, resolve),
  );

Promise.all([listen('127.0.0.1'), listen('::1')]).then(([ipv4, ipv6]) => {
  // A machine may have no IPv6.
  Atomics.store(state, 0, ipv4 || ipv6 === 'EADDRINUSE' ? 2 : 1);
  Atomics.notify(state, 0);
});
