package dev.postern.agent.browser;

import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import dev.postern.proto.Step;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Finds out whether one user's credentials sign a fresh context in. Each way returns them as that
 * context left them, since an application may take a refresh token only once.
 *
 * @param site with the variables of this user's login
 */
record LoginProof(UnrecordedVisits visits, AppUnderTest site, String user) {

  /** By the steps of verify. */
  Credentials verify(Credentials credentials, List<Step> verify, boolean pictured)
      throws StepFailure, JobFailure, IOException {
    UnrecordedVisits.Task<Credentials> task =
        visit -> {
          Steps steps = new Steps(visit, site, visits.evidence());
          try {
            steps.takeAll(verify, _ -> {});
          } catch (StepFailure e) {
            throw e.within("Step " + steps.number() + " of verify: ", "");
          }
          return credentials.state().isEmpty() ? credentials : left(visit);
        };
    return visits.run(user, credentials, pictured ? visits.pictured(task) : task);
  }

  /** By opening pages with the credentials and without. Empty if none shows them to work. */
  Optional<Credentials> compare(Credentials credentials, List<String> urls, String username)
      throws StepFailure, JobFailure, IOException {
    return visits.run(
        user,
        credentials,
        own ->
            visits.run(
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
        () -> LoginSigns.of(own, username).areSignedInBeside(LoginSigns.of(anonymous, username));
    if (!anonymous.holds(differ) && !own.holds(differ)) {
      return false;
    }
    // It may only have been slower to show its login form.
    own.settle();
    return own.holds(differ);
  }

  private static boolean opens(RequirementRun visit, String url) {
    try {
      visit.visitor().goTo(url);
      return true;
    } catch (TimeoutError e) {
      throw e;
    } catch (StepFailure | PlaywrightException _) {
      // A blank page, or one that sends the browser where it may not go.
      return false;
    }
  }

  private Credentials left(RequirementRun visit) throws StepFailure {
    StorageState state = StorageState.of(visit.visitor());
    state.noteSecrets(site.seen());
    return visit.visitor().credentials().with(state);
  }
}
