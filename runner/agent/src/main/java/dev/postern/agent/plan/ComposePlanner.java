package dev.postern.agent.plan;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.postern.agent.compose.ComposeProject;
import dev.postern.agent.compose.ComposeService;
import dev.postern.agent.compose.DotEnv;
import dev.postern.agent.compose.Variables;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Services;
import dev.postern.support.job.SettingsRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Joins what a Compose file describes with what detection finds, into one plan. */
final class ComposePlanner {
  private static final List<String> SERVER_SETTINGS =
      List.of(
          "requirements.txt",
          "requirements/base.txt",
          "pyproject.toml",
          "go.mod",
          "pom.xml",
          "build.gradle",
          "build.gradle.kts",
          "src/main/resources/application.properties",
          "src/main/resources/application.yml",
          "src/main/resources/application.yaml");
  private static final Set<Stack> BROWSER_ONLY =
      Set.of(Stack.STATIC, Stack.VITE, Stack.ANGULAR, Stack.CREATE_REACT_APP);
  private static final Pattern SERVER_PACKAGES =
      Pattern.compile(
          "\"(express|fastify|hono|koa|prisma|drizzle-orm|pg|mysql2|mongoose|[^\"]*(redis|start|remix)[^\"]*)\": *\"[\\^~\\d]");

  private final Planning planning;
  private final ComposeProject compose;
  private final BuiltServices built;
  private final ComposeEnvironment environment;
  private final Plan base;

  /** The back end that detection finds, if the Compose file does not describe it. */
  private final Optional<Project> back;

  private final Map<BuiltService, Map<String, String>> variables = new LinkedHashMap<>();

  private ComposePlanner(
      Planning planning,
      ComposeProject compose,
      BuiltServices built,
      Optional<AppFinder.Choice> choice)
      throws JobFailure, IOException {
    this.planning = planning;
    this.compose = compose;
    this.built = built;
    environment = new ComposeEnvironment(planning, compose);
    DetectedCommands commands = new DetectedCommands(planning);
    base =
        planning.given().hasStart()
            ? commands.withGivenStart()
            : commands.of(built.application().orElseThrow());
    back =
        choice
            .filter(found -> built.application().equals(Optional.of(found.application())))
            .flatMap(commands::backOf)
            .filter(project ->
                built.beside().stream().noneMatch(each -> each.isServer() && each.runs(project)));
    for (BuiltService each :
        Stream.concat(built.ofApplication().stream(), built.beside().stream()).toList()) {
      variables.put(each, environment.of(each));
    }
  }

  /** Throws InvalidInputException for what is wrong with the Compose file. */
  static Planner.Draft plan(
      Planning planning, ComposeFiles files, Optional<AppFinder.Choice> choice)
      throws JobFailure, IOException {
    Set<String> notes = new LinkedHashSet<>();
    Variables ofJob = planning.variables();
    ComposeProject compose =
        ComposeProject.load(files.paths(), ofJob, planning.reviewed(), notes::add);
    BuiltServices built = BuiltServices.of(planning, compose, choice);
    if (!planning.given().hasStart() && built.application().isEmpty()) {
      return Planner.withoutCompose(planning, choice, List.of());
    }
    ComposePlanner planner = new ComposePlanner(planning, compose, built, choice);
    List<Service> images =
        new ComposeImages(planning, compose, built, planner.uses(files.named())).choose();
    boolean onlyWraps = images.isEmpty() && built.beside().isEmpty() && !files.named();
    // An example's placeholders could only spoil a front end that needs nothing else.
    if (onlyWraps
        && (built.ofApplication().isEmpty()
            || (compose.hasReadExample() && built.ofApplication().getFirst().servesPages()))
        && choice.map(AppFinder.Choice::application).equals(built.application())) {
      notes.removeIf(note -> note.startsWith("There is no "));
      notes.addAll(built.tasks().warnings());
      return Planner.withoutCompose(planning, choice, List.copyOf(notes));
    }
    Settings settings = planner.settings(images, onlyWraps);
    String read = String.join(" and ", files.paths());
    List<String> warnings = new ArrayList<>(built.tasks().warnings());
    if (!ofJob.unsetNames().isEmpty()) {
      warnings.add(
          "%s uses variables that are not set, and so are empty: %s. Set them under env, or as secrets."
              .formatted(read, String.join(", ", ofJob.unsetNames())));
    }
    SettingsRules.check(settings)
        .ifPresent(violation -> {
          throw new InvalidInputException(read + ": " + named(violation.describe(), settings));
        });
    Plan plan =
        new Plan(
            settings,
            planner.base.directory(),
            planner.runtime(),
            planner.describe(read, settings),
            List.copyOf(notes),
            List.copyOf(warnings));
    Set<String> awaited =
        compose.services().stream()
            .filter(compose::mustComplete)
            .map(ComposeService::name)
            .collect(Collectors.toSet());
    return new Planner.Draft(plan, built.steps(), awaited);
  }

