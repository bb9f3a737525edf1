// Reports each test as it ends, so that a suite that crashes keeps the results that it has.
const fs = require('fs');
const path = require('path');
const { stripVTControlCharacters } = require('util');
const { job, report, OTHER_BROWSER } = require('./job.cjs');
const { readTrace } = require('./trace.cjs');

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
  if (result.errors.some(error => error.message?.includes(OTHER_BROWSER))) return 'OTHER_BROWSER';
  if (result.status === 'interrupted') return 'NOT_RUN';
  const skipped = test.expectedStatus === 'skipped' ? 'SKIPPED' : 'NOT_RUN';
  return { expected: 'PASSED', unexpected: 'FAILED', flaky: 'FLAKY', skipped }[test.outcome()];
}

function evidenceOf(result, index) {
  const files = result.attachments.filter(each => each.path && fs.existsSync(each.path));
  const trace = files.find(each => each.name === 'trace')?.path;
  const pictures = files.filter(each => each.name === 'screenshot' || /-(actual|diff)\.png$/.test(each.name));
  const evidence = { trace, screenshots: pictures.slice(0, MAX_PICTURES).map(each => each.path) };
  try {
    const { text, headers } = readTrace(trace);
    const shownText = text === undefined ? undefined : path.join(job.scratch, `shown-${index}.txt`);
    if (shownText) fs.writeFileSync(shownText, text);
    return { ...evidence, shownText, headers };
  } catch {
    // Without the page's text the agent keeps no screenshot.
    return evidence;
  }
}

module.exports = class Reporter {
  constructor({ failsOnFlaky }) {
    this.failsOnFlaky = failsOnFlaky;
    this.indexes = new Map();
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
    const evidence = failed || job.recordsAll ? evidenceOf(failed ?? result, index) : undefined;
    report({ result: { index, status: statusOf(test, result), error: error?.slice(0, job.maxError), evidence } });
  }

  onError(error) {
    const text = describe(error);
    const problem = /focused with|--forbid-only/.test(text) ? 'FOCUSED' : /^(Error: )?No tests found/i.test(text) ? 'NO_TESTS' : 'FAILED_OUTSIDE';
    report({ problem, text });
  }

  onEnd({ status }) {
    report({ end: status });
  }
};
