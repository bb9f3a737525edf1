package dev.postern.controller.sandbox.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Who the application runs as under bubblewrap: the runner's user, or nobody in place of root.
 *
 * @param maps present if that is really another user, and not root under another number
 */
record SandboxUser(String name, int uid, int gid, Optional<Maps> maps) {
  private static final int NOBODY = 65534;

  /** For uid_map and gid_map: every id that the runner knows, as itself. */
  record Maps(String users, String groups) {}

  static SandboxUser ofThisProcess() throws IOException {
    Path self = Path.of("/proc/self");
    int uid = (int) Files.getAttribute(self, "unix:uid");
    if (uid != 0) {
      return new SandboxUser(
          System.getProperty("user.name").replace("?", "postern"),
          uid,
          (int) Files.getAttribute(self, "unix:gid"),
          Optional.empty());
    }
    // With no nobody to become, root is some user's alias in a namespace, with that user's rights.
    Optional<String> groups = identity(self.resolve("gid_map"));
    return new SandboxUser(
        "nobody",
        NOBODY,
        NOBODY,
        identity(self.resolve("uid_map"))
            .flatMap(users -> groups.map(known -> new Maps(users, known))));
  }

  boolean replacesRoot() {
    return uid == NOBODY;
  }

  /** Empty unless the map has nobody. */
  private static Optional<String> identity(Path map) throws IOException {
    StringBuilder lines = new StringBuilder();
    boolean hasNobody = false;
    for (String line : Files.readAllLines(map)) {
      List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(line);
      long first = Long.parseLong(fields.getFirst());
      long count = Long.parseLong(fields.getLast());
      hasNobody |= first <= NOBODY && NOBODY < first + count;
      lines.append(first).append(' ').append(first).append(' ').append(count).append('\n');
    }
    return hasNobody ? Optional.of(lines.toString()) : Optional.empty();
  }

  /** The machine's file has no line for a user from LDAP, and a home that the sandbox lacks. */
  String passwd(Path home) throws IOException {
    String directory = home.toString().matches("[^:\\n]*") ? home.toString() : "/tmp";
    return others(Path.of("/etc/passwd"), uid)
        + String.join(":", name, "x", "" + uid, "" + gid, "", directory, "/bin/sh\n");
  }

  String group() throws IOException {
    return others(Path.of("/etc/group"), gid) + name + ":x:" + gid + ":\n";
  }

  private String others(Path file, int id) throws IOException {
    return (Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "")
        .lines()
        .filter(line -> !line.startsWith(name + ":") && !line.matches("[^:]*:[^:]*:" + id + ":.*"))
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }
}
