package dev.postern.agent.plan;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The server among a module's programs, as the project's own recipes compile it.
 *
 * @param packages the source of the main package, and of those that it imports from the module
 * @param settings the linker's NAME=value settings
 */
record GoProgram(
    GoModule module,
    String main,
    Map<String, String> packages,
    List<String> tags,
    List<String> settings,
    List<Recipe> recipes) {
  static final Pattern LISTENS =
      Pattern.compile(
          "ListenAndServe|http\\.Serve(r ?[{)]|\\()|(gin\\.(Default|New)|echo\\.New|fiber\\.New)\\(");

  private static final List<String> SERVER_NAMES =
      List.of("web", "server", "webapp", "app", "serve", "http", "site", "api");
  private static final Pattern MAIN = Pattern.compile("(?m)^func main\\(\\)");
  private static final Pattern NOT_A_SERVER =
      Pattern.compile(
          "(.*[/_-])?(_?examples?|tests?|e2e|tools?|scripts?|hack|docs|gen|generate|migrat\\w+|seed\\w*|worker|desktop)(/.*)?");
  private static final Pattern FRAMEWORK =
      Pattern.compile(
          "/(gin|echo|fiber|chi|mux|httprouter|beego|buffalo|iris|revel|fasthttp|hertz|pocketbase|gf|macaron|martini"
              + "|negroni|flamego|fuego|goji|go-zero|kratos|gofr|goravel/framework|go-app)([/.]v\\d+)?(\"|/[\\w/]+\"| v\\S+\\r?\\n)");
  private static final Pattern SQLITE_TAG =
      Pattern.compile("\\b(?:sqlite_|(?=fts5))(fts5|foreign_keys|math_functions)\\b");

  /** These need a library or a desktop, or only pack files that the checkout has anyway. */
  private static final String LEFT_OUT_TAGS =
      "bindata|linux|dev|debug|docker|pam|lib\\w+|vips|gui|desktop|systray";

  private static final Pattern EMBEDS_PAGES =
      Pattern.compile("(?m)^\\s*//go:embed .*\\b(dist|build|out)\\b");
  private static final Pattern SETTING =
      Pattern.compile("-X[ =]['\"]?([\\w./-]++=[\\w.-]++)(?=['\"]|\\s+-|\\s*$|\\s+\\.)");
  private static final Pattern STAMP =
      Pattern.compile(
          "(?i).*\\.\\w*(version|commit|date|time|sha|hash|branch|tag|docker|container|by)\\w*=.*");

  static Optional<GoProgram> of(GoModule module, ProjectFiles files) throws IOException {
    List<Recipe> recipes = Recipes.of(module.directory(), files);
    List<Recipe.Step> builds =
        recipes.stream()
            .flatMap(each -> each.steps().stream())
            .filter(step -> step.isGo("build|install"))
            .toList();
    Optional<String> main = server(module, builds);
    if (main.isEmpty()) {
      return Optional.empty();
    }
    List<String> options =
        builds.stream()
            .filter(step -> compiles(step, module, main.get()))
            .map(Recipe.Step::arguments)
            .min(Comparator.comparing(words -> writtenTags(words).matches("\\W*\\?\\W*")))
            .orElse(List.of());
    List<String> tags = tags(module, options, files);
    List<String> settings =
        SETTING
            .matcher(String.join("' ", options))
            .results()
            .map(found -> found.group(1))
            .filter(STAMP.asMatchPredicate().negate())
            .distinct()
            .toList();
    return Optional.of(
        new GoProgram(
            module,
            main.get(),
            module.program(main.get(), module.packages(tags)),
            tags,
            settings,
            recipes));
  }

  /** Of the main packages that serve: the one that the image builds, or else by its name. */
  private static Optional<String> server(GoModule module, List<Recipe.Step> builds) {
    Map<String, String> packages = module.packages(List.of());
    String moduleName = module.path().replaceFirst("/v\\d+$", "").replaceFirst(".*/", "");
    List<String> names =
        Stream.of(List.of(""), SERVER_NAMES, List.of(moduleName + "d", moduleName))
            .flatMap(List::stream)
            .toList();
    Comparator<String> byName =
        Comparator.comparingInt(path -> {
          String name = path.substring(path.lastIndexOf('/') + 1);
          int rank = names.indexOf(name);
          rank = rank < 0 ? names.indexOf(name.replaceFirst(".*[_-]", "")) : rank;
          return rank < 0 ? names.size() : rank;
        });
    List<String> mains =
        packages.keySet().stream()
            .filter(name -> !NOT_A_SERVER.matcher(name).matches())
            .filter(name -> MAIN.matcher(packages.getOrDefault(name, "")).find())
            .limit(30)
            .toList();
    List<String> servers =
        mains.stream()
            .filter(name ->
                module.program(name, packages).values().stream().anyMatch(GoProgram::serves))
            .toList();
    // The server may be in another module, or be reached in a way that is not followed.
    boolean anyMayServe =
        servers.isEmpty()
            && (FRAMEWORK.matcher(module.manifest()).find()
                || packages.entrySet().stream()
                    .anyMatch(each ->
                        !NOT_A_SERVER.matcher(each.getKey()).matches() && serves(each.getValue())));
    return (anyMayServe ? mains : servers)
        .stream()
            .min(
                Comparator.comparing((String name) ->
                        builds.stream().noneMatch(step -> compiles(step, module, name)))
                    .thenComparing(byName)
                    .thenComparing(name -> !LISTENS.matcher(packages.getOrDefault(name, "")).find())
                    .thenComparingInt(String::length));
  }

  private static boolean serves(String source) {
    return LISTENS.matcher(source).find() || FRAMEWORK.matcher(source).find();
  }

  /** True if this go command names the package, or one of its files, or runs in it. */
  static boolean compiles(Recipe.Step step, GoModule module, String main) {
    List<String> named = new ArrayList<>();
    List<String> words = step.arguments();
    for (int index = 1; index < words.size(); index++) {
      String word = words.get(index);
      if (word.matches("--?(o|tags|ldflags|gcflags|asmflags|installsuffix|mod|buildmode|p)")) {
        index++;
      } else if (!word.startsWith("-") && !word.contains(Recipe.UNKNOWN)) {
        named.add(word.replaceFirst("[^/]*\\.go$", ""));
      }
    }
    String wanted = RecipeShell.absolute(module.directory(), main);
    return (named.isEmpty() ? List.of(".") : named)
        .stream()
            .anyMatch(word ->
                word.equals(module.path() + (main.isEmpty() ? "" : "/" + main))
                    || RecipeShell.absolute(step.directory(), word).equals(wanted));
  }

  /**
   * Those that choose among the module's own files, and those without which SQLite lacks a part.
   */
  private static List<String> tags(GoModule module, List<String> options, ProjectFiles files)
      throws IOException {
    Set<String> known = new LinkedHashSet<>();
    module.sources().forEach(source -> words(source.constraint()).forEach(known::add));
    Set<String> tags = new LinkedHashSet<>();
    words(writtenTags(options))
        .filter(tag ->
            tag.matches("sqlite_(?!omit|fts5).*|json1")
                || (known.contains(tag) && !tag.matches(LEFT_OUT_TAGS)))
        .forEach(tags::add);
    for (String name :
        List.of(
            "Makefile",
            "makefile",
            "Dockerfile",
            "justfile",
            "Taskfile.yml",
            ".goreleaser.yml",
            ".goreleaser.yaml")) {
      SQLITE_TAG
          .matcher(files.readText(module.directory(), name))
          .results()
          .forEach(found -> tags.add("sqlite_" + found.group(1)));
    }
    // With no such tag, the program expects a dev server for its pages.
    if (module.sources().stream().noneMatch(each -> each.isBuiltWith(tags) && embedsPages(each))) {
      module.sources().stream()
          .filter(each ->
              each.constraint().matches("\\w*(embed|prod|release|ui)\\w*") && embedsPages(each))
          .findFirst()
          .ifPresent(source -> tags.add(source.constraint()));
    }
    return List.copyOf(tags);
  }

  private static String writtenTags(List<String> options) {
    StringBuilder written = new StringBuilder();
    for (int index = 0; index < options.size(); index++) {
      if (options.get(index).matches("--?tags=.*")
          || (index > 0 && options.get(index - 1).matches("--?tags"))) {
        written.append(',').append(options.get(index).replaceFirst("^--?tags=", ""));
      }
    }
    return written.toString();
  }

  private static boolean embedsPages(GoModule.Source source) {
    return source.text().contains("//go:embed") && EMBEDS_PAGES.matcher(source.text()).find();
  }

  private static Stream<String> words(String text) {
    return Pattern.compile("\\w+").matcher(text).results().map(MatchResult::group);
  }

  String directory() {
    return module.directory();
  }

  boolean mentions(String text) {
    return packages.values().stream().anyMatch(source -> source.contains(text));
  }

  boolean matches(Pattern pattern) {
    return packages.values().stream().anyMatch(pattern.asPredicate());
  }

  /** The patterns of its //go:embed lines, from the repository's root. */
  List<String> embedded() {
    List<String> patterns = new ArrayList<>();
    packages.forEach((name, text) ->
        GoModule.directives("embed", text)
            .flatMap(Splitter.on(' ').omitEmptyStrings()::splitToStream)
            .map(word -> word.replaceAll("[\"`]|all:", ""))
            .filter(word -> word.matches("[\\w.*-][\\w.*/-]*") && !word.contains(".."))
            .forEach(word ->
                patterns.add(RecipeShell.absolute(directory() + "/" + name, word).substring(1))));
    return patterns.stream().distinct().limit(200).toList();
  }
}
