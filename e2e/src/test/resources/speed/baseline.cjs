// A review with no Postern: node baseline.cjs PLAYWRIGHT DIRECTORY INSTALL START [REPOSITORY [SHOTS]]. It prints the milliseconds to the screenshot.
// With a repository it is the plain script, timed from the start of this process. Without, it is the floor, timed once the browser is up.
// With SHOTS it takes that many more screenshots, and prints the median of the last hundred.
const { execFileSync, execSync, spawn } = require('child_process');
const { once } = require('events');
const net = require('net');
const [playwright, directory, install, start, repository, shots] = process.argv.slice(2);

(async () => {
  if (repository) {
    execFileSync('git', ['clone', '--quiet', '--depth=1', repository, directory]);
    execSync(install, { cwd: directory });
  }
  const launch = () => require(playwright).chromium.launch({ executablePath: execSync('command -v chromium-headless-shell').toString().trim() });
  let browser = repository ? undefined : await launch();
  const free = net.createServer().listen(0);
  await once(free, 'listening');
  const { port } = free.address();
  free.close();

  const began = repository ? 0 : performance.now();
  // The variable has Next.js write its cache when it is stopped, so that the floor has one as a review does.
  const server = spawn('sh', ['-c', start], { cwd: directory, env: { ...process.env, PORT: port, __NEXT_DEV_WAIT_FOR_TURBOPACK_SHUTDOWN: 1 }, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  server.stdout.resume();
  try {
    while (!(await fetch(`http://localhost:${port}/`).catch(() => false))) await new Promise(done => setTimeout(done, 20));
    browser ??= await launch();
    const page = await browser.newPage();
    await page.goto(`http://localhost:${port}/`);
    // Next.js shows its button before it listens to it.
    await page.waitForFunction(() => !self.__next_f || Object.keys(document.querySelector('button')).some(key => key.startsWith('__reactProps')));
    await page.getByRole('button', { name: 'Count is 0' }).click();
    await page.getByRole('button', { name: 'Count is 1' }).waitFor();
    await page.screenshot();
    const times = [performance.now() - began];
    while (times.length <= (shots ?? 0)) {
      const before = performance.now();
      await page.screenshot();
      times.push(performance.now() - before);
    }
    console.log(shots ? times.slice(-100).sort((one, other) => one - other)[50] : times[0]);
  } finally {
    await browser?.close();
    process.kill(-server.pid);
    // Its output closes when the last of its processes has ended.
    await once(server, 'close');
  }
})();
