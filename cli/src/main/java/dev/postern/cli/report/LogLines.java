package dev.postern.cli.report;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Classifies one line of a compiler's, a package manager's or a crash's output. */
final class LogLines {
  /** How likely a line is to be a failure's cause. */
  enum Likelihood {
    /** The line has a known tool's format for errors. */
    DIAGNOSIS,
    /** The line only contains a word such as "error". */
    MENTION
  }

  /** What a tool puts before each line of another that it runs. */
  private static final Pattern PREFIX =
      Pattern.compile(
          "((npm (error|ERR!) )?gyp ERR! stack|npm (error|ERR!)|\\S+ (pre|post)?install:|[@\\w./-]+:(build|dev):|\\[\\d+])( |$)");

  private static final Pattern COMMAND = Pattern.compile("\\[postern] [^$]*\\$ ");

  /** Most lines have none of these words, and skip the slower patterns. */
  private static final List<String> WORDS =
      List.of(
          "err",
          "exception",
          "fail",
          "fatal",
          "panic",
          "not ",
          "n't ",
          "no ",
          "undefined",
          "missing",
          "invalid",
          "denied",
          ".go:",
          "×",
          "yn00");

  private static final Pattern DIAGNOSIS =
      Pattern.compile(
          String.join(
              "|",
              // gcc, clang, javac, tsc, C#, Maven, Kotlin and Go, which name a place; a linker.
              "[\\d)](:| -) (fatal )?error\\b|^\\[ERROR] \\S+:\\[?\\d|^e: |^\\s*\\S+\\.go:\\d+:\\d+: ",
              "undefined reference to|ld: cannot find",
              // rustc, Yarn, pip, uv, git, esbuild, webpack and Vite.
              "^\\s*(error(\\[\\w+]|:| )|ERROR(:| in )|fatal: |panic: |[✘X] \\[ERROR]|× )",
              // npm, pnpm and Yarn 2.
              "^(notarget No|404 Not|Missing: |Invalid: |ERESOLVE |Could not resolve|notsup )",
              "ERR_PNPM_|YN00(01|09|28|35|82)",
              // A shell.
              ": (command )?not found$|: Permission denied$"));

  /** An exception's first line in Python, Node or Java. */
  private static final Pattern EXCEPTION =
      Pattern.compile(
          "^\\s*(Caused by: |Exception in thread \\S+ )?[\\w.$]*(Error|Exception|\\.ImproperlyConfigured)( \\[\\w+])?: ");

  private static final Pattern MENTION =
      Pattern.compile(
          "(?i)(?<![\\w/.=-])(errors?|ERR!|fatal|failed|failure|cannot|could not|not found|no such file)(?![\\w/-])");

  /**
   * Warnings, stack frames, quoted source, and the wrappers' reports that something else failed.
   */
  private static final Pattern NOISE =
      Pattern.compile(
          "(?i)^\\W*(npm )?warn|: (warning|note): |^\\s+at |^\\s*\\d* +[|│]|^gyp |^command (failed|sh)|^error command failed|A complete log of");

  private static final Pattern CONTINUATION = Pattern.compile("\\s|\\d+ +[|│]|[│╰]");

  private LogLines() {}

  static boolean isOwn(String line) {
    return line.startsWith("[postern]");
  }

  static boolean isCommand(String line) {
    return COMMAND.matcher(line).lookingAt();
  }

  static boolean isEmpty(String line) {
    return withoutPrefix(line).isBlank();
  }

  static Optional<Likelihood> likelihoodOf(String line) {
    String text = withoutPrefix(line);
    if (WORDS.stream().noneMatch(text.toLowerCase(Locale.ROOT)::contains)
        || NOISE.matcher(text).find()) {
      return Optional.empty();
    }
    return DIAGNOSIS.matcher(text).find() || followsLocation(line)
        ? Optional.of(Likelihood.DIAGNOSIS)
        : Optional.of(Likelihood.MENTION).filter(_ -> MENTION.matcher(text).find());
  }

  /** True for an exception, whose location is in the lines before it. */
  static boolean followsLocation(String line) {
    return EXCEPTION.matcher(withoutPrefix(line)).lookingAt();
  }

  /** True if the line continues the message above it. */
  static boolean continues(String line) {
    return CONTINUATION.matcher(withoutPrefix(line)).lookingAt();
  }

  private static String withoutPrefix(String line) {
    var prefix = PREFIX.matcher(line);
    return prefix.lookingAt() ? line.substring(prefix.end()) : line;
  }
}
