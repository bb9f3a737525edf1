package dev.postern.agent.plan;

import dev.postern.agent.compose.BuiltSource;
import dev.postern.agent.compose.ComposeProject;
import dev.postern.agent.compose.ComposeService;
import dev.postern.agent.compose.Privileges;
import dev.postern.agent.compose.Role;
import dev.postern.document.InvalidInputException;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides which of the services that run the repository's code is the application, and which run
 * beside it.
 */
final class BuiltServices {
  private static final Pattern NOT_FOR_USERS =
      Pattern.compile(
          "(?i)test|e2e|cypress|playwright|lint|docs|storybook|flower|beat|scheduler|cron|^(js|css|assets|webpack|esbuild|tailwind)$");

  private static final String OTHER_RUNTIME =
      "it is in another language than the rest, and a job has one runtime";

  private final Planning planning;
  private final ComposeProject compose;
  private final Optional<AppFinder.Choice> choice;
  private final ComposeTasks tasks;
  private final List<BuiltService> all = new ArrayList<>();
  private final List<ComposeService> unknown = new ArrayList<>();
  private final List<BuiltService> ofApplication = new ArrayList<>();
  private final List<BuiltService> beside = new ArrayList<>();
  private final Map<String, List<String>> steps = new HashMap<>();
  private Optional<Project> application = Optional.empty();

  private BuiltServices(
      Planning planning, ComposeProject compose, Optional<AppFinder.Choice> choice) {
    this.planning = planning;
    this.compose = compose;
    this.choice = choice;
    tasks = new ComposeTasks(planning, compose);
  }

  /** {@code choice} is what detection finds without the Compose file. */
  static BuiltServices of(
      Planning planning, ComposeProject compose, Optional<AppFinder.Choice> choice)
      throws JobFailure, IOException {
    BuiltServices built = new BuiltServices(planning, compose, choice);
    built.find();
    built.chooseApplication();
    built.chooseOthers();
    return built;
  }

  /**
   * Empty if the settings start it and the Compose file does not describe it, or if there is none.
   */
  Optional<Project> application() {
    return application;
  }

  /** The application's service. There are several if its script starts several servers. */
  List<BuiltService> ofApplication() {
    return ofApplication;
  }

  /** The back ends, workers and tasks, in the order in which they start. */
  List<BuiltService> beside() {
    return beside;
  }

  ComposeTasks tasks() {
    return tasks;
  }

  Map<String, List<String>> steps() {
    return steps;
  }

  boolean includes(ComposeService service) {
    return unknown.contains(service)
        || all.stream().anyMatch(each -> each.service().equals(service));
  }

  private void find() throws JobFailure, IOException {
    boolean anyBuilt = compose.services().stream().anyMatch(each -> Role.of(each) == Role.BUILT);
    for (ComposeService service : compose.services()) {
      BuiltSource source = new BuiltSource(service, compose);
      Role role = Role.of(service);
      if (role == Role.BUILT || role == Role.PROXY) {
        Optional<BuiltService> built = BuiltService.of(source, planning);
        built.ifPresent(all::add);
        if (built.isEmpty() && role == Role.BUILT) {
          unknown.add(service);
        }
      } else if (role == Role.IMAGE && service.kind().isEmpty()) {
        Optional<Project> own = BuiltService.namesake(service, compose.directory(), planning);
        (own.isPresent() || anyBuilt ? own : releasedProject(service))
            .ifPresent(project -> all.add(new BuiltService(source, project)));
      }
    }
  }

  /** A project's Compose file may run its released image, in whose place the checkout must run. */
  private Optional<Project> releasedProject(ComposeService service) throws JobFailure, IOException {
    Optional<Project> found =
        choice.isPresent()
            ? Optional.of(BuiltService.pick(choice.get(), service))
            : planning.finder().at(planning.top()).reversed().stream().findFirst();
    if (found.isEmpty() || service.imageName().isEmpty()) {
      return Optional.empty();
    }
    String usualNames =
        "app|application|web|webapp|frontend"
            + (found.get().stack().isBack() ? "|api|backend|server" : "");
    return service.name().matches(usualNames)
            || ReleasedImages.isOf(
                service.imageName(),
                List.of(found.get().directory(), planning.top()),
                planning.reviewed())
        ? found
        : Optional.empty();
  }

