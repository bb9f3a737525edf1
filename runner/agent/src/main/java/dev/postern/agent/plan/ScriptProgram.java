package dev.postern.agent.plan;

import dev.postern.agent.compose.SourcePaths;
import dev.postern.support.ShellWords;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One program that a script of package.json runs.
 *
 * @param directory that of the package whose script names it
 * @param variables the assignments before it
 * @param words its name, without a path, and its arguments
 */
record ScriptProgram(String directory, List<String> variables, List<String> words) {
  private static final Pattern DEV_SERVER =
      Pattern.compile(
          "(vite|parcel)( (?!build|watch|preview|optimize).*)?|next( -.*)?|webpack-dev-server.*"
              + "|(next|nuxt|nuxi|astro|vinxi|react-router|rsbuild|quasar|umi|snowpack) dev.*"
              + "|(ng|webpack|webpack-cli|rspack|vue-cli-service|ember) (serve|s)( .*)?"
              + "|(react-scripts|craco|react-app-rewired) (--\\S+ )?start.*");
  private static final Pattern BUNDLER =
      Pattern.compile(
          "(webpack|webpack-cli|rspack|rollup|esbuild|browserify|gulp|grunt|mix|encore|sass|lessc|postcss|tailwindcss|tailwind)( .*)?"
              + "|(vite|parcel|ng|react-scripts|craco|react-app-rewired|vue-cli-service|ember|rsbuild) (build|watch)( .*)?"
              + "|(node|tsx|bun) (\\S{1,80}/(es)?build|(\\S{0,80}/)?(build|esbuild|bundle)[\\w.-]*\\.[cm]?[jt]s)( .*)?");
  private static final Pattern COMPILER = Pattern.compile("(tsc|babel|swc|tsup)( .*)?");
  private static final Pattern SERVER =
      Pattern.compile(
          "(node|nodemon|node-dev|supervisor|tsx|ts-node|ts-node-dev|ts-node-esm|tsnd|babel-node|vite-node|tsc-watch|bun|json-server)( .*)?"
              + "|(nest|fastify) start.*|sails lift.*");
  private static final Pattern OUTPUT_OPTION =
      Pattern.compile(" (?:-o|--output|--outfile)[ =](\\S+\\.(?:js|css))\\b");
  private static final Pattern NX_SERVE =
      Pattern.compile("nx (?:serve (\\S+)|run (\\S+):(?:serve|dev))( .*)?");
  private static final Pattern WATCH_OPTION = Pattern.compile("--watch(=\\w+)?|-w|-cw|-wc");
  private static final Pattern ONLY_FOR_WATCHING =
      Pattern.compile("--poll|always|--skip-initial-build|--preserveWatchOutput");

  /** What a program is to a review. */
  enum Kind {
    /** It serves a front end from its sources. */
    DEV_SERVER,
    /** It builds what a browser loads. */
    BUNDLER,
    COMPILER,
    SERVER,
    OTHER
  }

  Kind kind() {
    String text = text();
    Matcher nx = NX_SERVE.matcher(text);
    if (nx.matches()) {
      return (nx.group(1) + nx.group(2)).matches(".*(api|server|backend).*")
          ? Kind.SERVER
          : Kind.DEV_SERVER;
    }
    if (DEV_SERVER.matcher(text).matches()) {
      return Kind.DEV_SERVER;
    }
    if (BUNDLER.matcher(text).matches()) {
      return Kind.BUNDLER;
    }
    if (COMPILER.matcher(text).matches()) {
      return Kind.COMPILER;
    }
    return SERVER.matcher(text).matches() || servesFiles() ? Kind.SERVER : Kind.OTHER;
  }

  String name() {
    return words.getFirst();
  }

  String text() {
    return String.join(" ", words);
  }

  /** The file that an option tells it to write, from the repository's root. */
  Optional<String> output() {
    return OUTPUT_OPTION
        .matcher(text())
        .results()
        .findFirst()
        .flatMap(found -> SourcePaths.resolve(directory, found.group(1)));
  }

  boolean servesFiles() {
    return name().matches("serve|http-server|sirv|live-server|lite-server|browser-sync");
  }

  boolean bundlesAServer() {
    return words.contains("--platform=node");
  }

  boolean builds() {
    return kind() == Kind.BUNDLER || kind() == Kind.COMPILER;
  }

  /** True of a build that goes on running, and builds again at each change. */
  boolean watches() {
    return builds() && words.stream().anyMatch(WATCH_OPTION.asMatchPredicate().or("watch"::equals));
  }

  /**
   * The command with which a watching build would run once, if an option is all that differs.
   * {@code prefix} stands before its program.
   */
  Optional<String> once(String prefix) {
    if (!builds() || words.contains("watch") || text().matches("(?s).*([$`*]|--serve).*")) {
      return Optional.empty();
    }
    List<String> rest =
        words.stream()
            .map(word -> word.matches("-cw|-wc") ? "-c" : word)
            .filter(
                WATCH_OPTION.asMatchPredicate().or(ONLY_FOR_WATCHING.asMatchPredicate()).negate())
            .toList();
    String command =
        assignments(variables)
            + prefix
            + (name().equals("node") ? "" : ProjectTools.NPX)
            + code(rest);
    // As it watches, tsc writes its output despite a type error. Run once, it then exits with 2.
    return Optional.of(name().equals("tsc") ? "(" + command + " || test $? = 2)" : command);
  }

  /** As shell code, with a space after each. */
  static String assignments(List<String> variables) {
    return variables.stream()
        .map(each -> each.split("=", 2))
        .map(pair -> pair[0] + "=" + ShellWords.quote(pair[1]) + " ")
        .collect(Collectors.joining());
  }

  static String code(List<String> words) {
    return words.stream()
        .map(word -> word.matches("[\\w@.:/=,*-]+") ? word : ShellWords.quote(word))
        .collect(Collectors.joining(" "));
  }
}
