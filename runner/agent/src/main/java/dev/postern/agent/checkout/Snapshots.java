package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.proto.FailureClass;
import dev.postern.support.InvalidInputException;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Turns uploads into commits, so that they are checked out as any other is: git then guards the
 * paths a second time, and builds that ask git about themselves work.
 */
public final class Snapshots {
  private Snapshots() {}

  /** Where the controller's uploads are put, each under its id. */
  public static Path directory(SandboxLayout layout) throws IOException {
    return Files.createDirectories(layout.agent().resolve("snapshots"));
  }

  /** The same files always give the same commit. */
  static Repository commit(Git git, Path zip) throws JobFailure, IOException, InterruptedException {
    Path metadata = git.newMetadata();
    try (Snapshot snapshot = Snapshot.open("The upload", zip)) {
      git.feed(
          metadata,
          out -> {
            out.write(
                "commit refs/heads/main\ncommitter Postern <postern@example.invalid> 0 +0000\ndata 0\n"
                    .getBytes(UTF_8));
            for (Snapshot.Item item : snapshot.items()) {
              String mode =
                  switch (item.kind()) {
                    case PLAIN -> "100644";
                    case EXECUTABLE -> "100755";
                    case LINK -> "120000";
                  };
              out.write(
                  ("M "
                          + mode
                          + " inline \""
                          + item.path().replace("\"", "\\\"").replace("\n", "\\n")
                          + "\"\ndata "
                          + item.size()
                          + "\n")
                      .getBytes(UTF_8));
              snapshot.copy(item, out);
            }
          },
          "-c",
          "core.compression=0",
          "fast-import",
          "--quiet");
    } catch (InvalidInputException e) {
      throw new JobFailure(FailureClass.FAILURE_CLASS_INVALID_SNAPSHOT, e.getMessage() + ".");
    }
    return new Repository(
        git, "", metadata, git.require(metadata, metadata, "rev-parse", "refs/heads/main").text());
  }
}
