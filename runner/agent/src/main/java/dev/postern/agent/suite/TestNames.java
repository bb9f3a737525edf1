package dev.postern.agent.suite;

import com.google.common.collect.Multimaps;
import dev.postern.agent.suite.SuiteReport.Test;
import dev.postern.support.job.TestRules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Gives each test an id that is its own, and that stays the same when other lines change. */
final class TestNames {
  private static final String SEPARATOR = " › ";

  /** Running code could spell any text with enough groups, each of one letter. */
  private static final int MAX_WRITTEN_TITLES = 4;

  /** Of one test. {@code project} is empty unless its id needs it. */
  record Name(String id, Test test, String project) {
    String title() {
      return String.join(SEPARATOR, test.titles());
    }

    String withFile() {
      return test.file() + SEPARATOR + title();
    }

    /** True if all of the id stands in the commit's files, so that the author knew it already. */
    boolean isWrittenIn(String testFile, String configFile) {
      return !testFile.isEmpty()
          && test.titles().size() <= MAX_WRITTEN_TITLES
          && test.titles().stream().allMatch(title -> isLiteral(title, testFile))
          && (project.isEmpty() || isLiteral(project, configFile));
    }
  }

  private TestNames() {}

  /** {@code shorten} makes one short line of a text. No id is one of {@code taken}. */
  static List<Name> of(List<Test> tests, Set<String> taken, UnaryOperator<String> shorten) {
    var byTitle = Multimaps.index(tests, Test::titles);
    Set<String> used = new HashSet<>(taken);
    List<Name> names = new ArrayList<>();
    for (Test test : tests) {
      List<Test> namesakes = byTitle.get(test.titles());
      String project = differ(namesakes, Test::project) ? test.project() : "";
      String file = differ(namesakes, Test::file) ? test.file() : "";
      String wanted =
          TestRules.ID_PREFIX
              + shorten.apply(
                  String.join(SEPARATOR, test.titles())
                      + (file.isEmpty() ? "" : " (" + file + ")")
                      + (project.isEmpty() ? "" : " [" + project + "]"));
      names.add(new Name(unused(wanted, used), test, project));
    }
    return names;
  }

  /** Adds the id that it returns to {@code used}. */
  static String unused(String wanted, Set<String> used) {
    String id = wanted;
    for (int number = 2; !used.add(id); number++) {
      id = wanted + " (" + number + ")";
    }
    return id;
  }

  private static boolean differ(List<Test> tests, Function<Test, String> part) {
    return tests.stream().map(part).distinct().count() > 1;
  }

  private static boolean isLiteral(String text, String source) {
    return Stream.of("'", "\"", "`")
        .anyMatch(quote -> source.contains(quote + text.replace(quote, "\\" + quote) + quote));
  }
}
