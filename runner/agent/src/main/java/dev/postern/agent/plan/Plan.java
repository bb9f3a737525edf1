package dev.postern.agent.plan;

import dev.postern.proto.Settings;

/**
 * How to run the application.
 *
 * @param settings with directory, setup and start filled in
 * @param directory the application's own, which its start command may change into
 * @param detected a sentence on what was detected; empty if nothing was
 */
public record Plan(
    Settings settings, String directory, RuntimeRequirement runtime, String detected) {
  /** True if Postern's own file server is the application. */
  public boolean isStaticSite() {
    return settings.getStart().startsWith(Stack.STATIC.program.formatted(""));
  }
}
