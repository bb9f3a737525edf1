// Finds the project's configuration and its Playwright, and runs the tests. Like every script here
// it runs beside the application, so the agent takes what it reports as the branch's word.
const { spawn } = require('child_process');
const fs = require('fs');
const path = require('path');
const { job, refuse, report } = require('./job.cjs');

const CONFIGS = ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map(type => `playwright.config.${type}`);
const SEARCH_DEPTH = 3;
const GRACE_MILLIS = 15_000;

const shown = file => path.relative(job.source, file) || '.';
const fileIn = (directory, names) => names.map(name => path.join(directory, name)).find(fs.existsSync);
const directoryOf = file => (fs.statSync(file).isDirectory() ? file : path.dirname(file));

function nearest(directory, names) {
  return fileIn(directory, names) ?? (directory === job.source ? undefined : nearest(path.dirname(directory), names));
}

function configsBelow(directory, depth) {
  const own = fileIn(directory, CONFIGS);
  if (own || depth === 0) return own ? [own] : [];
  return fs
    .readdirSync(directory, { withFileTypes: true })
    .filter(entry => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name))
    .flatMap(entry => configsBelow(path.join(directory, entry.name), depth - 1));
}

/** The one configuration that these files and folders have, if they have any. */
function configOf(paths) {
  const above = paths.length ? paths.map(each => nearest(directoryOf(each), CONFIGS)) : [nearest(job.directory, CONFIGS)];
  const found = [...new Set(above.some(Boolean) ? above : configsBelow(job.source, SEARCH_DEPTH))];
  if (found.length > 1) refuse('SEVERAL_CONFIGS', found.map(each => (each ? shown(each) : 'none')).join(', '));
  return found[0];
}

function playwrightFor(directory) {
  for (const name of ['@playwright/test', 'playwright/test']) {
    try {
      return require.resolve(name, { paths: [directory] });
    } catch {
      // Either package has the test runner.
    }
  }
  return refuse('NO_PLAYWRIGHT', `It was looked for from "${shown(directory)}".${process.env.NODE_ENV === 'production' ? ' With NODE_ENV=production, npm leaves devDependencies out.' : ''}`);
}

/** Beside the project's own and of the same type, so that its paths and imports mean the same. */
function wrap(config, directory) {
  const wrapper = path.join(directory, `postern-playwright.config${config ? path.extname(config) : '.js'}`);
  const own = config ? `import * as own from ${JSON.stringify(`./${path.basename(config)}`)};` : 'const own = { retries: 1 };';
  fs.writeFileSync(wrapper, `import adapt from ${JSON.stringify(require.resolve('./config.cjs'))};\n${own}\nexport default adapt(own.default ?? { ...own });\n`);
  process.on('exit', () => fs.rmSync(wrapper, { force: true }));
  return wrapper;
}

function ofProject() {
  const named = job.paths.map(each => path.resolve(job.source, each));
  const missing = named.filter(each => !fs.existsSync(each));
  if (missing.length) refuse('MISSING_PATH', missing.map(shown).join(', '));
  const isConfig = file => /\.config\.[cm]?[jt]s$/.test(file);
  const configs = named.filter(isConfig);
  if (configs.length > 1) refuse('SEVERAL_CONFIGS', configs.map(shown).join(', '));
  const paths = named.filter(each => !isConfig(each));
  const config = configs[0] ?? configOf(paths);
  const start = directoryOf(config ?? paths[0] ?? job.directory);
  const cwd = path.dirname(nearest(start, ['package.json']) ?? path.join(job.source, 'package.json'));
  const playwright = playwrightFor(start);
  report({ config: config && shown(config) });
  return { playwright, cwd, paths, config: wrap(config, config ? start : cwd) };
}

function ofCaller() {
  const config = path.join(job.scratch, 'playwright.config.cjs');
  const own = { testDir: path.dirname(job.file), testMatch: '*', retries: 1 };
  fs.writeFileSync(config, `module.exports = require(${JSON.stringify(require.resolve('./config.cjs'))})(${JSON.stringify(own)});\n`);
  return { playwright: playwrightFor(__dirname), cwd: job.directory, paths: [], config };
}

const { playwright, cwd, paths, config } = job.file ? ofCaller() : ofProject();
// Between slashes, or Playwright would ignore the letters' case.
const filters = paths.map(each => `/^${each.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}(/|$)/`);
const child = spawn(
  process.execPath,
  [path.join(path.dirname(playwright), 'cli.js'), 'test', '--config', config, '--output', path.join(job.scratch, 'results'), ...filters],
  {
    cwd,
    stdio: 'inherit',
    env: {
      ...process.env,
      PATH: `${path.join(cwd, 'node_modules/.bin')}:${process.env.PATH}`,
      POSTERN_ORIGIN: job.origin,
      POSTERN_PLAYWRIGHT: playwright,
      POSTERN_TEST_PATHS: JSON.stringify(paths),
    },
  },
);
setTimeout(() => {
  report({ problem: 'TIMED_OUT' });
  // As Ctrl-C does, after which Playwright still reports the test that was running.
  child.kill('SIGINT');
  setTimeout(() => child.kill('SIGKILL'), GRACE_MILLIS);
}, job.timeoutMillis);
child.on('exit', code => process.exit(code ?? 1));
