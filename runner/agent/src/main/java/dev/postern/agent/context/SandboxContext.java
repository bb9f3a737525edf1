package dev.postern.agent.context;

import dev.postern.agent.ports.PrivatePorts;
import dev.postern.support.sandbox.SandboxLayout;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** What the driver told the agent about its sandbox. */
public record SandboxContext(
    String name,
    SandboxKind kind,
    SandboxLayout layout,
    Map<String, String> environment,
    Optional<PrivatePorts> privatePorts) {
  public SandboxContext(
      String name, SandboxKind kind, SandboxLayout layout, Map<String, String> environment) {
    this(name, kind, layout, environment, Optional.empty());
  }

  /** True if the pod's other containers start only when the agent lets them. */
  public boolean isSidecar() {
    return Boolean.parseBoolean(environment.get(SandboxLayout.SIDECAR_VARIABLE));
  }

  /** The workspace's real path on the application's side. */
  public Path mountedWorkspace() {
    return Optional.ofNullable(environment.get(SandboxLayout.MOUNT_VARIABLE))
        .map(Path::of)
        .orElse(layout.workspace());
  }

  /** True if the application finds its files at the same path in every job. */
  public boolean hasFixedPaths() {
    return kind == SandboxKind.POD || !mountedWorkspace().equals(layout.workspace());
  }

  /** The environment may hold the user's own credentials. */
  @Override
  public String toString() {
    return "SandboxContext[" + name + "]";
  }
}
