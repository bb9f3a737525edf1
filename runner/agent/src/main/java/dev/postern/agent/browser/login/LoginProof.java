package dev.postern.agent.browser.login;

import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.access.Variables;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.steps.Steps;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Step;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Finds out whether one user's credentials sign a fresh context in. Each way returns them as that
 * context left them, since an application may take a refresh token only once.
 */
record LoginProof(UnrecordedRuns runs, Variables variables, String user) {

  /** By the steps of verify. */
  Credentials verify(Credentials credentials, List<Step> verify, boolean withScreenshot)
      throws StepFailure, JobFailure, IOException {
    UnrecordedRuns.Task<Credentials> task =
        run -> {
          Steps steps = new Steps(run, variables, runs.evidence());
          try {
            steps.takeAll(verify, _ -> {});
          } catch (StepFailure e) {
            throw e.within("Step " + steps.number() + " of verify: ", "");
          }
          return credentials.state().isEmpty() ? credentials : left(run);
        };
    return runs.run(
        user, credentials, withScreenshot ? run -> runs.withScreenshot(run, task) : task);
  }

  /** By opening pages with the credentials and without. Empty if none shows them to work. */
  Optional<Credentials> compare(Credentials credentials, List<String> urls, String username)
      throws StepFailure, JobFailure, IOException {
    return runs.run(
        user,
        credentials,
        own ->
            runs.run(
                user,
                Credentials.NONE,
                anonymous -> {
                  for (String url : urls) {
                    if (opens(own, url)) {
                      var _ = opens(anonymous, url);
                      if (differ(own.tab(), anonymous.tab(), username)) {
                        return Optional.of(left(own));
                      }
                    }
                  }
                  return Optional.empty();
                }));
  }

  private static boolean differ(Tab own, Tab anonymous, String username) throws StepFailure {
    Tab.Question<Boolean> differ =
        () ->
            LoginIndicators.of(own, username)
                .areSignedInBeside(LoginIndicators.of(anonymous, username));
    if (!anonymous.holds(differ) && !own.holds(differ)) {
      return false;
    }
    // It may only have been slower to show its login form.
    own.settle();
    return own.holds(differ);
  }

  private static boolean opens(RequirementRun run, String url) {
    try {
      run.user().goTo(url);
      return true;
    } catch (TimeoutError e) {
      throw e;
    } catch (StepFailure | PlaywrightException _) {
      // A blank page, or one that sends the browser where it may not go.
      return false;
    }
  }

  private static Credentials left(RequirementRun run) throws StepFailure {
    return run.user().credentials().with(run.user().storageState());
  }
}
