package dev.postern.agent.browser.login;

import com.microsoft.playwright.Browser;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.evidence.Evidence;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.user.BrowserUser;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.HeaderLog;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Files;

/** Runs for a login, which belong to no requirement and are not recorded. */
record UnrecordedRuns(Browser browser, Settings settings, Evidence evidence, PhaseLog log) {
  /** Something to do in one. */
  interface Task<T> {
    T run(RequirementRun run) throws StepFailure, JobFailure, IOException;
  }

  <T> T run(String user, Credentials credentials, Task<T> task)
      throws StepFailure, JobFailure, IOException {
    AppUnderTest app = evidence.app();
    HeaderLog headers =
        new HeaderLog(browser, credentials, evidence.journal().draft(".har"), false);
    var run =
        new RequirementRun(
            user,
            _ ->
                new BrowserUser(
                    headers, app, credentials, new PageProblems(app, settings, log), _ -> {}));
    try {
      return task.run(run);
    } finally {
      if (browser.isConnected()) {
        run.users().forEach(BrowserUser::unblockRecordings);
        headers.closeInto(app.seen());
        Files.delete(headers.har());
      }
    }
  }

  /** Keeps a picture of the page if the task fails. */
  <T> T withScreenshot(RequirementRun run, Task<T> task)
      throws StepFailure, JobFailure, IOException {
    try {
      return task.run(run);
    } catch (StepFailure e) {
      if (run.tab().isReadable()) {
        evidence.closingScreenshot(run, "login", Verdict.VERDICT_UNMET, "The login failed");
      }
      throw e;
    }
  }
}
