package dev.postern.agent.context;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the agent is root and the application is not, gives the application the agent's files. */
public final class FileOwnership {
  private FileOwnership() {}

  /** Safe only before the first command, which could swap a directory for a link. */
  public static void giveToApplication(SandboxLayout layout) throws IOException {
    giveToApplication(layout, layout.workspace());
    for (Path secret : Directories.list(layout.app().resolve("secrets"))) {
      giveToApplication(layout, secret);
    }
  }

  /** Services run as the same user. */
  public static void giveToApplication(SandboxLayout layout, Path path) throws IOException {
    if (!Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0)) {
      return;
    }
    int user = (int) Files.getAttribute(layout.workspace(), "unix:uid");
    if (user != 0) {
      int group = (int) Files.getAttribute(layout.workspace(), "unix:gid");
      give(path, user, group);
    }
  }

  private static void give(Path path, int user, int group) throws IOException {
    // A cache was given over as it was unpacked, which may have been before there was a job.
    if (path.endsWith("node_modules")
        && Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS).equals(user)) {
      return;
    }
    Files.setAttribute(path, "unix:uid", user, NOFOLLOW_LINKS);
    Files.setAttribute(path, "unix:gid", group, NOFOLLOW_LINKS);
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      for (Path child : Directories.list(path)) {
        give(child, user, group);
      }
    }
  }
}
