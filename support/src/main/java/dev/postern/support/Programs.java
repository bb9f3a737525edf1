package dev.postern.support;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds programs as a shell would. */
public final class Programs {
  private Programs() {}

  public static List<Path> searchPath(Map<String, String> environment) {
    return Splitter.on(':')
        .splitToStream(environment.getOrDefault("PATH", ""))
        .map(Path::of)
        .filter(Path::isAbsolute)
        .toList();
  }

  public static Optional<Path> find(String name, Map<String, String> environment) {
    return searchPath(environment).stream()
        .map(directory -> directory.resolve(name))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }
}
