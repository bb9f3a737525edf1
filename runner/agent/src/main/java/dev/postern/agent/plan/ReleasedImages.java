package dev.postern.agent.plan;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Tells the image that is released from a repository by its name. */
final class ReleasedImages {
  private static final List<String> MANIFESTS =
      List.of("package.json", "pyproject.toml", "go.mod", "settings.gradle", "settings.gradle.kts");
  private static final Pattern TITLE =
      Pattern.compile("(?m)^# +(.{1,200})|<h1\\b[^>]{0,200}>\\s*+(.{1,200})|^(.{1,80})\\R={3}");

  private ReleasedImages() {}

  /** True if a manifest of one of the directories, or the README's title, has the image's name. */
  static boolean isOf(String imageName, List<String> directories, ReviewedFiles files)
      throws IOException {
    String name = Pattern.quote(imageName);
    Pattern declared =
        Pattern.compile(
            "(?m)^(\\s{0,4}\"name\"|name|module|rootProject.name)[ :=\"']++"
                + "((\\S*/)?%s(/v\\d+)?[\"',]*+\\r?$|@%<s/)".formatted(name));
    for (String directory : directories) {
      if (declared.matcher(Ascii.toLowerCase(files.texts(directory, MANIFESTS))).find()) {
        return true;
      }
    }
    return TITLE
        .matcher(Ascii.truncate(files.texts("", List.of("README.md", "README.rst")), 3000, ""))
        .results()
        .limit(1)
        .map(title ->
            title.group().replaceAll("<[^>]*+>|!\\[[^]]*+]\\([^)]*+\\)|\\[]\\([^)]*+\\)", ""))
        // What follows the name is a slogan, as in "Shop: tea by post".
        .map(title -> title.replaceFirst("(?s)(:|\\s[-|\\u2013\\u2014]\\s).*", ""))
        .anyMatch(title -> letters(title).equals(letters(imageName)));
  }

  private static String letters(String text) {
    return Ascii.toLowerCase(text).replaceAll("[^a-z0-9]", "");
  }
}
