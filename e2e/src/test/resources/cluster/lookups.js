// Looks up names by every way that a branch has. Its arguments are the name servers to ask directly.
const dns = require('dns').promises;
const net = require('net');

const report = async (what, attempt) => console.log(`${what}: ${await attempt.catch(error => error.code)}`);
const address = name => dns.lookup(name).then(found => found.address);

function overUdp(server, name, type) {
  const resolver = new dns.Resolver({ timeout: 1500, tries: 1 });
  resolver.setServers([server]);
  return resolver.resolve(name, type);
}

function overTcp(server, name) {
  const labels = name.split('.').flatMap(label => [label.length, ...Buffer.from(label)]);
  const query = [0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, ...labels, 0, 0, 1, 0, 1];
  return new Promise((resolve, reject) => {
    const socket = net.connect(53, server, () => socket.write(Buffer.from([0, query.length, ...query])));
    const end = outcome => { resolve(outcome); socket.destroy(); };
    socket.on('data', answer => end(`code ${answer[5] & 15}`)).on('error', reject);
    socket.setTimeout(server === '127.0.0.1' ? 20000 : 1500, () => end('ETIMEOUT'));
  });
}

(async () => {
  for (const name of ['api.corp.test', 'npm.corp.test', 'db', 'git.corp.test', 'canary-plain.outside.test', 'canary-short', 'canary-below.api.corp.test']) {
    await report(name, address(name));
  }
  await report('in the cluster', address('kubernetes.default'));
  await report('SRV', dns.resolveSrv('_db._tcp.corp.test').then(found => found[0].name));
  for (const type of ['TXT', 'MX', 'NS', 'AAAA', 'ANY']) {
    await report(type, dns.resolve(`canary-${type}.outside.test`, type));
  }
  await report('own TCP', overTcp('127.0.0.1', 'canary-tcp.outside.test'));
  await report('proxy', fetch('https://canary-proxy.outside.test').then(answer => answer.status));
  await Promise.all(process.argv.slice(2).flatMap(server => [
    report(`UDP ${server}`, overUdp(server, 'canary-direct-udp.outside.test', 'TXT')),
    report(`TCP ${server}`, overTcp(server, 'canary-direct-tcp.outside.test')),
  ]));
})();
