package dev.postern.agent.plan;

import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Services;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Adds the detected prepare commands to a plan, where the database is sure to be the job's own. */
final class Preparation {
  private static final Pattern MIGRATES =
      Pattern.compile("(?i)\\bmigrat|upgrade|db[ :_-]?(push|setup|sync|deploy)");

  /** Where a workspace keeps the schema that its applications share. */
  private static final List<String> SCHEMA_PACKAGES =
      List.of("packages/db", "packages/database", "packages/prisma");

  private final Planning planning;
  private final Planner.Draft draft;
  private final Settings settings;
  private final Set<String> prepared = new HashSet<>();
  private final List<String> warnings = new ArrayList<>();

  Preparation(Planning planning, Planner.Draft draft) {
    this.planning = planning;
    this.draft = draft;
    settings = draft.plan().settings();
  }

  Plan plan() throws JobFailure, IOException {
    Plan plan = draft.plan();
    if (settings.hasPrepare()) {
      return plan;
    }
    Settings.Builder result = settings.toBuilder();
    // The first to start in a directory prepares for all that run its code.
    for (Service.Builder service : result.getServicesBuilderList()) {
      if (service.hasPrepare()) {
        prepared.add(planning.files().directory(service.getDirectory()));
      } else if (service.getImage().isEmpty()
          && !planning.given().getServicesList().contains(service.build())
          && !comesBeforePrepare(service.build())) {
        commandFor(
                service.getDirectory(), service.getSetup(), service.getStart(), service.getEnvMap())
            .ifPresent(service::setPrepare);
      }
    }
    commandFor(plan.directory(), settings.getSetup(), settings.getStart(), Map.of())
        .map(command ->
            DetectedCommands.changeInto(settings.getDirectory(), plan.directory()) + command)
        .ifPresent(result::setPrepare);
    return plan.with(result.build()).withWarnings(warnings);
  }

  /** A task that only seeds needs the tables first, unless Compose runs it before they are made. */
  private boolean comesBeforePrepare(Service service) {
    String directory = service.getDirectory();
    return service.getOnce()
        && (isMigratedByTask(directory)
            || (draft.awaited().contains(service.getName())
                && ofCompose(directory).stream().anyMatch(MIGRATES.asPredicate())));
  }

  private boolean isMigratedByTask(String directory) {
    return Services.withCommands(settings).stream()
        .filter(service -> service.getOnce() && service.getDirectory().equals(directory))
        .anyMatch(task -> MIGRATES.matcher(task.getName() + " " + task.getStart()).find());
  }

  private List<String> ofCompose(String directory) {
    return draft.steps().getOrDefault(directory, List.of());
  }

  private Optional<String> commandFor(
      String directory, String setup, String start, Map<String, String> own)
      throws JobFailure, IOException {
    if (!prepared.add(directory)) {
      return Optional.empty();
    }
    // A worker has no setup of its own, and uses the application's.
    String commands = setup + " " + start + " " + (setup.isEmpty() ? settings.getStart() : "");
    ProjectTools tools = ProjectTools.of(directory, commands, planning.files());
    String command = String.join(" && ", steps(directory, commands, tools));
    if (command.isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> variables = new HashMap<>(settings.getEnvMap());
    variables.putAll(own);
    Optional<String> doubt =
        new MigrationGuard(planning, Services.withImages(settings))
            .doubt(directory, tools, command, variables);
    doubt.ifPresent(why ->
        warnings.add(
            "No migration is run, since %s. If it is safe to run, set prepare: %s"
                .formatted(
                    why,
                    DetectedCommands.changeInto(settings.getDirectory(), directory) + command)));
    return doubt.isPresent() ? Optional.empty() : Optional.of(command);
  }

  /** What the Compose file runs comes first in trust, and detection supplies what that lacks. */
  private List<String> steps(String directory, String commands, ProjectTools tools)
      throws JobFailure, IOException {
    List<String> ofCompose = ofCompose(directory);
    if (settings.getServicesList().stream().noneMatch(SharedDatabase::isDatabase)) {
      // A database in a file may be committed ready for use, and Django's start migrates its own.
      boolean migrates = ofCompose.stream().anyMatch(MIGRATES.asPredicate());
      return migrates && !commands.contains(" runserver ") ? ofCompose : List.of();
    }
    boolean migratesItself =
        isMigratedByTask(directory)
            || MIGRATES.matcher(commands + " " + String.join(" ", ofCompose)).find()
            || List.of("predev", "dev").stream()
                .anyMatch(name ->
                    commands.contains("run dev")
                        && MIGRATES.matcher(tools.scriptText(name)).find());
    if (migratesItself) {
      return ofCompose;
    }
    ProjectFiles files = planning.files();
    boolean seeds =
        ofCompose.isEmpty()
            && Services.withCommands(settings).stream()
                .noneMatch(each -> each.getOnce() && each.getDirectory().equals(directory));
    List<String> steps =
        new ArrayList<>(detected(new PrepareCommands(directory, tools, files), commands, seeds));
    for (String other : SCHEMA_PACKAGES) {
      ProjectTools its = ProjectTools.of(other, "", files);
      if (steps.isEmpty()
          && its.manifest().filter(shared -> tools.dependsOn(shared.text("name"))).isPresent()
          && !isMigratedByTask(other)
          && prepared.add(other)) {
        detected(new PrepareCommands(other, its, files), "", true)
            .forEach(step -> steps.add(Workspace.commandIn(other, directory, step)));
      }
    }
    // Django's makemigrations writes what its migrate then applies.
    steps.addAll(
        ofCompose.stream().anyMatch(step -> step.contains("makemigrations")) ? 0 : steps.size(),
        ofCompose);
    return steps;
  }

  /** A seed script is run only after a migration, without which its tables may be missing. */
  private static List<String> detected(PrepareCommands commands, String start, boolean seeds)
      throws JobFailure, IOException {
    List<String> steps = new ArrayList<>(commands.migration(start).stream().toList());
    if (seeds && !steps.isEmpty()) {
      commands.seed().ifPresent(steps::add);
    }
    return steps;
  }
}