  private void chooseApplication() throws JobFailure, IOException {
    Comparator<BuiltService> likeliestFirst =
        Comparator.comparing(
                (BuiltService each) -> NOT_FOR_USERS.matcher(each.service().name()).find())
            .thenComparing(each -> !each.servesPages())
            .thenComparing(
                each -> each.service().ports().stream().allMatch(port -> port.host().isEmpty()))
            .thenComparingInt(each -> -compose.withDependencies(List.of(each.service())).size());
    List<BuiltService> servers =
        all.stream().filter(each -> each.isServer()).sorted(likeliestFirst).toList();
    Optional<Project> detected = choice.map(AppFinder.Choice::application);
    if (planning.given().hasStart()) {
      servers.stream()
          .filter(each -> each.project().directory().equals(planning.top()))
          .findFirst()
          .or(() ->
              servers.stream()
                  .findFirst()
                  .filter(_ -> servers.size() == 1 && !planning.given().hasDirectory()))
          .ifPresent(ofApplication::add);
      application = ofApplication.stream().map(BuiltService::project).findFirst();
    } else if (detected.isPresent() && startsSeveral(detected.get())) {
      application = detected;
      ofApplication.addAll(
          servers.stream()
              .filter(each -> !NOT_FOR_USERS.matcher(each.service().name()).find())
              .toList());
    } else {
      application =
          detected
              .filter(project -> keeps(project, servers))
              .or(() -> servers.stream().map(BuiltService::project).findFirst());
      application
          .flatMap(project -> servers.stream().filter(each -> each.runs(project)).findFirst())
          .ifPresent(ofApplication::add);
    }
  }

  /** True if the Compose file gives no reason to review another project than the detected one. */
  private boolean keeps(Project detected, List<BuiltService> servers) {
    boolean otherPages =
        servers.stream()
            .anyMatch(
                each -> each.servesPages() && !NOT_FOR_USERS.matcher(each.service().name()).find());
    List<BuiltService> forUsers =
        servers.stream()
            .filter(each -> !NOT_FOR_USERS.matcher(each.service().name()).find())
            .toList();
    return planning.given().hasDirectory()
        || servers.isEmpty()
        || ((forUsers.isEmpty() ? servers : forUsers).stream().anyMatch(each -> each.runs(detected))
            ? detected.stack().part == Stack.Part.FRONT
                || detected.stack() == Stack.STATIC
                || !otherPages
            : detected.stack().part == Stack.Part.FRONT && !otherPages);
  }

  private boolean startsSeveral(Project project) throws JobFailure, IOException {
    Optional<Manifest> manifest = Manifest.at(project.directory(), planning.files());
    return project.start().contains("run ")
        && manifest.isPresent()
        && StartScripts.runsSeveral(manifest.get(), planning.files());
  }

  private void chooseOthers() throws JobFailure, IOException {
    Set<ComposeService> needed =
        compose.withDependencies(ofApplication.stream().map(BuiltService::service).toList());
    for (ComposeService service : unknown) {
      String why = "Postern builds no Dockerfile, and detects no project that it can start there";
      if (compose.mustComplete(service)) {
        tasks.leaveOut(service, why);
      } else {
        leaveOut(service, needed, why);
      }
    }
    for (BuiltService built : all) {
      if (built.runsOnce()) {
        addTask(built);
      } else if (!ofApplication.contains(built)) {
        addBeside(built, needed);
      }
    }
    // What needs no server goes first, since a server may need its work without saying so.
    beside.sort(Comparator.comparing(each -> !each.runsOnce() || needsServer(each)));
    for (BuiltService built : Stream.concat(beside.stream(), ofApplication.stream()).toList()) {
      Optional<String> obstacle = Privileges.obstacle(built.service());
      if (obstacle.isPresent()) {
        throw new InvalidInputException(obstacle.get());
      }
      Privileges.noteIgnored(built.service(), compose);
      built.source().noteUnmounted();
      if (!built.runsOnce()) {
        addSteps(built, built.commands(planning).preparation());
      }
    }
  }

