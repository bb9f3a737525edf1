package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The source of a Go module. Its packages are named by their paths in it.
 *
 * @param manifest the text of go.mod
 */
record GoModule(String directory, String manifest, List<Source> sources) {
  private static final int MAX_FILES = 3000;
  private static final int MAX_DIRECTORIES = 1500;
  private static final int MAX_FILE_TEXT = 60_000;
  private static final int MAX_TEXT = 30_000_000;
  private static final Pattern PATH = Pattern.compile("(?m)^module +\"?([^\\s\"]+)");
  private static final Pattern CONSTRAINT =
      Pattern.compile("(?m)^//(?:go:build|( ?\\+build)) (.{1,300})");
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          ".*_(test|windows|darwin|(free|open|net)bsd|js|wasm|android|ios)(_\\w+64)?\\.go");
  private static final Pattern NO_CODE = Pattern.compile("(.*/)?(vendor|testdata|_[^/]*)");
  private static final Pattern HOLDS = Pattern.compile("linux|unix|amd64|cgo|gc|go1\\.\\d+");

  /** {@code constraint} is empty for a file that is in every build. */
  record Source(String folder, String constraint, String text) {
    /** Parentheses are ignored, which the usual constraints allow. */
    boolean isBuiltWith(Collection<String> tags) {
      return constraint.isEmpty()
          || Splitter.on("||")
              .splitToStream(constraint)
              .anyMatch(choice ->
                  Splitter.on("&&")
                      .splitToStream(choice.replaceAll("[()\\s]", ""))
                      .allMatch(term -> {
                        String tag = term.replace("!", "");
                        return term.startsWith("!")
                            != (tags.contains(tag) || HOLDS.matcher(tag).matches());
                      }));
    }
  }

  static GoModule read(String directory, ProjectFiles files) throws IOException {
    List<Source> sources = new ArrayList<>();
    Deque<String> folders = new ArrayDeque<>(List.of(directory));
    int size = 0;
    for (int count = 0; count < MAX_DIRECTORIES && !folders.isEmpty(); count++) {
      String folder = folders.removeFirst();
      for (String file : files.find(folder, ".go", 1)) {
        if (!LEFT_OUT.matcher(file).matches() && sources.size() < MAX_FILES && size < MAX_TEXT) {
          String text = Ascii.truncate(files.readText("", file), MAX_FILE_TEXT, "");
          size += text.length();
          sources.add(new Source(ProjectFiles.relative(directory, folder), constraint(text), text));
        }
      }
      files.directoriesIn(folder).stream()
          .filter(each -> !NO_CODE.matcher(each).matches() && !files.has(each, "go.mod"))
          .forEach(folders::add);
    }
    return new GoModule(directory, files.readText(directory, "go.mod"), sources);
  }

  private static String constraint(String text) {
    Matcher line = CONSTRAINT.matcher(text).region(0, Math.max(0, text.indexOf("\npackage ")));
    if (!line.find()) {
      return "";
    }
    String written = line.group(2).strip();
    return line.group(1) == null ? written : written.replace(" ", "||").replace(",", "&&");
  }

  String path() {
    Matcher path = PATH.matcher(manifest);
    return path.find() ? path.group(1) : "";
  }

  /** The source of each package. */
  Map<String, String> packages(Collection<String> tags) {
    Map<String, String> packages = new LinkedHashMap<>();
    sources.stream()
        .filter(source -> source.isBuiltWith(tags))
        .forEach(source ->
            packages.merge(source.folder(), source.text(), (one, next) -> one + "\n" + next));
    return packages;
  }

  /** A main package and those that it imports from this module. One that git lacks has no text. */
  Map<String, String> program(String main, Map<String, String> packages) {
    Pattern imported =
        Pattern.compile(
            "(?m)^(?:import)?[ \\t]++(?:[\\w.]++ )?\""
                + Pattern.quote(path())
                + "(?:/([\\w./-]++))?\"(?=\\s)");
    Map<String, String> reached = new LinkedHashMap<>();
    Deque<String> next = new ArrayDeque<>(Set.of(main));
    while (!next.isEmpty()) {
      String name = next.removeFirst();
      String text = packages.getOrDefault(name, "");
      if (reached.putIfAbsent(name, text) == null) {
        imported
            .matcher(text)
            .results()
            .forEach(found -> next.add(found.group(1) == null ? "" : found.group(1)));
      }
    }
    return reached;
  }

  /** The rest of each line that starts with a directive such as //go:embed. */
  static Stream<String> directives(String name, String text) {
    return text.contains("//go:" + name)
        ? Pattern.compile("(?m)^[ \\t]*+//go:" + name + " ++(.{1,500})")
            .matcher(text)
            .results()
            .limit(50)
            .map((MatchResult line) -> line.group(1).strip())
        : Stream.empty();
  }
}
