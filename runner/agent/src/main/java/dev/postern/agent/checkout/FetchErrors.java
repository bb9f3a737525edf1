package dev.postern.agent.checkout;

import dev.postern.proto.FailureClass;
import java.util.List;
import java.util.regex.Pattern;

/** Tells from the words of git and Git LFS why a transfer failed, since exit codes do not. */
final class FetchErrors {
  /** Why a transfer failed, which decides whether to try again. */
  enum Cause {
    LASTING,
    /** As a host answers to a token that it has only just issued. */
    REFUSAL,
    NO_CONNECTION,
    /** The server, or a proxy before it, was reached and failed. */
    OUTAGE
  }

  record Diagnosis(FailureClass failureClass, Cause cause) {}

  private record Symptom(Diagnosis diagnosis, Pattern words) {
    Symptom(FailureClass failureClass, Cause cause, String words) {
      this(new Diagnosis(failureClass, cause), Pattern.compile(words, Pattern.CASE_INSENSITIVE));
    }
  }

  /** A repository's name may hold any of the words. */
  private static final Pattern URL = Pattern.compile("\\b[a-z]++://[^\\s'\"]*+");

  private static final List<Symptom> SYMPTOMS =
      List.of(
          new Symptom(
              FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND,
              Cause.LASTING,
              "couldn't find remote ref|not our ref|unadvertised object|no such remote ref|invalid refspec|bad object"),
          new Symptom(
              FailureClass.FAILURE_CLASS_LFS_FAILED,
              Cause.LASTING,
              "\\[(404|410|422)] |remote missing object|LFS: Repository or object not found|expected OID"),
          new Symptom(
              FailureClass.FAILURE_CLASS_REPOSITORY_NOT_FOUND,
              Cause.REFUSAL,
              "does not appear to be a git repository|repository .*not found|could not be found|not exported|returned error: 404|is this a git repository|batch response: not found"),
          new Symptom(
              FailureClass.FAILURE_CLASS_GIT_ACCESS_DENIED,
              Cause.REFUSAL,
              "authentication (failed|required)|could not read (username|password)|permission denied|host key verification|access denied|(returned error:|HTTP) 40[13]|authorization error|bad credentials|credentials for .*not found"),
          new Symptom(
              FailureClass.FAILURE_CLASS_REPOSITORY_UNREACHABLE, Cause.LASTING, "certificate"),
          new Symptom(
              FailureClass.FAILURE_CLASS_REPOSITORY_UNREACHABLE,
              Cause.OUTAGE,
              "returned error: (408|429|5\\d\\d)|server error|rate limit|bad gateway|service unavailable|connection (reset|closed)|\\bEOF\\b|RPC failed|hung up unexpectedly|unexpected disconnect|empty reply|transfer closed|not closed cleanly|non-properly terminated|too slow"),
          new Symptom(
              FailureClass.FAILURE_CLASS_REPOSITORY_UNREACHABLE,
              Cause.NO_CONNECTION,
              "unable to access|could not resolve|unable to (connect|look up)|connection (refused|timed out)|unreachable|no route to host|dial tcp|timeout"));

  private FetchErrors() {}

  static Diagnosis diagnose(String errors) {
    String words = URL.matcher(errors).replaceAll("URL");
    return SYMPTOMS.stream()
        .filter(symptom -> symptom.words().matcher(words).find())
        .map(Symptom::diagnosis)
        .findFirst()
        .orElse(new Diagnosis(FailureClass.FAILURE_CLASS_CHECKOUT_FAILED, Cause.LASTING));
  }
}
