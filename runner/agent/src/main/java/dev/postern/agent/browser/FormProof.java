package dev.postern.agent.browser;

import dev.postern.proto.Step;
import dev.postern.support.job.JobFailure;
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
  private Optional<FormLogin.Ending> proven = Optional.empty();

  private boolean first = true;

  FormProof(LoginProof proof, List<Step> verify, String username) {
    this.proof = proof;
    this.verify = verify;
    this.username = username;
  }

  /** Runs the login in its visit, and throws unless it has worked. */
  FormLogin.Result run(FormLogin login, RequirementRun visit)
      throws StepFailure, JobFailure, IOException {
    UnrecordedVisits visits = proof.visits();
    FormLogin.Result early = visits.pictured(_ -> visit.visitor().guarded(login::run)).run(visit);
    boolean mustVerify = first && !verify.isEmpty();
    first = false;
    if (isProven(early) || (early.ending().isPlainlySignedIn() && !mustVerify)) {
      return early;
    }
    Optional<FormLogin.Result> soon = tryEarly(early);
    if (soon.isPresent()) {
      // From a page that was still on its way, the proof may have finished the login itself.
      if (login.signs().equals(early.ending().signs())) {
        proven = Optional.of(early.ending());
      }
      return soon.get();
    }
    FormLogin.Result late =
        visits.pictured(_ -> visit.visitor().guarded(login::resultAtRest)).run(visit);
    Optional<FormLogin.Result> result = isProven(late) ? Optional.of(late) : prove(late, true);
    return visits
        .pictured(_ -> {
          if (result.isEmpty()) {
            throw login.failure(unproven(late.ending()));
          }
          proven = Optional.of(late.ending());
          return result.get();
        })
        .run(visit);
  }

  /** For a login that a later page has put in doubt. */
  FormLogin.Result again(FormLogin.Result result) throws StepFailure, JobFailure, IOException {
    return prove(result, true)
        .orElseThrow(() -> StepFailure.unmet(unproven(result.ending()).strip()));
  }

  private boolean isProven(FormLogin.Result result) {
    return proven.equals(Optional.of(result.ending()));
  }

  /** Spares most logins the wait for the page to come to rest. */
  private Optional<FormLogin.Result> tryEarly(FormLogin.Result result) throws IOException {
    try {
      return result.ending().changed().isEmpty() ? Optional.empty() : prove(result, false);
    } catch (StepFailure | JobFailure _) {
      // The page may not have finished.
      return Optional.empty();
    }
  }

  private Optional<FormLogin.Result> prove(FormLogin.Result result, boolean pictured)
      throws StepFailure, JobFailure, IOException {
    AppUnderTest site = proof.site();
    Optional<Credentials> left =
        verify.isEmpty()
            ? proof.compare(
                result.credentials(),
                Stream.of(result.ending().signs().url(), site.absolute("/"))
                    .filter(url -> AppUnderTest.originOf(url).equals(site.origin()))
                    .distinct()
                    .toList(),
                username)
            : Optional.of(proof.verify(result.credentials(), verify, pictured));
    return left.map(credentials -> new FormLogin.Result(credentials, result.ending()));
  }

  private static String unproven(FormLogin.Ending ending) {
    return "Nothing shows that it worked: opened anew, the application treats the browser like one that has not signed in. "
        + (ending.changed().isEmpty() && !ending.signs().isError()
            ? "It set no cookie and stored nothing. A session that is only in the page's memory needs steps that sign in, in each requirement. "
            : "")
        + "If it did work, give verify steps that show it. ";
  }
}
