package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds out whether a project was written for a Python that is earlier than any runtime's own. */
final class PythonVersions {
  /** The minor version of the system's Python, which every runtime has too. */
  private static final int SYSTEM = 11;

  private static final int FIRST_RUNTIME = 13;
  private static final Map<String, Pattern> NAMED =
      Map.of(
          ".python-version", Pattern.compile("(?m)^3\\.(\\d{1,2})"),
          ".tool-versions", Pattern.compile("(?m)^python +3\\.(\\d{1,2})"),
          "runtime.txt", Pattern.compile("python-3\\.(\\d{1,2})"),
          "pyproject.toml",
              Pattern.compile("(?m)^(?:requires-)?python *= *[\"']~= *3\\.(\\d{1,2})\\.\\d"),
          "Dockerfile",
              Pattern.compile("(?im)^(?:FROM .{0,80}python:?|ARG PY\\w{0,20}=\"?)3\\.(\\d{1,2})"));

  /** For common packages, the first release that was made with Python 3.13 in mind. */
  private static final Map<String, String> FIRST_RELEASES =
      Splitter.on(' ')
          .withKeyValueSeparator('=')
          .split(
              "aiohttp=3.10 asyncpg=0.30 cffi=1.17 django=4.2 eventlet=0.37 flask=2.3 frozenlist=1.4.1 gevent=24.10"
                  + " greenlet=3.1 grpcio=1.66 httptools=0.6.2 lxml=5.2 matplotlib=3.9 msgspec=0.19 multidict=6.0.5 numpy=2.1"
                  + " orjson=3.10.7 pandas=2.2.3 pillow=10.4 psycopg-binary=3.2.2 psycopg2=2.9.10 psycopg2-binary=2.9.10"
                  + " pyarrow=18 pydantic=2.8 pyyaml=6.0.1 scikit-learn=1.5.2 scipy=1.14.1 six=1.16 sqlalchemy=2.0.31"
                  + " tiktoken=0.8 urllib3=1.26.5 uvloop=0.21 werkzeug=2.3 yarl=1.9.4");

  private static final String NAME = "([a-z][\\w-]{0,40})";
  private static final String VERSION = "(\\d{1,9}(?:\\.\\d{1,9}){0,3})";

  /** A pin or an upper bound in a list, and then a pin in each kind of lock file. */
  private static final List<Pattern> PINS =
      List.of(
          Pattern.compile(
              "(?m)(?:^|[\"'])"
                  + NAME
                  + "(?:\\[[\\w, -]{0,80}])? *(?:>=?[\\d. ]{1,20}, *)?(==|<=?|~=(?= *\\d+\\.\\d+\\.)) *"
                  + VERSION
                  + "(\\.\\*)?"),
          Pattern.compile("(?m)^name = \"" + NAME + "\"\\Rversion (=) \"" + VERSION + "()"),
          Pattern.compile(
              "\"" + NAME + "\": \\{[^{}]{0,30000}?\"version\": \"(==)" + VERSION + "()"));

  /** Python 3.12's type parameters, its library, and an f-string that has its own quote inside. */
  private static final Pattern LATER_CODE =
      Pattern.compile(
          "(?m)^(type \\w{1,80} =| {0,8}(async def|def|class) \\w{1,80}\\[|from (typing|itertools) import .{0,200}\\b(override|batched)\\b)"
              + "|\\bf([\"'])[^\"'\\n{]{0,200}\\{[\\w.]{1,80}[\\[(]\\5\\w");

  private PythonVersions() {}

  /** The minor version. Empty for a project that says it runs on a runtime's Python. */
  static OptionalInt earlier(PythonDependencies dependencies, ProjectFiles files)
      throws IOException {
    RuntimeRequirement range =
        new RuntimeRequirement("python", Ascii.truncate(dependencies.pythonRange(), 200, ""));
    int[] accepted =
        IntStream.range(5, 30).filter(minor -> range.accepts("python-3." + minor)).toArray();
    if (accepted.length == 0 || accepted[0] > SYSTEM) {
      return OptionalInt.empty();
    }
    int last = accepted[accepted.length - 1];
    int named = named(dependencies.directory(), files).orElse(last < FIRST_RUNTIME ? last : 0);
    if (named > 0 && named <= SYSTEM) {
      return OptionalInt.of(Math.max(named, accepted[0]));
    }
    return named < FIRST_RUNTIME
            && hasOldPins(dependencies, files)
            && !hasLaterCode(dependencies.directory(), files)
        ? OptionalInt.of(SYSTEM)
        : OptionalInt.empty();
  }

  /** The latest, since a file that is no longer used keeps an old one. */
  private static OptionalInt named(String directory, ProjectFiles files) throws IOException {
    IntStream.Builder minors = IntStream.builder();
    for (String each : ProjectFiles.upFrom(directory)) {
      for (Map.Entry<String, Pattern> file : NAMED.entrySet()) {
        file.getValue()
            .matcher(files.readText(each, file.getKey()))
            .results()
            .forEach(found -> minors.add(Integer.parseInt(found.group(1))));
      }
    }
    return minors.build().max();
  }

  private static boolean hasOldPins(PythonDependencies dependencies, ProjectFiles files)
      throws IOException {
    StringBuilder all = new StringBuilder(dependencies.text());
    for (String lock : List.of("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock")) {
      all.append('\n').append(files.readText(dependencies.directory(), lock));
    }
    String text = Ascii.toLowerCase(all);
    // A package may have one pin for each Python, and then the latest counts.
    Map<String, Boolean> old = new HashMap<>();
    PINS.stream()
        .flatMap(pattern -> pattern.matcher(text).results())
        .forEach(pin -> {
          String name = pin.group(1).replace('_', '-');
          String first = FIRST_RELEASES.get(name);
          if (first != null) {
            String highest =
                pin.group(2).equals("~=")
                    ? pin.group(3).replaceFirst("\\d+$", "999")
                    : pin.group(3) + (".*".equals(pin.group(4)) ? ".999" : "");
            int order = Arrays.compare(numbers(highest), numbers(first));
            old.merge(name, pin.group(2).equals("<") ? order <= 0 : order < 0, Boolean::logicalAnd);
          }
        });
    return old.containsValue(true);
  }

  private static boolean hasLaterCode(String directory, ProjectFiles files) throws IOException {
    for (String file : files.find(directory, ".py", 5)) {
      if (LATER_CODE.matcher(files.readText("", file)).find()) {
        return true;
      }
    }
    return false;
  }

  private static int[] numbers(String version) {
    return Arrays.copyOf(
        Splitter.on('.').splitToStream(version).mapToInt(Integer::parseInt).toArray(), 4);
  }
}
