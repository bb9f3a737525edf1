// Reports each test as it ends, so that a suite that crashes keeps the results that it has.
const fs = require('fs');
const path = require('path');
const { stripVTControlCharacters } = require('util');
const { noteCredential } = require('./credentials.cjs');
const { job, report, OTHER_BROWSER } = require('./job.cjs');
const { shownTextFile } = require('./shown.cjs');
const { credentialsIn } = require('./trace.cjs');

const MAX_PICTURES = 4;

const root = job.file ? path.dirname(job.file) : job.source;
const shown = file => path.relative(root, file);
const hasFailed = (test, result) => ![test.expectedStatus, 'skipped'].includes(result.status);

function describe(error) {
  const place = error.location ? `${shown(error.location.file)}:${error.location.line}: ` : '';
  const text = stripVTControlCharacters(String(error.message ?? error.value ?? ''));
  return (place + text.replaceAll(`${root}/`, '').trim()).slice(0, job.maxError);
}

function statusOf(test, result) {
  if (result.errors[0]?.message?.includes(OTHER_BROWSER)) return 'OTHER_BROWSER';
  if (result.status === 'interrupted') return 'NOT_RUN';
  const skipped = test.expectedStatus === 'skipped' ? 'SKIPPED' : 'NOT_RUN';
  return { expected: 'PASSED', unexpected: 'FAILED', flaky: 'FLAKY', skipped }[test.outcome()];
}

const filesOf = result => result.attachments.filter(each => each.path && fs.existsSync(each.path));

/** Undefined if it has none that can be read, since its credentials would stay unknown. */
function traceOf(result) {
  const trace = filesOf(result).find(each => each.name === 'trace')?.path;
  try {
    for (const credential of credentialsIn(trace)) noteCredential(credential);
    return trace;
  } catch {
    return undefined;
  }
}

function screenshotsOf(result) {
  return filesOf(result)
    .filter(each => each.name === 'screenshot' || /-(actual|diff)\.png$/.test(each.name))
    .slice(0, MAX_PICTURES)
    .map(each => ({ path: each.path, shownText: shownTextFile(fs.readFileSync(each.path)) }));
}

function problemOf(text) {
  if (/focused with|--forbid-only/.test(text)) return 'FOCUSED';
  if (/^(Error: )?No tests found/i.test(text)) return 'NO_TESTS';
  return /^Timed out waiting \S+ for the (test suite|teardown for test suite) to run/.test(text) ? 'TIMED_OUT' : 'FAILED_OUTSIDE';
}

module.exports = class Reporter {
  constructor({ failsOnFlaky, setups }) {
    this.setups = setups;
    this.failsOnFlaky = failsOnFlaky;
    this.indexes = new Map();
    this.traces = new Map();
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    const tests = suite.allTests();
    report({ version: config.version, failsOnFlaky: this.failsOnFlaky });
    if (tests.length > job.maxTests) {
      report({ problem: 'TOO_MANY', text: `It has ${tests.length}.` });
      process.exit(1);
    }
    const files = suite.suites.flatMap(project => project.suites).map(file => `${file.location.file}/`);
    const empty = JSON.parse(process.env.POSTERN_TEST_PATHS).filter(each => !files.some(file => file.startsWith(`${each}/`)));
    if (tests.length && empty.length) report({ problem: 'EMPTY_PATH', text: empty.map(shown).join(', ') });
    tests.forEach((test, index) => {
      const [, project, , ...titles] = test.titlePath();
      this.indexes.set(test, index);
      report({ test: { project, file: shown(test.location.file), titles: titles.filter(Boolean) } });
    });
  }

  onTestEnd(test, result) {
    const index = this.indexes.get(test);
    const failed = test.results.filter(each => hasFailed(test, each)).pop();
    const error = failed?.status === 'passed' ? 'Expected to fail, but passed.' : failed?.errors.map(describe).join('\n\n');
    this.traces.set(result, traceOf(result));
    const kept = failed ?? result;
    const evidence = failed || job.recordsAll ? { trace: this.traces.get(kept), screenshots: screenshotsOf(kept) } : undefined;
    report({ result: { index, status: statusOf(test, result), error: error?.slice(0, job.maxError), evidence } });
  }

  onError(error) {
    const text = describe(error);
    report({ problem: problemOf(text), text });
  }

  onEnd({ status }) {
    // A login that the other tests need is no check of its own.
    const checks = [...this.indexes.keys()].filter(test => !this.setups.includes(test.titlePath()[1]));
    if (status === 'passed' && checks.every(test => test.outcome() === 'skipped')) report({ problem: checks.length ? 'ALL_SKIPPED' : 'NO_TESTS' });
    report({ end: status });
  }
};
