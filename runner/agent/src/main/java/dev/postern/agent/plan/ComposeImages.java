package dev.postern.agent.plan;

import dev.postern.agent.compose.ComposeProject;
import dev.postern.agent.compose.ComposeService;
import dev.postern.agent.compose.ImageConverter;
import dev.postern.agent.compose.Privileges;
import dev.postern.agent.compose.Role;
import dev.postern.agent.compose.Variables;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Service;
import dev.postern.support.job.ServerKind;
import dev.postern.support.job.Services;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides which of a Compose file's images are started. */
final class ComposeImages {
  /**
   * What the application's side says of the services that it uses.
   *
   * @param variables the values of its variables, one a line
   * @param files the text of its settings and its lists of dependencies
   * @param browserOnly true if none of its code runs on a server, where it could use a database
   */
  record Uses(List<ComposeService> services, String variables, String files, boolean browserOnly) {}

  /** By a part of an image's name, the words in the names of its clients' packages. */
  private static final Map<String, String> DRIVERS =
      Map.of(
          "mongo", "mongo",
          "rabbitmq", "amqp|pika",
          "memcached", "memcache",
          "redis", "redis",
          "mssql", "mssql|tedious|pyodbc",
          "neo4j", "neo4j",
          "cassandra", "cassandra");

  private static final Pattern SETS_OWNERS =
      Pattern.compile(
          "(\\S*sh -c )?(\\s*+(mkdir|chown|chmod) [^&;|\\n`$]++(&&|;|\\n|$)){1,20}\\s*");

  private final Planning planning;
  private final ComposeProject compose;
  private final BuiltServices built;
  private final Uses uses;
  private final ImageConverter images;

  /** Those that are reached by their host names, which is on their containers' ports. */
  private final Set<ComposeService> byName;

  private final Set<ComposeService> needed;
  private final Map<ComposeService, Service.Builder> started = new HashMap<>();
  private final Map<Integer, String> portOwners = new HashMap<>();

  ComposeImages(Planning planning, ComposeProject compose, BuiltServices built, Uses uses) {
    this.planning = planning;
    this.compose = compose;
    this.built = built;
    this.uses = uses;
    images = new ImageConverter(compose);
    List<ComposeService> named = new ArrayList<>(uses.services());
    candidates().filter(each -> Role.of(each) == Role.IMAGE && isNamed(each)).forEach(named::add);
    byName = compose.withDependencies(named);
    candidates().filter(each -> Role.of(each) == Role.IMAGE && isUsed(each)).forEach(named::add);
    needed = compose.withDependencies(named);
  }

  private Stream<ComposeService> candidates() {
    List<String> given = planning.given().getServicesList().stream().map(Service::getName).toList();
    return compose.services().stream()
        .filter(each -> !built.includes(each) && !given.contains(each.name()));
  }

  private boolean isNamed(ComposeService service) {
    return compose.hostsOf(service).stream()
        .map(Pattern::quote)
        .anyMatch(host ->
            Pattern.compile("(?im)(^|//|@|,|host=|\\()" + host + "(:\\d|/|$| )")
                    .matcher(uses.variables())
                    .find()
                || Pattern.compile("(//|@)" + host + ":\\d").matcher(uses.files()).find());
  }

  /** By its port on localhost, or by being what migrates a database. */
  private boolean isUsed(ComposeService service) {
    if (images.runsOnce(service)) {
      return compose.dependenciesOf(service).stream().allMatch(other -> other.kind().isPresent());
    }
    return service.ports().stream()
        .flatMap(port -> port.host().stream())
        .anyMatch(port ->
            Pattern.compile("(?m)(^|(localhost|127\\.0\\.0\\.1):)" + port + "\\b")
                    .matcher(uses.variables())
                    .find()
                || Pattern.compile("(localhost|127\\.0\\.0\\.1):" + port + "\\b")
                    .matcher(uses.files())
                    .find());
  }

  /** True if the application has a driver for it, which may well connect to the usual port. */
  private boolean hasDriver(ComposeService service) {
    return DRIVERS.entrySet().stream()
        .filter(driver -> service.imageName().contains(driver.getKey()))
        .anyMatch(driver -> Pattern.compile(driver.getValue()).matcher(uses.files()).find());
  }

  /** In the order in which they start. Their texts may hold secrets' marks. */
  List<Service> choose() throws IOException {
    for (Service given : Services.withImages(planning.given())) {
      ServerKind.portOf(given).ifPresent(port -> portOwners.put(port, given.getName()));
    }
    // Where two want one port, the first in this order has it.
    for (ComposeService service :
        candidates()
            .sorted(
                Comparator.comparing((ComposeService each) -> !byName.contains(each))
                    .thenComparing(each -> each.name().contains("test"))
                    .thenComparing(each -> !needed.contains(each)))
            .toList()) {
      consider(service);
    }
    List<Service> services = new ArrayList<>();
    Set<String> names =
        new HashSet<>(
            Services.withImages(planning.given()).stream().map(Service::getName).toList());
    for (ComposeService service : compose.services()) {
      Service.Builder result = started.get(service);
      if (result == null) {
        continue;
      }
      List<String> wanted =
          compose.dependenciesOf(service).stream().map(ComposeService::name).toList();
      if (!needed.contains(service) && !names.containsAll(wanted)) {
        leaveOut(service, "it depends on a service that is not started before it");
      } else {
        services.add(
            publish(service, result)
                .addAllDependsOn(wanted.stream().filter(names::contains).toList())
                .build());
        names.add(service.name());
      }
    }
    return services;
  }

