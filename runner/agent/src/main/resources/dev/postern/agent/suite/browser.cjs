// Changes Playwright itself, since a global setup, a test or test.use may set options of its own.
const { noteCookies } = require('./credentials.cjs');
const { job, OTHER_BROWSER } = require('./job.cjs');
const { noteShownText } = require('./shown.cjs');

/** `replacement` gets the object's own method, bound to it, before the arguments. */
function replace(object, method, replacement) {
  const own = object[method];
  object[method] = function (...given) {
    return replacement.call(this, own.bind(this), ...given);
  };
}

/** A video needs Playwright's own download of FFmpeg. */
const withoutVideo = options => ({ ...options, recordVideo: undefined });

/** Lets a test record a trace of its own, out of the one that is running already. */
function shareTracing(tracing) {
  let shared = false;
  replace(tracing, 'start', (start, options) =>
    start(options).catch(error => {
      if (!/already started/.test(error.message)) throw error;
      shared = true;
    }),
  );
  // The runner fails the test unless it finds a chunk to stop.
  replace(tracing, 'stopChunk', async (stopChunk, options) => {
    await stopChunk(options);
    if (shared) await tracing.startChunk();
  });
  replace(tracing, 'stop', (stop, options) => (shared ? tracing.stopChunk(options) : stop(options)));
}

function watchPage(page) {
  replace(page, 'screenshot', (screenshot, options) => noteShownText(page, () => screenshot(options), png => [png]));
  // What toHaveScreenshot calls.
  replace(page, '_expectScreenshot', (compare, options) => noteShownText(page, () => compare(options), ({ actual, diff }) => [actual, diff]));
}

function watchContext(context) {
  shareTracing(context.tracing);
  context.pages().forEach(watchPage);
  context.on('page', watchPage);
  replace(context, 'cookies', async (cookies, urls) => noteCookies(await cookies(urls)));
  replace(context, 'close', async (close, options) => {
    // It may have closed already.
    await context.cookies().catch(() => {});
    return close(options);
  });
  return context;
}

function watchBrowser(browser) {
  replace(browser, 'newContext', async (open, options) => watchContext(await open(withoutVideo(options))));
  return browser;
}

function useOwnChromium() {
  const type = Object.getPrototypeOf(require(process.env.POSTERN_PLAYWRIGHT).chromium);
  function own(browserType, options) {
    if (browserType.name() !== 'chromium') throw new Error(OTHER_BROWSER);
    return { ...withoutVideo(options), executablePath: job.chromium, channel: undefined, headless: true, chromiumSandbox: false };
  }
  replace(type, 'launch', async function (launch, options) {
    return watchBrowser(await launch(own(this, options)));
  });
  replace(type, 'launchServer', async function (launch, options) {
    return launch(own(this, options));
  });
  replace(type, 'launchPersistentContext', async function (launch, directory, options) {
    return watchContext(await launch(directory, own(this, options)));
  });
}

module.exports = { useOwnChromium };
