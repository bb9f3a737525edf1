package dev.postern.agent;

import dev.postern.agent.network.PrivatePorts;
import dev.postern.support.sandbox.SandboxLayout;
import java.util.Map;
import java.util.Optional;

/** What the driver told the agent about its sandbox. */
public record Surroundings(
    String name,
    Place place,
    SandboxLayout layout,
    Map<String, String> environment,
    Optional<PrivatePorts> privatePorts) {
  public Surroundings(
      String name, Place place, SandboxLayout layout, Map<String, String> environment) {
    this(name, place, layout, environment, Optional.empty());
  }

  /** The environment may hold the user's own credentials. */
  @Override
  public String toString() {
    return "Surroundings[" + name + "]";
  }
}
