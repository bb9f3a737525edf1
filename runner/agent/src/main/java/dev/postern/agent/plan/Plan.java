package dev.postern.agent.plan;

import dev.postern.proto.Settings;
import java.util.List;
import java.util.stream.Stream;

/**
 * How to run the application.
 *
 * @param settings with directory, setup and start filled in
 * @param directory the application's own, which its start command may change into
 * @param detected a sentence on what was detected; empty if nothing was
 * @param notes sentences on what was left out or stood in for
 * @param warnings sentences on what was left out or empty, and may make the application fail
 */
public record Plan(
    Settings settings,
    String directory,
    RuntimeRequirement runtime,
    String detected,
    List<String> notes,
    List<String> warnings) {
  Plan(
      Settings settings,
      String directory,
      RuntimeRequirement runtime,
      String detected,
      List<String> notes) {
    this(settings, directory, runtime, detected, notes, List.of());
  }

  /** True if Postern's own file server is the application. */
  public boolean isStaticSite() {
    return settings.getStart().startsWith(Stack.STATIC.program.formatted(""));
  }

  Plan with(Settings changed) {
    return new Plan(changed, directory, runtime, detected, notes, warnings);
  }

  Plan withNotes(List<String> allNotes) {
    return new Plan(settings, directory, runtime, detected, List.copyOf(allNotes), warnings);
  }

  Plan withWarnings(List<String> more) {
    List<String> all = Stream.concat(warnings.stream(), more.stream()).distinct().toList();
    return new Plan(settings, directory, runtime, detected, notes, all);
  }
}
