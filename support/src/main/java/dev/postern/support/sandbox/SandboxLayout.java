package dev.postern.support.sandbox;

import java.nio.file.Path;

/**
 * A sandbox's directories. In a pod each is a volume, and who mounts it is the security boundary.
 */
public record SandboxLayout(Path root) {
  /** Names the sandbox. On a shared machine it also marks every process that belongs to it. */
  public static final String NAME_VARIABLE = "POSTERN_SANDBOX";

  public static final String ROOT_VARIABLE = "POSTERN_SANDBOX_ROOT";
  public static final String AUTHORITY_VARIABLE = "POSTERN_CONTROLLER_CA";

  /** "true" asks an agent on a shared machine for ports that are its sandbox's alone. */
  public static final String PRIVATE_PORTS_VARIABLE = "POSTERN_PRIVATE_PORTS";

  public static final int POD_PORT = 7447;

  /**
   * A sh script that waits for the agent to write a shim in the directory $1, and becomes it. The
   * first sleep fails where fractions are not understood.
   */
  public static final String BOOTSTRAP =
      "trap exit TERM; until [ -f \"$1/shim.sh\" ]; do sleep 0.05 2>/dev/null || sleep 1; done; . \"$1/shim.sh\"";

  /** The agent's alone: git metadata, logs and evidence. */
  public Path agent() {
    return root.resolve("agent");
  }

  /** On a shared machine, the sh script with which the agent starts the application's shim. */
  public Path launcher() {
    return agent().resolve("launcher.sh");
  }

  /** The application's, and hostile to the agent once a command has run. */
  public Path workspace() {
    return root.resolve("workspace");
  }

  /** Commands and pipes for the application's shim, which sees them read-only. */
  public Path app() {
    return root.resolve("app");
  }

  /** The same for the browser's shim. The application does not see it. */
  public Path browser() {
    return root.resolve("browser");
  }
}
