package dev.postern.agent.app;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives what an agent that is root has written to the application's user, who is not. */
final class FileOwnership {
  private FileOwnership() {}

  /** Only before the first command, after which a link could be swapped in for a directory. */
  static void run(SandboxLayout layout) throws IOException {
    if (!Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0)) {
      return;
    }
    int user = (int) Files.getAttribute(layout.workspace(), "unix:uid");
    if (user != 0) {
      int group = (int) Files.getAttribute(layout.workspace(), "unix:gid");
      give(layout.workspace(), user, group);
      for (Path secret : Directories.list(layout.app().resolve("secrets"))) {
        give(secret, user, group);
      }
    }
  }

  private static void give(Path path, int user, int group) throws IOException {
    Files.setAttribute(path, "unix:uid", user, NOFOLLOW_LINKS);
    Files.setAttribute(path, "unix:gid", group, NOFOLLOW_LINKS);
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      for (Path child : Directories.list(path)) {
        give(child, user, group);
      }
    }
  }
}
