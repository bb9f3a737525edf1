package dev.postern.controller.changes;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.postern.proto.agent.Problem;
import dev.postern.proto.agent.View;
import dev.postern.support.job.Builtin;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the problems of a page that the base does not have. */
final class ErrorDiff {
  /** axe-core's name for the rule. The element that it names first may change with any edit. */
  private static final Pattern RULE = Pattern.compile("(?s)^.*? \\(([\\w-]+)\\), at .*");

  private static final Pattern MORE = Pattern.compile(" and (\\d{1,9}) more$");

  private ErrorDiff() {}

  /** {@code base} is the same page there, or for a new page, all the base's. */
  static List<Problem> of(List<View> base, View head, Noise noise) {
    SetMultimap<String, String> known = LinkedHashMultimap.create();
    base.forEach(view ->
        view.getProblemsList()
            .forEach(problem -> known.put(problem.getCheck(), essence(problem, noise))));
    return head.getProblemsList().stream()
        .filter(problem -> {
          String text = essence(problem, noise);
          Set<String> had = known.get(problem.getCheck());
          if (problem.getCheck().equals(Builtin.ACCESSIBILITY.key())) {
            return base.stream()
                .flatMap(view -> view.getProblemsList().stream())
                .noneMatch(
                    old -> essence(old, noise).equals(text) && elements(old) >= elements(problem));
          }
          return !had.contains(text)
              && had.stream().limit(200).noneMatch(each -> noise.explains(each, text, List.of()));
        })
        .toList();
  }

  /** How many more elements than the first break an accessibility rule. */
  private static int elements(Problem problem) {
    Matcher more = MORE.matcher(problem.getText());
    return more.find() ? Integer.parseInt(more.group(1)) : 0;
  }

  /**
   * Without its page, and without the ids and the times that a message may have. A status stays.
   */
  private static String essence(Problem problem, Noise noise) {
    String text =
        problem.getText().replaceFirst("^On \\S+: ", "").replaceFirst("^The page \\S+ ", "");
    return problem.getCheck().equals(Builtin.ACCESSIBILITY.key())
        ? RULE.matcher(text).replaceFirst("$1")
        : noise
            .normal(text)
            .replaceAll("\\?\\S+", "")
            .replaceAll(
                "(?<!answered |status code |status |#)\\b(?:\\d++|(?=(?:[a-zA-Z_]{0,40}\\d){2})\\w{6,64})\\b",
                "0");
  }
}
