package dev.postern.agent.compose;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The directories that a Dockerfile makes beside the application, which may not make them itself.
 */
public final class ImageDirectories {
  private static final int MAX_DIRECTORIES = 10;
  private static final int MAX_STAGES = 20;

  private ImageDirectories() {}

  /**
   * From the working directory. An earlier stage counts if it has the same one, which is then
   * copied.
   */
  public static List<String> of(String text) {
    String here = Dockerfile.parse(text).workingDirectory();
    return Splitter.onPattern("(?im)^(?=FROM\\s)")
        .limit(MAX_STAGES)
        .splitToStream(text)
        .map(Dockerfile::parse)
        .filter(stage -> stage.workingDirectory().equals(here))
        .flatMap(stage -> of(stage).stream())
        .distinct()
        .limit(MAX_DIRECTORIES)
        .toList();
  }

  private static List<String> of(Dockerfile image) {
    List<String> made = new ArrayList<>();
    image.all("VOLUME").forEach(line -> made.addAll(line.words()));
    for (Dockerfile.Instruction run : image.all("RUN")) {
      Words.commands(run.arguments()).orElse(List.of()).stream()
          .map(Words.Command::words)
          .takeWhile(words -> words.indexOf("cd") != 0)
          .filter(words -> words.indexOf("mkdir") == 0)
          .forEach(words -> made.addAll(words.subList(1, words.size())));
    }
    String here = image.workingDirectory().replaceFirst("/*$", "/");
    return made.stream()
        .map(path ->
            here.length() > 1 && path.startsWith(here) ? path.substring(here.length()) : path)
        .filter(path -> path.matches("(\\./)?\\w[\\w./-]*"))
        .map(path -> SourcePaths.resolve("", path))
        .flatMap(Optional::stream)
        .filter(path -> !path.isEmpty())
        .toList();
  }
}
