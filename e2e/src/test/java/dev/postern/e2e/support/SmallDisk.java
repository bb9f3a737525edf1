package dev.postern.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A real file system that a test can fill. It is in memory, and mounting it needs root. */
public record SmallDisk(Path directory) implements AutoCloseable {
  /** {@code size} is such as 64m. */
  public static SmallDisk at(Path directory, String size) throws Exception {
    assumeTrue(
        Shell.start(
                    Files.createDirectories(directory),
                    Map.of(),
                    "mount",
                    "-t",
                    "tmpfs",
                    "-o",
                    "size=" + size,
                    "small",
                    directory)
                .await()
                .exitCode()
            == 0,
        "mounting a small disk needs root");
    return new SmallDisk(directory);
  }

  public void fill() throws Exception {
    assertThat(
            Shell.start(directory, Map.of(), "sh", "-c", "cat /dev/zero >> ballast").await().err())
        .contains("No space");
  }

  public void makeRoom() throws IOException {
    Files.delete(directory.resolve("ballast"));
  }

  @Override
  public void close() throws IOException {
    assertThat(
            new ProcessBuilder("umount", "--lazy", directory.toString())
                .start()
                .onExit()
                .join()
                .exitValue())
        .isZero();
  }
}
