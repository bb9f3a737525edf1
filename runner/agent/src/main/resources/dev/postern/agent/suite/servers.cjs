// Leads the addresses in a configuration to the application, which is running already and often on
// another port than the tests expect.
const { Worker } = require('worker_threads');
const { job, refuse } = require('./job.cjs');

const application = new URL(job.origin);
const portOf = url => Number(url.port || (url.protocol === 'https:' ? 443 : 80));
const isLocal = url => ['localhost', '127.0.0.1', '[::1]', '0.0.0.0', application.hostname].includes(url.hostname);
const localPort = address => (address && isLocal(new URL(address)) ? portOf(new URL(address)) : undefined);
const portOfServer = server => server.port ?? localPort(server.url);

/** False if the port is taken. The thread keeps serving while a global setup blocks this one. */
function forward(from) {
  const state = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { from, to: portOf(application), state };
  new Worker(require.resolve('./forward.cjs'), { workerData, execArgv: [], env: {} }).unref();
  Atomics.wait(state, 0, 0, 10_000);
  return state[0] === 1;
}

/** The only one of the first list that has any. A guess among several could test the wrong server, and pass. */
function onlyCandidate(describe, ...lists) {
  const found = [...new Set(lists.find(list => list.length))];
  if (found.length > 1) refuse('SEVERAL_SERVERS', found.map(describe).join(', '));
  return found[0];
}

/** `bases` are the base URLs of the projects that run. */
function planServers(config, bases, isMain) {
  const basePorts = bases.map(localPort).filter(port => port && !job.servicePorts.includes(port));
  const servers = [config.webServer ?? []].flat().filter(server => !job.servicePorts.includes(portOfServer(server)));
  const ofApplication = onlyCandidate(
    server => portOfServer(server) ?? server.command,
    servers.filter(server => job.applicationPorts.includes(portOfServer(server))).slice(0, 1),
    servers.filter(server => server.command === job.start),
    servers.filter(server => basePorts.includes(portOfServer(server))),
    servers.filter(server => !basePorts.length || !portOfServer(server)),
  );
  // PORT is the application's, which another server must not try to take.
  const toStart = servers.filter(server => server !== ofApplication).map(server => ({ ...server, env: { PORT: undefined, ...server.env } }));
  const unserved = basePorts.filter(port => !toStart.some(server => portOfServer(server) === port));
  // Any other port is left to whatever the suite starts there.
  const expected = onlyCandidate(
    String,
    [ofApplication && portOfServer(ofApplication)].filter(Boolean),
    unserved.filter(port => job.applicationPorts.includes(port)).slice(0, 1),
    unserved.filter(port => port === localPort(config.use?.baseURL)),
    unserved,
  );

  if (isMain) {
    const needsForwarding = expected && !job.applicationPorts.includes(expected);
    process.env.POSTERN_FORWARDED = String(Boolean(needsForwarding) && forward(expected));
    if (needsForwarding) console.log(`[postern] Port ${expected} stands for the application.`);
  }
  const forwarded = process.env.POSTERN_FORWARDED === 'true';

  // Playwright takes the base URL from a single server that gives a port.
  const implied = config.webServer?.port ? `http://localhost:${config.webServer.port}` : job.origin;
  function baseURL(address) {
    const url = new URL(address || implied);
    const port = localPort(url.href);
    const reaches = port === portOf(application) || (forwarded && port === expected);
    const isOther = port && port !== expected && !job.applicationPorts.includes(port);
    // Kept where it works, since tests may compare a page's address with it.
    if (reaches ? url.protocol === application.protocol : isOther) return address || implied;
    return job.origin + url.pathname + url.search;
  }
  return { toStart, baseURL };
}

module.exports = { planServers };
