// Loaded into Playwright's Node.js, where request steps run. To a browser localhost is also ::1,
// whatever the hosts file says, and an application may listen only there.
import { promises } from 'node:dns';

const lookup = promises.lookup;
promises.lookup = async (host, options) =>
  host === 'localhost' && options?.all && options.family === 6
    ? [{ address: '::1', family: 6 }]
    : lookup(host, options);