  private boolean needsServer(BuiltService task) {
    Set<ComposeService> needed = compose.withDependencies(List.of(task.service()));
    return all.stream().anyMatch(each -> !each.runsOnce() && needed.contains(each.service()));
  }

  private void addTask(BuiltService task) throws JobFailure, IOException {
    if (needsOtherRuntime(task.project())) {
      tasks.leaveOut(task.service(), OTHER_RUNTIME);
    } else {
      tasks.inCheckout(task).ifPresent(beside::add);
    }
  }

  private void addBeside(BuiltService built, Set<ComposeService> needed)
      throws JobFailure, IOException {
    ComposeService service = built.service();
    boolean repeats =
        application.filter(built::runs).isPresent()
            || beside.stream().anyMatch(other -> other.isServer() && other.runs(built.project()));
    Optional<String> own = built.commands(planning).last();
    if (!needed.contains(service) && isUnwanted(built, repeats)) {
      compose.note(
          service.describe(
              service.name() + " is left out: the application does not depend on it."));
    } else if (needsOtherRuntime(built.project())) {
      leaveOut(service, needed, OTHER_RUNTIME);
    } else if (!repeats && !(built.isWorker() && sharesProject(built))) {
      beside.add(built);
    } else if (own.isPresent() && service.hasOwnCommand()) {
      beside.add(new BuiltService(built.source(), built.project().withStart(own.get())));
    } else {
      // A server that waits for its worker's start still serves without it.
      leaveOut(service, built.isWorker() ? Set.of() : needed, "its command needs its image");
    }
  }

  private boolean sharesProject(BuiltService worker) {
    return all.stream().anyMatch(other -> other.isServer() && other.runs(worker.project()))
        || choice.flatMap(AppFinder.Choice::back).filter(worker::runs).isPresent();
  }

  private boolean isUnwanted(BuiltService built, boolean repeats) {
    boolean outside =
        planning.given().hasDirectory()
            && ofApplication.isEmpty()
            && application.filter(project -> project.stack().part == Stack.Part.FRONT).isEmpty();
    return planning.given().hasStart()
        || outside
        || built.servesPages()
        || (repeats && !built.isWorker())
        || NOT_FOR_USERS.matcher(built.service().name()).find();
  }

  /** Every runtime has Node.js, and one other language at most. */
  private boolean needsOtherRuntime(Project project) {
    return Stream.concat(
                Stream.concat(application.stream(), Stream.of(project)),
                beside.stream().map(BuiltService::project))
            .map(each -> each.runtime().family())
            .filter(family -> !family.matches("|node|bun"))
            .distinct()
            .count()
        > 1;
  }

  private void leaveOut(ComposeService service, Set<ComposeService> needed, String why) {
    if (needed.contains(service)
        && !planning.given().hasStart()
        && planning.given().getServicesList().stream()
            .noneMatch(given -> given.getName().equals(service.name()))) {
      throw service.problem(
          "the application depends on %s, which cannot run: %s".formatted(service.name(), why));
    }
    compose.note(
        service.describe(
            "%s is left out: %s. To run it, list it under services with a start command."
                .formatted(service.name(), why)));
  }

  private void addSteps(BuiltService built, List<String> found) {
    List<String> known = steps.computeIfAbsent(built.project().directory(), _ -> new ArrayList<>());
    found.stream().filter(step -> !known.contains(step)).forEachOrdered(known::add);
  }
}
