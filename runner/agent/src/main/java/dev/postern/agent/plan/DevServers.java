package dev.postern.agent.plan;

import dev.postern.agent.compose.SourcePaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a front end's dev server is told, by its options and by its settings. */
final class DevServers {
  static final List<String> SETTINGS =
      List.of(
          "vite.config.ts",
          "vite.config.js",
          "vite.config.mts",
          "vite.config.mjs",
          "webpack.config.js",
          "webpack.config.ts",
          "webpack.dev.js",
          "vue.config.js",
          "proxy.conf.json",
          "src/proxy.conf.json",
          "src/setupProxy.js");

  private static final Pattern PORT_OPTION =
      Pattern.compile("(?:--port[ =]|-p |\\bPORT=)(\\d{2,5})\\b");
  private static final Pattern PORT_SETTING =
      Pattern.compile("\\bport: *(?:[^,\\n]{0,80}(?:\\|\\||\\?\\?) *)?['\"]?(\\d{2,5})\\b");
  private static final Pattern PROXY =
      Pattern.compile("(?i)\\bproxy[\"']? *:|createProxy|\"target\"");
  private static final Map<String, Integer> USUAL_PORTS =
      Map.of(
          "vite",
          5173,
          "ng",
          4200,
          "nx",
          4200,
          "ember",
          4200,
          "astro",
          4321,
          "parcel",
          1234,
          "webpack",
          8080,
          "webpack-dev-server",
          8080,
          "vue-cli-service",
          8080);

  private DevServers() {}

  /** Where it listens when PORT is not set. */
  static int port(ScriptProgram program, ProjectFiles files) throws IOException {
    String settings = settings(program, files);
    return first(PORT_OPTION, String.join(" ", program.variables()) + " " + program.text())
        .or(() -> first(PORT_SETTING, settings))
        .orElse(USUAL_PORTS.getOrDefault(program.name(), 3000));
  }

  /** The one that the usual files of settings name. */
  static Optional<Integer> configuredPort(String directory, ProjectFiles files) throws IOException {
    return first(PORT_SETTING, settings(new ScriptProgram(directory, List.of(), List.of()), files));
  }

  private static Optional<Integer> first(Pattern port, String text) {
    return port.matcher(text)
        .results()
        .map(found -> Integer.valueOf(found.group(1)))
        .filter(number -> number <= 65535)
        .findFirst();
  }

  /** Of JavaScript, or of an env file. */
  static String withoutComments(String settings) {
    return settings
        .replaceAll("(?m)(^|[ \\t,])(//|#).*", "$1")
        .replaceAll("(?s)(?<![\\w*/'\"])/\\*.{0,5000}?\\*/", "");
  }

  static boolean hasProxy(ScriptProgram program, ProjectFiles files) throws IOException {
    return PROXY
        .matcher(settings(program, files) + files.readText(program.directory(), "package.json"))
        .find();
  }

  /** False if it serves only the scripts and styles of pages that another server makes. */
  static boolean hasPages(ScriptProgram program, ProjectFiles files) throws IOException {
    if (program.name().equals("vite")) {
      return !files.find(program.directory(), "/index.html", 3).isEmpty()
          || files.firstOf(program.directory(), "svelte.config.js", "svelte.config.ts").isPresent();
    }
    return !program.name().startsWith("webpack")
        || files.readText(program.directory(), "package.json").contains("html-webpack-plugin")
        || !files.find(program.directory(), "/index.html", 3).isEmpty();
  }

  /** The text of the file that its options name, or else of the usual ones. */
  private static String settings(ScriptProgram program, ProjectFiles files) throws IOException {
    List<String> named = new ArrayList<>();
    for (String word : program.words()) {
      Stream.of(word.replaceFirst("^--[\\w-]+=", ""))
          .filter(path -> path.matches("[\\w./-]+\\.([cm]?[jt]s|json)"))
          .flatMap(path -> SourcePaths.resolve(program.directory(), path).stream())
          .forEach(named::add);
    }
    if (named.isEmpty()) {
      SETTINGS.forEach(name -> named.add(ProjectFiles.join(program.directory(), name)));
    }
    StringBuilder text = new StringBuilder();
    for (String path : named) {
      text.append(files.readText("", path)).append('\n');
    }
    // These name another server's port.
    return withoutComments(text.toString()).replaceAll("\\b(target|hmr): *\\{[^{}]*+}", "");
  }
}
