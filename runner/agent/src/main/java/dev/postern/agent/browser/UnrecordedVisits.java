package dev.postern.agent.browser;

import com.microsoft.playwright.Browser;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Files;

/** Visits that are no requirement's, and of which nothing is recorded. */
record UnrecordedVisits(Browser browser, Settings settings, Evidence evidence, PhaseLog log) {
  /** Something to do in one. */
  interface Task<T> {
    T run(RequirementRun visit) throws StepFailure, JobFailure, IOException;
  }

  <T> T run(String user, Credentials credentials, Task<T> task)
      throws StepFailure, JobFailure, IOException {
    AppUnderTest site = evidence.site();
    HeaderLog headers =
        new HeaderLog(browser, credentials, evidence.journal().draft(".har"), false);
    try {
      return task.run(
          new RequirementRun(
              site,
              user,
              _ ->
                  new BrowserUser(
                      headers, site, credentials, new PageProblems(site, settings, log), _ -> {})));
    } finally {
      if (browser.isConnected()) {
        headers.closeInto(site.seen());
        Files.delete(headers.har());
      }
    }
  }

  /** Keeps a picture of the page if the task fails. */
  <T> Task<T> pictured(Task<T> task) {
    return visit -> {
      try {
        return task.run(visit);
      } catch (StepFailure e) {
        if (visit.tab().isReadable()) {
          evidence.close(visit, "login", Verdict.VERDICT_UNMET, "The login failed");
        }
        throw e;
      }
    };
  }
}
