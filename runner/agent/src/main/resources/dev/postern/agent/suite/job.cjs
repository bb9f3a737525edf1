// What the agent asks for, and the way to answer it: one JSON object a line, as SuiteReport reads them.
const fs = require('fs');
const path = require('path');

const job = require('./job.json');
// Playwright names files by their real paths.
for (const key of ['source', 'directory', 'file']) job[key] = job[key] && fs.realpathSync(job[key]);

const report = event => fs.appendFileSync(path.join(job.scratch, 'report.jsonl'), `${JSON.stringify(event)}\n`);

function refuse(problem, text) {
  report({ problem, text });
  process.exit(1);
}

module.exports = { job, refuse, report, OTHER_BROWSER: 'Postern has only Chromium' };
