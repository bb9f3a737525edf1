/** Shows a job: live progress, the summary, result.json and report.html. */
@NullMarked
package dev.postern.cli.report;

import org.jspecify.annotations.NullMarked;