  private void consider(ComposeService service) throws IOException {
    Optional<String> doubt = images.runsOnce(service) ? otherDatabase(service) : Optional.empty();
    if (doubt.isPresent()) {
      built
          .tasks()
          .leaveOut(
              service,
              doubt.get() + " could lead it to a database that is not the job's own",
              "If it is safe to run, list it under services, with compose: true");
      return;
    }
    Optional<String> unwanted = whyUnwanted(service);
    if (unwanted.isPresent()) {
      leaveOut(service, unwanted.get());
      return;
    }
    try {
      Optional<String> obstacle = Privileges.obstacle(service);
      if (obstacle.isPresent()) {
        throw new InvalidInputException(obstacle.get());
      }
      Service.Builder result = images.convert(service);
      if (result.hasPort()) {
        claimPort(service, result);
      }
      started.put(service, result);
    } catch (InvalidInputException e) {
      boolean onlyOfItsKind =
          service.kind().isPresent()
              && started.keySet().stream().noneMatch(other -> other.kind().equals(service.kind()));
      if (needed.contains(service) || onlyOfItsKind) {
        throw e;
      }
      compose.note(
          e.getMessage() + ". It is left out, since the application does not depend on it.");
    }
  }

  private Optional<String> whyUnwanted(ComposeService service) {
    if (images.runsOnce(service)
        && SETS_OWNERS.matcher(String.join(" ", service.commandLine())).matches()) {
      return Optional.of(
          "it only makes directories or sets their owners, and a sandbox has one user");
    }
    Role role = Role.of(service);
    boolean inFront = compose.dependenciesOf(service).stream().anyMatch(built::includes);
    if (role == Role.PROXY
        && (inFront || !needed.contains(service) || service.imageName().equals("traefik"))) {
      return Optional.of(
          "the browser opens the application itself, and routes sends a path to another service");
    }
    if (needed.contains(service)) {
      return Optional.empty();
    }
    if (role == Role.TOOL || inFront || uses.browserOnly()) {
      return Optional.of("the application does not depend on it");
    }
    return planning.inputs().local()
            && service.kind().filter(ServerKind::runsLocally).isEmpty()
            && !hasDriver(service)
        ? Optional.of("the local driver runs no images, and the application does not name it")
        : Optional.empty();
  }

  /** What runs once beside a database is taken to migrate it. */
  private Optional<String> otherDatabase(ComposeService service) throws IOException {
    List<Service> others =
        Stream.concat(
                Services.withImages(planning.given()).stream(),
                started.values().stream().map(Service.Builder::build))
            .toList();
    List<String> wanted =
        compose.dependenciesOf(service).stream().map(ComposeService::name).toList();
    if (others.stream()
        .noneMatch(other -> SharedDatabase.isDatabase(other) && wanted.contains(other.getName()))) {
      return Optional.empty();
    }
    Map<String, String> given = service.environment();
    given.put("its command", String.join(" ", service.commandLine()));
    SharedDatabase check = new SharedDatabase(others);
    return check
        .inSecrets(
            planning.inputs().secrets().stream()
                .filter(name ->
                    given.values().stream()
                        .anyMatch(value -> value.contains(Variables.markOf(name)))))
        .or(() -> check.in(given));
  }

  private void claimPort(ComposeService service, Service.Builder result) {
    String owner = portOwners.putIfAbsent(result.getPort(), service.name());
    if (owner == null) {
      return;
    }
    // What is reached only through its published port may as well listen there.
    Optional<Integer> published =
        result.getPublishedList().stream()
            .filter(port -> !portOwners.containsKey(port))
            .findFirst();
    if (published.isEmpty()
        || byName.contains(service)
        || !needed.contains(service)
        || service.hasOwnCommand()
        || service
            .kind()
            .filter(kind -> kind.runsLocally() || kind == ServerKind.MONGODB)
            .isEmpty()) {
      throw service.problem(
          "%s listens on port %d, as %s does, and services share one network. Make one of them listen on another port"
              .formatted(service.name(), result.getPort(), owner));
    }
    result.setPort(published.get()).clearPublished().clearHealthcheck();
    portOwners.put(published.get(), service.name());
  }

  private Service.Builder publish(ComposeService service, Service.Builder result) {
    List<Integer> wanted = List.copyOf(result.getPublishedList());
    result.clearPublished();
    for (int port : wanted) {
      String owner = portOwners.putIfAbsent(port, service.name());
      if (owner == null) {
        result.addPublished(port);
      } else {
        compose.note(
            service.describe(
                "localhost:%d leads to %s, and not to %s.".formatted(port, owner, service.name())));
      }
    }
    return result;
  }

  private void leaveOut(ComposeService service, String why) {
    compose.note(service.describe(service.name() + " is left out: " + why + "."));
  }
}
