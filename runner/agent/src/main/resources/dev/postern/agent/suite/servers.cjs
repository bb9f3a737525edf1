// Leads the addresses in a configuration to the application, which is running already and often on
// another port than the tests expect.
const { Worker } = require('worker_threads');
const { job } = require('./job.cjs');

const application = new URL(job.origin);
const portOf = url => Number(url.port || (url.protocol === 'https:' ? 443 : 80));
const isLocal = url => ['localhost', '127.0.0.1', '[::1]', '0.0.0.0', application.hostname].includes(url.hostname);
const localPort = address => (address && isLocal(new URL(address)) ? portOf(new URL(address)) : undefined);
const portOfServer = server => server.port ?? localPort(server.url);

/** Returns those of the ports that were free. The thread keeps serving while a global setup blocks this one. */
function forward(ports) {
  return ports.filter(from => {
    const state = new Int32Array(new SharedArrayBuffer(4));
    const workerData = { from, to: portOf(application), state };
    new Worker(require.resolve('./forward.cjs'), { workerData, execArgv: [], env: {} }).unref();
    Atomics.wait(state, 0, 0, 10_000);
    return state[0] === 1;
  });
}

/** `bases` are the base URLs of the projects that run. */
function planServers(config, bases, isMain) {
  const servers = [config.webServer ?? []].flat();
  const basePorts = bases.map(localPort).filter(Boolean);
  const isRunning = server => job.servicePorts.includes(portOfServer(server));
  const others = servers.filter(server => !isRunning(server));
  const ofApplication =
    servers.find(server => job.applicationPorts.includes(portOfServer(server))) ??
    others.find(server => basePorts.includes(portOfServer(server))) ??
    others.find(server => !basePorts.length || !portOfServer(server));
  // PORT is the application's, which another server must not try to take.
  const toStart = others.filter(server => server !== ofApplication).map(server => ({ ...server, env: { PORT: undefined, ...server.env } }));
  const served = [portOf(application), ...job.servicePorts, ...toStart.map(portOfServer)];

  if (isMain) {
    const expected = new Set([...basePorts, ofApplication && portOfServer(ofApplication)]);
    const free = [...expected].filter(port => port && !served.includes(port) && !job.applicationPorts.includes(port));
    process.env.POSTERN_FORWARDED = JSON.stringify(forward(free));
  }
  const forwarded = JSON.parse(process.env.POSTERN_FORWARDED);
  if (isMain) forwarded.forEach(port => console.log(`[postern] Port ${port} leads to the application.`));

  // Playwright takes the base URL from a single server that gives a port.
  const implied = config.webServer?.port ? `http://localhost:${config.webServer.port}` : job.origin;
  function baseURL(address) {
    const url = new URL(address || implied);
    const port = localPort(url.href);
    const isApplication = port === portOf(application) || forwarded.includes(port);
    // Kept where it works, since tests may compare a page's address with it.
    if (isApplication ? url.protocol === application.protocol : port && served.includes(port)) return address || implied;
    return job.origin + url.pathname + url.search;
  }
  return { toStart, baseURL };
}

module.exports = { planServers };