  /** The Compose file's reader knows a service by its name, and not by its position. */
  private static String named(String message, Settings settings) {
    String result = message;
    for (int index = 0; index < settings.getServicesCount(); index++) {
      result = result.replace("services[" + index + "]", settings.getServices(index).getName());
    }
    return result;
  }

  private Stream<Project> projectsBeside() {
    return Stream.concat(back.stream(), built.beside().stream().map(BuiltService::project));
  }

  private ComposeImages.Uses uses(boolean named) throws IOException {
    List<String> values = new ArrayList<>(planning.given().getEnvMap().values());
    values.addAll(planning.inputs().variables().values());
    variables.values().forEach(own -> values.addAll(own.values()));
    StringBuilder files = new StringBuilder();
    for (String directory :
        Stream.concat(Stream.of(base.directory()), projectsBeside().map(Project::directory))
            .distinct()
            .toList()) {
      files.append(planning.reviewed().texts(directory, DetectedCommands.FRONT_SETTINGS));
      files.append(planning.reviewed().texts(directory, SERVER_SETTINGS));
      DotEnv.read(ProjectFiles.join(directory, ".env"), planning.variables(), planning.reviewed())
          .ifPresent(file -> values.addAll(file.variables().values()));
    }
    boolean browserOnly =
        !named
            && !planning.given().hasStart()
            && projectsBeside().findAny().isEmpty()
            && built
                .application()
                .filter(project -> BROWSER_ONLY.contains(project.stack()))
                .isPresent()
            && !base.settings().getStart().startsWith("unset PORT")
            && !SERVER_PACKAGES.matcher(files).find();
    return new ComposeImages.Uses(
        variables.keySet().stream().map(BuiltService::service).toList(),
        String.join("\n", values),
        files.toString(),
        browserOnly);
  }

  private Settings settings(List<Service> images, boolean onlyWraps) throws IOException {
    Settings given = planning.given();
    List<Service> allImages =
        Stream.concat(Services.withImages(given).stream(), images.stream()).toList();
    Settings.Builder settings =
        base.settings().toBuilder()
            .clearServices()
            .addAllServices(allImages)
            .addAllServices(Services.withCommands(given));
    ComposeServers servers = new ComposeServers(planning, compose, built, settings);
    Map<String, String> own = new LinkedHashMap<>(forDeveloper(base.directory(), allImages));
    built.ofApplication().reversed().forEach(each -> own.putAll(variablesOf(each)));
    List<BuiltService> first = built.beside().stream().takeWhile(BuiltService::runsOnce).toList();
    addBeside(first, servers, allImages, own);
    if (back.isPresent()) {
      servers.add(back.get()).putAllEnv(forDeveloper(back.get().directory(), allImages));
    }
    addBeside(built.beside().subList(first.size(), built.beside().size()), servers, allImages, own);
    if (onlyWraps) {
      // An unset variable becomes an empty one, which would hide the application's default.
      own.values().removeIf(String::isEmpty);
    }
    if (!onlyWraps || own.values().stream().anyMatch(value -> value.contains("localhost"))) {
      servers.placeApplication();
    }
    servers.addRoutes();
    return written(settings, own, servers.addresses());
  }

