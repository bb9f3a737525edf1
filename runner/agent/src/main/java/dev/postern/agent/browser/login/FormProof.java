package dev.postern.agent.browser.login;

import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.proto.Step;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Origins;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides whether each of one user's form logins has worked. A form that has gone away proves
 * nothing: many refuse with a redirect, or with 200.
 */
final class FormProof {
  private final LoginProof proof;
  private final List<Step> verify;
  private final String username;

  /** How a login ended that was then seen to work. One that ends alike needs no other proof. */
  private Optional<FormLogin.Outcome> proven = Optional.empty();

  private boolean first = true;

  FormProof(LoginProof proof, List<Step> verify, String username) {
    this.proof = proof;
    this.verify = verify;
    this.username = username;
  }

  /** Runs the login in its own context, and throws unless it has worked. */
  FormLogin.Result run(FormLogin login, RequirementRun run)
      throws StepFailure, JobFailure, IOException {
    UnrecordedRuns runs = proof.runs();
    FormLogin.Result early = runs.withScreenshot(run, _ -> run.user().guarded(login::run));
    boolean mustVerify = first && !verify.isEmpty();
    first = false;
    if (isProven(early) || (early.outcome().isPlainlySignedIn() && !mustVerify)) {
      return early;
    }
    Optional<FormLogin.Result> soon = tryEarly(early);
    if (soon.isPresent()) {
      // From a page that was still on its way, the proof may have finished the login itself.
      if (login.indicators().equals(early.outcome().indicators())) {
        proven = Optional.of(early.outcome());
      }
      return soon.get();
    }
    FormLogin.Result late = runs.withScreenshot(run, _ -> run.user().guarded(login::resultAtRest));
    Optional<FormLogin.Result> result = isProven(late) ? Optional.of(late) : prove(late, true);
    return runs.withScreenshot(
        run,
        _ -> {
          if (result.isEmpty()) {
            throw login.failure(unproven(late.outcome()));
          }
          proven = Optional.of(late.outcome());
          return result.get();
        });
  }

  /** For a login that a later page suggests has failed. */
  FormLogin.Result again(FormLogin.Result result) throws StepFailure, JobFailure, IOException {
    return prove(result, true)
        .orElseThrow(() -> StepFailure.unmet(unproven(result.outcome()).strip()));
  }

  private boolean isProven(FormLogin.Result result) {
    return proven.equals(Optional.of(result.outcome()));
  }

  /** Spares most logins the wait for the page to come to rest. */
  private Optional<FormLogin.Result> tryEarly(FormLogin.Result result) throws IOException {
    try {
      return result.outcome().changed().isEmpty() ? Optional.empty() : prove(result, false);
    } catch (StepFailure | JobFailure _) {
      // The page may not have finished.
      return Optional.empty();
    }
  }

  private Optional<FormLogin.Result> prove(FormLogin.Result result, boolean withScreenshot)
      throws StepFailure, JobFailure, IOException {
    AppUnderTest app = proof.runs().evidence().app();
    Optional<Credentials> left =
        verify.isEmpty()
            ? proof.compare(
                result.credentials(),
                Stream.of(result.outcome().indicators().url(), app.absolute("/"))
                    .filter(url -> Origins.of(url).equals(app.origin()))
                    .distinct()
                    .toList(),
                username)
            : Optional.of(proof.verify(result.credentials(), verify, withScreenshot));
    return left.map(credentials -> new FormLogin.Result(credentials, result.outcome()));
  }

  private static String unproven(FormLogin.Outcome outcome) {
    return "Nothing shows that it worked: opened anew, the application treats the browser like one that has not signed in. "
        + (outcome.changed().isEmpty() && !outcome.indicators().isError()
            ? "It set no cookie and stored nothing. A session that is only in the page's memory needs steps that sign in, in each requirement. "
            : "")
        + "If it did work, give verify steps that show it. ";
  }
}
