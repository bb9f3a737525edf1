package dev.postern.agent.checkout;

import dev.postern.proto.FailureClass;
import java.util.List;
import java.util.regex.Pattern;

/** Tells from git's words why a fetch failed, since its exit code is always 128. */
final class FetchErrors {
  private record Symptom(FailureClass failureClass, Pattern words) {
    Symptom(FailureClass failureClass, String words) {
      this(failureClass, Pattern.compile(words, Pattern.CASE_INSENSITIVE));
    }
  }

  private static final List<Symptom> SYMPTOMS =
      List.of(
          new Symptom(
              FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND,
              "couldn't find remote ref|not our ref|unadvertised object|no such remote ref|invalid refspec|bad object"),
          new Symptom(
              FailureClass.FAILURE_CLASS_REPOSITORY_NOT_FOUND,
              "does not appear to be a git repository|repository .*not found|could not be found|not exported|returned error: 404|is this a git repository"),
          new Symptom(
              FailureClass.FAILURE_CLASS_GIT_ACCESS_DENIED,
              "authentication failed|could not read (username|password)|permission denied|host key verification|access denied|returned error: 40[13]"),
          new Symptom(
              FailureClass.FAILURE_CLASS_REPOSITORY_UNREACHABLE,
              "unable to access|could not resolve|unable to (connect|look up)|connection (refused|reset|timed out)|early EOF|RPC failed|unreachable"));

  private FetchErrors() {}

  /** True when the server was reached and is not trusted, which no retry mends. */
  static boolean isLasting(String errors) {
    return errors.matches("(?is).*certificate.*");
  }

  static FailureClass classify(String errors) {
    return SYMPTOMS.stream()
        .filter(symptom -> symptom.words().matcher(errors).find())
        .map(Symptom::failureClass)
        .findFirst()
        .orElse(FailureClass.FAILURE_CLASS_CHECKOUT_FAILED);
  }
}