  /** Each also gets {@code inherited}, the application's variables, when it runs. */
  private void addBeside(
      List<BuiltService> some,
      ComposeServers servers,
      List<Service> images,
      Map<String, String> inherited)
      throws IOException {
    for (BuiltService each : some) {
      if (planning.given().getServicesList().stream()
          .anyMatch(other -> other.getName().equals(each.service().name()))) {
        continue;
      }
      Map<String, String> own = new HashMap<>(forDeveloper(each.project().directory(), images));
      own.putAll(variablesOf(each));
      Map<String, String> all = new HashMap<>(inherited);
      all.putAll(planning.given().getEnvMap());
      all.putAll(own);
      if (!each.runsOnce()
          || built.tasks().mayRun(each, new MigrationGuard(planning, images), all)) {
        servers.add(each).putAllEnv(own);
      }
    }
  }

  private Map<String, String> variablesOf(BuiltService service) {
    return variables.getOrDefault(service, Map.of());
  }

  private Map<String, String> forDeveloper(String directory, List<Service> images)
      throws IOException {
    // A built service says which of the shared variables it gets, and a page needs none of them.
    boolean orShared =
        variables.keySet().stream()
                .noneMatch(each -> !each.runsOnce() && each.project().directory().equals(directory))
            && built
                .application()
                .filter(each ->
                    each.directory().equals(directory) && BROWSER_ONLY.contains(each.stack()))
                .isEmpty();
    return images.isEmpty() ? Map.of() : environment.forDeveloper(directory, images, orShared);
  }

  /**
   * Corrects the addresses in what came from the Compose file, and writes its secrets as
   * references.
   */
  private Settings written(
      Settings.Builder settings, Map<String, String> own, ComposeAddresses addresses) {
    Set<String> ofProfile =
        Sets.union(planning.inputs().variables().keySet(), planning.inputs().secrets());
    new TreeMap<>(own)
        .forEach((name, value) ->
            settings.putEnv(name, Variables.forSettings(addresses.corrected(value), ofProfile)));
    Set<String> ofJob = Sets.union(ofProfile, settings.getEnvMap().keySet());
    UnaryOperator<String> write = text -> Variables.forSettings(addresses.corrected(text), ofJob);
    for (int index = 0; index < settings.getServicesCount(); index++) {
      Service service = settings.getServices(index);
      if (!planning.given().getServicesList().contains(service)) {
        settings.setServices(
            index,
            service.toBuilder()
                .clearEnv()
                .putAllEnv(Maps.transformValues(new TreeMap<>(service.getEnvMap()), write::apply))
                .clearEntrypoint()
                .addAllEntrypoint(service.getEntrypointList().stream().map(write).toList())
                .clearCommand()
                .addAllCommand(service.getCommandList().stream().map(write).toList()));
      }
    }
    return settings.build();
  }

  /** Every runtime has Node.js, so the first project in another language decides. */
  private RuntimeRequirement runtime() {
    return Stream.concat(Stream.of(base.runtime()), projectsBeside().map(Project::runtime))
        .filter(runtime -> !runtime.family().matches("|node|bun"))
        .findFirst()
        .or(() ->
            projectsBeside()
                .map(Project::runtime)
                .filter(
                    runtime -> runtime.family().equals("bun") || base.runtime().family().isEmpty())
                .findFirst())
        .orElse(base.runtime());
  }

  private String describe(String read, Settings settings) {
    String services =
        settings.getServicesList().stream()
            .filter(service -> !planning.given().getServicesList().contains(service))
            .map(service ->
                "%s (%s)"
                    .formatted(
                        service.getName(),
                        service.getImage().isEmpty()
                            ? "./" + service.getDirectory()
                            : service.getImage()))
            .collect(Collectors.joining(", "));
    return (base.detected()
            + " Read "
            + read
            + (services.isEmpty() ? "" : ", and will start " + services)
            + ".")
        .strip();
  }
}
