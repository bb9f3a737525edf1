package dev.postern.agent.plan;

import dev.postern.document.InvalidInputException;
import dev.postern.document.SpellingHints;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Services;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Fills in what the settings leave out. */
public final class Planner {
  /**
   * A plan with no detected prepare yet.
   *
   * @param steps what the Compose file runs before each directory's server
   * @param awaited the names of the tasks for whose end another service waits
   */
  record Draft(Plan plan, Map<String, List<String>> steps, Set<String> awaited) {}

  private Planner() {}

  /** For a local review with no profile. */
  public static Plan plan(Settings given, ProjectFiles files) throws JobFailure, IOException {
    return plan(given, files, PlanInputs.NONE);
  }

  public static Plan plan(Settings given, ProjectFiles files, PlanInputs inputs)
      throws JobFailure, IOException {
    String top = files.directory(given.getDirectory());
    for (Service service : given.getServicesList()) {
      var _ = files.directory(service.getDirectory());
    }
    Planning planning =
        new Planning(given, top, files, inputs, new AppFinder(files, given.getPrepare()));
    Plan plan = new Preparation(planning, draft(planning)).plan();
    requireRoutedServices(plan.settings());
    return given.getPrepare().isBlank() ? plan : withPrepare(given, top, plan);
  }

  /**
   * Whoever wrote the command did not know which directory would be detected, or that a back end
   * would start apart. That back end needs the command's work most.
   */
  private static Plan withPrepare(Settings given, String top, Plan plan) {
    Settings.Builder settings = plan.settings().toBuilder();
    Optional<Service.Builder> back =
        settings.getServicesBuilderList().stream()
            .filter(each ->
                !given.hasStart()
                    && each.getImage().isEmpty()
                    && !given.getServicesList().contains(each.build()))
            .findFirst();
    String change =
        DetectedCommands.changeInto(
            back.map(Service.Builder::getDirectory).orElse(settings.getDirectory()), top);
    String command =
        (change.isEmpty() ? "" : change + "PATH=\"$PWD/.venv/bin:$PATH\"\n") + given.getPrepare();
    back.ifPresent(service -> service.setPrepare(command));
    return plan.with(settings.setPrepare(back.isPresent() ? "" : command).build());
  }

  private static Draft draft(Planning planning) throws JobFailure, IOException {
    Optional<AppFinder.Choice> choice = choiceIfAny(planning);
    Optional<ComposeFiles> found = ComposeFiles.find(planning, choice);
    if (found.isEmpty()) {
      return withoutCompose(planning, choice, List.of());
    }
    try {
      return ComposePlanner.plan(planning, found.get(), choice);
    } catch (InvalidInputException e) {
      String cause = e.getMessage().replaceFirst("\\.?$", ".");
      if (found.get().mayBeIgnored(planning)) {
        String note = "The Compose file only wraps the application, and is ignored. ";
        return withoutCompose(planning, choice, List.of(note + cause));
      }
      String remedy =
          " To do without the file, set compose: false in postern.yaml, and list what the application needs under services.";
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_INVALID_CONFIG,
          cause + remedy,
          "The Compose file cannot be used." + remedy);
    }
  }

  /** A Compose file may yet say which directory holds the application. */
  private static Optional<AppFinder.Choice> choiceIfAny(Planning planning) throws IOException {
    try {
      return planning.given().hasStart()
          ? Optional.empty()
          : Optional.of(planning.finder().choose(planning.top()));
    } catch (JobFailure _) {
      return Optional.empty();
    }
  }

  static Draft withoutCompose(
      Planning planning, Optional<AppFinder.Choice> choice, List<String> notes)
      throws JobFailure, IOException {
    DetectedCommands commands = new DetectedCommands(planning);
    // With no choice, asking again throws the reason.
    Plan plan =
        planning.given().hasStart()
            ? commands.withGivenStart()
            : commands.of(
                choice.isPresent() ? choice.get() : planning.finder().choose(planning.top()));
    return new Draft(plan.withNotes(notes), Map.of(), Set.of());
  }

  /** The settings' own rules cannot know the services that are detected. */
  private static void requireRoutedServices(Settings settings) throws JobFailure {
    List<String> names = settings.getServicesList().stream().map(Service::getName).toList();
    for (var route : settings.getRoutesMap().entrySet()) {
      String name = Services.Target.parse(route.getValue()).service();
      if (!names.contains(name) && !name.equals(Services.APPLICATION)) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_INVALID_CONFIG,
            "routes.%s names %s."
                .formatted(
                    route.getKey(),
                    names.isEmpty()
                        ? name + ", but no service is listed or detected"
                        : "an " + SpellingHints.unknown("service", name, names)));
      }
    }
  }
}
