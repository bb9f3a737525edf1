package dev.postern.agent.suite;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a suite says of itself, in the lines that job.cjs writes. The branch's code may have written
 * any of it.
 */
final class SuiteReport {
  static final int MAX_TESTS = 1000;
  static final int MAX_BYTES = 16 << 20;
  private static final int MAX_LINE = 1 << 20;
  private static final int MAX_ITEMS = 100;
  private static final Gson GSON = new Gson();

  enum Status {
    PASSED,
    FLAKY,
    FAILED,
    SKIPPED,
    OTHER_BROWSER,
    NOT_RUN
  }

  /** {@code titles} are those of the enclosing groups, and then the test's own. */
  record Test(String project, String file, List<String> titles) {
    Test {
      project = requireNonNullElse(project, "");
      file = requireNonNullElse(file, "");
      titles = bounded(titles);
    }
  }

  /** Paths on the application's side: of a picture, and of the text that its page showed. */
  record Screenshot(String path, String shownText) {
    Screenshot {
      path = requireNonNullElse(path, "");
      shownText = requireNonNullElse(shownText, "");
    }
  }

  record Evidence(String trace, List<Screenshot> screenshots) {
    static final Evidence NONE = new Evidence("", List.of());

    Evidence {
      trace = requireNonNullElse(trace, "");
      screenshots = bounded(screenshots);
    }
  }

  record Result(int index, Status status, String error, Evidence evidence) {
    Result {
      status = requireNonNullElse(status, Status.NOT_RUN);
      error = requireNonNullElse(error, "");
      evidence = requireNonNullElse(evidence, Evidence.NONE);
    }
  }

  private record Line(
      @Nullable String config,
      @Nullable List<String> leftOut,
      @Nullable String version,
      boolean failsOnFlaky,
      @Nullable Test test,
      @Nullable Result result,
      @Nullable SuiteProblem problem,
      @Nullable String text,
      @Nullable String header,
      @Nullable String password,
      @Nullable String end) {
    /** The generated form would print the credentials. */
    @Override
    public String toString() {
      return "Line";
    }
  }

  private final List<Test> tests = new ArrayList<>();
  private final Map<Integer, Result> results = new HashMap<>();
  private final Map<SuiteProblem, String> problems = new EnumMap<>(SuiteProblem.class);
  private final List<String> headers = new ArrayList<>();
  private final List<String> passwords = new ArrayList<>();
  private List<String> leftOut = List.of();
  private String config = "";
  private String version = "";
  private String end = "";
  private boolean failsOnFlaky;

  private SuiteReport() {}

  static SuiteReport of(SuiteProblem problem, String text) {
    SuiteReport report = new SuiteReport();
    report.problems.put(problem, text);
    return report;
  }

  /** {@code exitedWell} and {@code output} are those of Playwright's process. */
  static SuiteReport parse(String lines, boolean exitedWell, String output) {
    SuiteReport report = new SuiteReport();
    lines.lines().forEach(report::read);
    report.conclude(exitedWell, output);
    return report;
  }

  private void read(String text) {
    try {
      Line line = text.length() > MAX_LINE ? null : GSON.fromJson(text, Line.class);
      if (line != null) {
        add(line);
        return;
      }
    } catch (JsonParseException _) {
      // As for a line that is empty or too long.
    }
    problems.put(SuiteProblem.UNREADABLE, "");
  }

  private void add(Line line) {
    config = requireNonNullElse(line.config(), config);
    version = requireNonNullElse(line.version(), version);
    end = requireNonNullElse(line.end(), end);
    leftOut = bounded(requireNonNullElse(line.leftOut(), leftOut));
    Optional.ofNullable(line.header()).ifPresent(headers::add);
    Optional.ofNullable(line.password()).ifPresent(passwords::add);
    failsOnFlaky |= line.failsOnFlaky();
    if (line.test() != null && tests.size() == MAX_TESTS) {
      problems.put(SuiteProblem.TOO_MANY, "");
    } else if (line.test() != null) {
      tests.add(line.test());
    }
    if (line.result() != null
        && line.result().index() < tests.size()
        && line.result().index() >= 0) {
      results.put(line.result().index(), line.result());
    }
    if (line.problem() != null) {
      problems.putIfAbsent(line.problem(), requireNonNullElse(line.text(), ""));
    }
  }

  private void conclude(boolean exitedWell, String output) {
    if (end.isEmpty()) {
      problems.put(SuiteProblem.CRASHED, output);
    } else if (tests.isEmpty()) {
      problems.putIfAbsent(SuiteProblem.NO_TESTS, "");
    } else if (!has(Status.FAILED) && !(failsOnFlaky && has(Status.FLAKY))) {
      // To Playwright, a test that could not launch another browser has failed.
      if (!(exitedWell && end.equals("passed")) && !has(Status.OTHER_BROWSER)) {
        problems.put(SuiteProblem.UNEXPLAINED, output);
      }
      if (!has(Status.PASSED) && !has(Status.FLAKY)) {
        problems.put(SuiteProblem.ALL_SKIPPED, "");
      }
    }
  }

  private boolean has(Status status) {
    return results.values().stream().anyMatch(result -> result.status() == status);
  }

  private static <T> List<T> bounded(@Nullable List<T> items) {
    return items == null
        ? List.of()
        : items.stream().filter(Objects::nonNull).limit(MAX_ITEMS).toList();
  }

  List<Test> tests() {
    return tests;
  }

  Result resultOf(int index) {
    return results.getOrDefault(index, new Result(index, Status.NOT_RUN, "", Evidence.NONE));
  }

  /** Those that may have held a credential, each as its name, a colon, a space and its value. */
  List<String> headers() {
    return headers;
  }

  List<String> passwords() {
    return passwords;
  }

  void applicationExited(int code) {
    problems.put(SuiteProblem.APP_EXITED, "Its exit code was " + code + ".");
  }

  /** The first problem, with what the suite said of it. */
  Optional<Map.Entry<SuiteProblem, String>> problem() {
    return problems.entrySet().stream().findFirst();
  }

  /** The projects that are for other browsers. */
  List<String> leftOut() {
    return leftOut;
  }

  /** The configuration's path in the repository. Empty if there is none. */
  String config() {
    return config;
  }

  String version() {
    return version;
  }

  boolean failsOnFlaky() {
    return failsOnFlaky;
  }
}
