package dev.postern.agent.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gets a compiler of style sheets from npm, for a project that expects it on the machine. */
final class StyleCompilers {
  private static final Pattern TAILWIND_VERSION =
      Pattern.compile("(?i)tailwind[^\\n]{0,60}?[v@= ](\\d\\.\\d{1,3}\\.\\d{1,3})");
  private static final Pattern TAILWIND_PLUGIN =
      Pattern.compile("(?:@plugin |require\\()['\"](@tailwindcss/[a-z-]++|daisyui)['\"]");

  private StyleCompilers() {}

  /** Without its arguments. Empty for another tool, and if git has the output. */
  static Optional<String> command(
      String tool, List<String> arguments, String directory, ProjectFiles files)
      throws IOException {
    String output =
        after(arguments, "-o|--output").orElse(arguments.isEmpty() ? "" : arguments.getLast());
    if (!output.endsWith(".css")
        || files.has("", RecipeShell.absolute(directory, output).substring(1))) {
      return Optional.empty();
    }
    return switch (tool) {
      case "tailwindcss" -> Optional.of(tailwind(arguments, directory, files));
      case "lessc" -> Optional.of("npx --yes -p less@4 -p less-plugin-clean-css@1 lessc");
      case "sass" -> Optional.of("npx --yes sass@1");
      default -> Optional.empty();
    };
  }

  /** It is installed in place, because the style sheet imports from it. */
  private static String tailwind(List<String> arguments, String directory, ProjectFiles files)
      throws IOException {
    String source =
        files.readText(directory, after(arguments, "-i|--input").orElse("input.css"))
            + files.readText(directory, "tailwind.config.js");
    Matcher pinned =
        TAILWIND_VERSION.matcher(
            files.readText(directory, "Dockerfile") + files.readText(directory, "Makefile"));
    String version =
        pinned.find()
            ? pinned.group(1)
            : source.matches("(?s).*@import ['\"]tailwindcss['\"].*") ? "4" : "3";
    StringBuilder install =
        new StringBuilder(
            "npm install --prefix . --no-save --no-package-lock tailwindcss@" + version);
    install.append(version.startsWith("4") ? " @tailwindcss/cli@" + version : "");
    TAILWIND_PLUGIN
        .matcher(source)
        .results()
        .limit(5)
        .forEach(plugin -> install.append(' ').append(plugin.group(1)));
    return install + " && node_modules/.bin/tailwindcss";
  }

  private static Optional<String> after(List<String> words, String option) {
    return words.stream().dropWhile(word -> !word.matches(option)).skip(1).findFirst();
  }
}
