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

  /**
   * On a shared machine, where the application sees its workspace. The workspace's own path is a
   * link to there.
   */
  public static final String MOUNT_VARIABLE = "POSTERN_WORKSPACE_MOUNT";

  /** "true" tells an agent that its pod's other containers wait for {@link #startSignal}. */
  public static final String SIDECAR_VARIABLE = "POSTERN_SIDECAR";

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

  /** The same for a service. It takes the service's directory, and runs the start.sh there. */
  public Path serviceLauncher() {
    return agent().resolve("service-launcher.sh");
  }

  /** Under bubblewrap, the file that the application sees as /etc/hosts. */
  public Path hosts() {
    return agent().resolve("hosts");
  }

  /** In a pod with services, the agent makes this file when the other containers may start. */
  public Path startSignal() {
    return agent().resolve("start-signal");
  }

  /** The files of the services that have images. The application does not see them. */
  public Path services() {
    return root.resolve("services");
  }

  /** On a shared machine, all that one of those services may write. */
  public Path service(int index) {
    return services().resolve(Integer.toString(index));
  }

  /** In a pod, the path under {@link #services} that is mounted as one of a service's volumes. */
  public static String serviceVolume(int service, int volume) {
    return service + "/" + volume;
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

  /** The programs that run a project's tests. The agent writes them, and the application reads. */
  public Path suite() {
    return root.resolve("suite");
  }

  /** In a pod, where the browser's container puts a copy of Chromium for the application's. */
  public Path chromiumCopy() {
    return root.resolve("chromium");
  }
}
