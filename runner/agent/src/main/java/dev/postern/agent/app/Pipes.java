package dev.postern.agent.app;

import com.google.common.io.Resources;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** Sets up a directory through which the agent drives a shim. */
public final class Pipes {
  private Pipes() {}

  public static void create(Path directory, String... names)
      throws IOException, InterruptedException {
    Files.createDirectories(directory);
    List<String> command =
        Stream.concat(Stream.of("mkfifo", "-m", "660"), Stream.of(names)).toList();
    if (new ProcessBuilder(command).directory(directory.toFile()).start().waitFor() != 0) {
      throw new IOException("mkfifo failed in " + directory);
    }
  }

  /** Writes a script atomically, since the other side runs it as soon as it exists. */
  @CanIgnoreReturnValue
  public static Path install(Class<?> owner, String script, Path directory) throws IOException {
    Path draft =
        Files.write(
            directory.resolve("draft"),
            Resources.toByteArray(Resources.getResource(owner, script)));
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwxr-x---"));
    return Files.move(draft, directory.resolve(script), StandardCopyOption.ATOMIC_MOVE);
  }
}
