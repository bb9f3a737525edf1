package dev.postern.agent;

import dev.postern.support.sandbox.SandboxLayout;
import java.util.Map;

/** What the driver told the agent about its sandbox. */
public record Surroundings(
    String name, Place place, SandboxLayout layout, Map<String, String> environment) {
  /** The environment may hold the user's own credentials. */
  @Override
  public String toString() {
    return "Surroundings[" + name + "]";
  }
}
