package dev.postern.controller.policy;

import dev.postern.controller.policy.Comparisons.Comparison;
import dev.postern.controller.policy.Comparisons.Operator;
import dev.postern.support.job.RepositoryUrl;
import java.util.Comparator;
import java.util.List;

/**
 * Names a job's repository with the scheme and port that one condition uses for its server. A rule
 * about an https URL thus holds for a job that asks for the same path over ssh.
 */
final class RepositoryNames {
  /** The whole URLs, and the starts of URLs, that the condition has. */
  private final List<RepositoryUrl> written;

  RepositoryNames(List<Comparison> comparisons) {
    written =
        comparisons.stream()
            .filter(each -> each.variable().equals(Condition.REPOSITORY))
            .map(each ->
                each.operator() == Operator.MATCHES ? fixedStart(each.literal()) : each.literal())
            .flatMap(text ->
                RepositoryUrl.tryParse(text).or(() -> RepositoryUrl.tryParse(text + "/")).stream())
            .toList();
  }

  private static String fixedStart(String expression) {
    return expression
        .replaceAll("^\\^|\\\\(?=[./-])", "")
        .replaceFirst("(?s)\\.?[\\\\(\\[{*+?|$].*", "");
  }

  /** {@code recorded} may be in an earlier release's form, or name an upload. */
  String of(String recorded) {
    return RepositoryUrl.tryParse(recorded)
        .map(this::asWritten)
        .map(RepositoryUrl::toString)
        .orElse(recorded);
  }

  private RepositoryUrl asWritten(RepositoryUrl job) {
    return written.stream()
        .filter(job::sharesServerWith)
        .max(
            Comparator.<RepositoryUrl>comparingInt(
                    each -> job.path().startsWith(each.path()) ? each.path().length() : -1)
                .thenComparing(each -> each.origin().equals(job.origin())))
        .map(job::through)
        .orElse(job);
  }
}
