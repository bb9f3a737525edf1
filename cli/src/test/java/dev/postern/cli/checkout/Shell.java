package dev.postern.cli.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Runs the scripts that make and question a test's repositories. */
public final class Shell {
  private static final String FUNCTIONS =
      "commit() { [ -d .git ] || git init -q -b main; git add -A; git commit -qm \"${1:-x}\"; }; ";

  private Shell() {}

  @CanIgnoreReturnValue
  public static String run(Path directory, String script) throws IOException, InterruptedException {
    var command = new ProcessBuilder("sh", "-ec", FUNCTIONS + script).redirectErrorStream(true);
    command
        .environment()
        .putAll(
            Map.of(
                "GIT_CONFIG_GLOBAL", "/dev/null",
                "GIT_AUTHOR_NAME", "Test",
                "GIT_COMMITTER_NAME", "Test",
                "EMAIL", "test@example.com"));
    Process shell = command.directory(Files.createDirectories(directory).toFile()).start();
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).as(output).isZero();
    return output.strip();
  }
}
