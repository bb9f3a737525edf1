// Turns a project's configuration into the one that runs. Playwright loads it in its main process,
// and again in each worker.
const os = require('os');
const { isDeepStrictEqual } = require('util');
const { useOwnChromium } = require('./browser.cjs');
const { job, report } = require('./job.cjs');
const { planServers } = require('./servers.cjs');

/** A container sees all of its node's cores, and has the memory for a few browsers only. */
const MAX_WORKERS = 4;

/** Chrome and Edge are Chromium too, so they run in it unless another project would do just the same. */
function chooseProjects(projects, shared) {
  const use = project => ({ ...shared, ...project.use });
  const named = project => use(project).browserName ?? use(project).defaultBrowserType;
  const branded = project => /^(chrome|msedge)/.test(use(project).channel ?? use(project).launchOptions?.channel ?? '');
  const needs = project => projects.filter(other => [...(project.dependencies ?? []), project.teardown ?? null].includes(other.name));
  const isSetup = project => !named(project) && projects.some(other => needs(other).includes(project));

  const chromium = projects.filter(project => !isSetup(project) && (named(project) ?? 'chromium') === 'chromium');
  const unbranded = project => {
    const { channel, userAgent, launchOptions, browserName, defaultBrowserType, ...rest } = use(project);
    return { ...project, name: '', use: rest };
  };
  const preferred = [...chromium.filter(project => !branded(project)), ...chromium.filter(branded)];
  const firstLike = project => preferred.find(other => isDeepStrictEqual(unbranded(other), unbranded(project)));
  const chosen = new Set(chromium.filter(project => !branded(project) || firstLike(project) === project));
  chosen.forEach(project => needs(project).forEach(needed => chosen.add(needed)));
  return {
    run: projects.filter(project => chosen.has(project)),
    setups: projects.filter(isSetup).map(project => project.name),
    leftOut: projects.filter(project => !chosen.has(project) && !isSetup(project)).map(project => project.name ?? named(project)),
  };
}

function adapt(own) {
  if (typeof own?.then === 'function') return own.then(adapt);
  const isMain = !process.env.POSTERN_CONFIG_LOADED;
  process.env.POSTERN_CONFIG_LOADED = '1';
  useOwnChromium();

  const { run, setups, leftOut } = chooseProjects(own.projects ?? [{}], own.use);
  const servers = planServers(own, run.map(project => project.use?.baseURL ?? own.use?.baseURL), isMain);
  if (isMain) report({ leftOut });
  const adapted = (use = {}) => ({
    ...use,
    baseURL: servers.baseURL(use.baseURL ?? own.use?.baseURL),
    ...(job.origin.startsWith('https:') && { ignoreHTTPSErrors: true }),
    connectOptions: undefined,
    screenshot: job.recordsAll ? 'on' : 'only-on-failure',
    // The release gate would drop the film strip.
    trace: { mode: job.recordsAll ? 'on' : 'retain-on-failure', screenshots: false, sources: false },
  });
  return {
    ...own,
    use: adapted(own.use),
    projects: run.map(project => ({ ...project, use: adapted(project.use) })),
    webServer: servers.toStart,
    workers: Math.min(MAX_WORKERS, typeof own.workers === 'number' ? own.workers : os.cpus().length >= 4 ? 2 : 1),
    reporter: [['list'], [require.resolve('./reporter.cjs'), { failsOnFlaky: Boolean(own.failOnFlakyTests), setups }]],
    forbidOnly: true,
    updateSnapshots: 'none',
    preserveOutput: 'always',
    shard: null,
    captureGitInfo: { commit: false, diff: false },
  };
}

module.exports = adapt;
