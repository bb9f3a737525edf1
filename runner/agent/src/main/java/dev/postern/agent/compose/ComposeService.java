package dev.postern.agent.compose;

import com.google.common.base.Splitter;
import dev.postern.document.InvalidInputException;
import dev.postern.support.job.ImageName;
import dev.postern.support.job.ServerKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One service of a Compose file. Each part is read, and may be refused, only when it is asked for.
 */
public final class ComposeService {
  /** What a service waits for in another. */
  enum Condition {
    STARTED,
    HEALTHY,
    COMPLETED
  }

  private final String name;
  private final Value value;
  private final Value model;
  private final Optional<Build> build;
  private final EnvFiles envFiles;
  private Optional<Map<String, String>> environment = Optional.empty();
  private Optional<List<Mount>> mountsAndCopies = Optional.empty();

  ComposeService(String name, Value model, Optional<Build> build, EnvFiles envFiles) {
    this.name = name;
    this.value = model.get("services").get(name);
    this.model = model;
    this.build = build;
    this.envFiles = envFiles;
  }

  public String name() {
    return name;
  }

  Value get(String key) {
    return value.get(key);
  }

  Optional<Build> build() {
    return build;
  }

  /** The message, after the service's file and line. */
  public String describe(String message) {
    return value.place().describe(message);
  }

  public InvalidInputException problem(String message) {
    return value.place().problem(message);
  }

  /** The image that it runs, or that its Dockerfile starts from. */
  public String image() {
    return build.map(its -> its.dockerfile().base()).orElseGet(() -> get("image").text());
  }

  /** The last part of the image's name, as in postgres. */
  public String imageName() {
    return ImageName.parse(image()).map(ImageName::shortName).orElse("");
  }

  public Optional<ServerKind> kind() {
    return ServerKind.of(image());
  }

  /** The names that other services may know it by, apart from its own. */
  List<String> aliases() {
    return Stream.concat(
            Stream.of(get("container_name").text(), get("hostname").text()),
            get("networks").entries().values().stream()
                .flatMap(network -> network.get("aliases").texts().stream()))
        .filter(alias -> !alias.isEmpty())
        .toList();
  }

  /** The service that each alias in links stands for. */
  Map<String, String> links() {
    Map<String, String> links = new LinkedHashMap<>();
    for (String link : get("links").texts()) {
      List<String> parts = Splitter.on(':').splitToList(link);
      links.put(parts.getLast(), parts.getFirst());
    }
    return links;
  }

  Map<String, Condition> dependencies() {
    Map<String, Condition> dependencies = new LinkedHashMap<>();
    links().values().forEach(other -> dependencies.put(other, Condition.STARTED));
    String network = get("network_mode").text();
    if (network.startsWith("service:")) {
      dependencies.put(network.substring("service:".length()), Condition.STARTED);
    }
    get("depends_on")
        .entries()
        .forEach((other, options) ->
            dependencies.put(
                other,
                switch (options.get("condition").text()) {
                  case "", "service_started" -> Condition.STARTED;
                  case "service_healthy" -> Condition.HEALTHY;
                  case "service_completed_successfully" -> Condition.COMPLETED;
                  default ->
                      throw options
                          .get("condition")
                          .place()
                          .problem(
                              "condition must be service_started, service_healthy or service_completed_successfully");
                }));
    return dependencies;
  }

  boolean requires(String other) {
    return !get("depends_on").get(other).get("required").isFalse();
  }

  /** Those of ports, and then those of expose. */
  public List<Port> ports() {
    return Stream.concat(get("ports").items().stream(), get("expose").items().stream())
        .flatMap(entry -> Port.of(entry).stream())
        .distinct()
        .toList();
  }

  /** Its volumes, tmpfs, secrets and configs. Of two with one target, the later counts. */
  List<Mount> mounts() {
    List<Mount> mounts = new ArrayList<>();
    get("volumes").items().forEach(entry -> Mount.ofVolume(entry).ifPresent(mounts::add));
    for (Value entry : get("tmpfs").items()) {
      mounts.add(new Mount(new Mount.Empty(), entry.text().replaceFirst(":.*", ""), entry.place()));
    }
    get("secrets").items().forEach(entry -> mounts.add(granted(entry, "secrets", "/run/secrets/")));
    get("configs").items().forEach(entry -> mounts.add(granted(entry, "configs", "/")));
    Map<String, Mount> byTarget = new LinkedHashMap<>();
    mounts.forEach(mount -> byTarget.put(mount.target(), mount));
    return List.copyOf(byTarget.values());
  }

  private Mount granted(Value entry, String section, String directory) {
    String source = entry.orKey("source").text();
    String target = entry.option("target").isPresent() ? entry.option("target").text() : source;
    Value file = model.get(section).get(source).get("file");
    return new Mount(
        file.isPresent()
            ? Mount.bind(file.text(), file.place())
            : new Mount.Outside(section + "." + source),
        target.startsWith("/") ? target : directory + target,
        entry.place());
  }

  /** Its mounts, and what its Dockerfile copies. */
  List<Mount> mountsAndCopies() throws IOException {
    if (mountsAndCopies.isEmpty()) {
      List<Mount> all = new ArrayList<>(mounts());
      if (build.isPresent()) {
        all.addAll(build.get().copies(envFiles.files()));
      }
      mountsAndCopies = Optional.of(List.copyOf(all));
    }
    return mountsAndCopies.get();
  }

  List<String> entrypoint() {
    return get("entrypoint").isPresent() ? get("entrypoint").words() : ofDockerfile("ENTRYPOINT");
  }

  /** An entrypoint in the Compose file drops the Dockerfile's command. */
  List<String> command() {
    return get("command").isPresent() || get("entrypoint").isPresent()
        ? get("command").words()
        : ofDockerfile("CMD");
  }

  private List<String> ofDockerfile(String instruction) {
    return build.map(its -> its.dockerfile().command(instruction)).orElse(List.of());
  }

  /** True if the Compose file says what it runs. */
  public boolean hasOwnCommand() {
    return get("command").isPresent() || get("entrypoint").isPresent();
  }

  /** Its entrypoint, and then its command. */
  public List<String> commandLine() {
    return Stream.concat(entrypoint().stream(), command().stream()).toList();
  }

  /** Empty if it has none, or has it turned off. */
  List<String> healthcheck() {
    Value test = get("healthcheck").get("test");
    if (!test.isPresent() || get("healthcheck").get("disable").isTrue()) {
      return List.of();
    }
    List<String> words =
        test instanceof Value.Text ? List.of("CMD-SHELL", test.textWithSecrets()) : test.words();
    List<String> rest = words.stream().skip(1).toList();
    return switch (words.isEmpty() ? "NONE" : words.getFirst()) {
      case "NONE" -> List.of();
      case "CMD" -> rest;
      case "CMD-SHELL" -> List.of("sh", "-c", String.join(" ", rest));
      default ->
          throw test.place().problem("a test that is a list starts with CMD, CMD-SHELL or NONE");
    };
  }

  /**
   * Of its env files in their order, and of environment, which wins. Values may hold secrets'
   * marks.
   */
  public Map<String, String> environment() throws IOException {
    if (environment.isEmpty()) {
      Map<String, String> variables = new LinkedHashMap<>();
      for (Value entry : get("env_file").items()) {
        variables = withEnvFile(entry, variables);
      }
      putVariables(get("environment"), variables);
      environment = Optional.of(variables);
    }
    return new LinkedHashMap<>(environment.get());
  }

  private Map<String, String> withEnvFile(Value entry, Map<String, String> earlier)
      throws IOException {
    Place place = entry.place();
    boolean optional = entry.option("required").isFalse();
    if (optional && entry.orKey("path").path().isEmpty()) {
      return earlier;
    }
    String path = entry.orKey("path").pathInside("env_file");
    Optional<Map<String, String>> read = envFiles.read(path, place.variables(), earlier);
    if (read.isEmpty() && !optional) {
      // What is built from the checkout gets all of the job's variables, which may be that file's.
      // A .env is each developer's own, and often holds only what is optional.
      boolean standsIn = place.variables().jobHasAny() || SourcePaths.name(path).equals(".env");
      if (build.isEmpty() || !standsIn) {
        throw place.problem(
            "env_file names %s, which the repository does not have. Commit it or %<s.example, or mark it required: false"
                .formatted(path));
      }
      envFiles
          .notes()
          .accept(
              place.describe("there is no " + path + ", so the job's variables stand in for it."));
    }
    return read.orElse(earlier);
  }

  /** A name with no value takes that of the variable, and is unset if there is none. */
  static void putVariables(Value written, Map<String, String> variables) {
    written
        .entries()
        .forEach((variable, text) ->
            (text.isPresent()
                    ? Optional.of(text.textWithSecrets())
                    : text.place().variables().get(variable))
                .ifPresentOrElse(
                    found -> variables.put(variable, found), () -> variables.remove(variable)));
  }

  static boolean isActive(Value service, Set<String> profiles) {
    List<String> own = service.get("profiles").texts();
    return (own.isEmpty() || profiles.contains("*") || own.stream().anyMatch(profiles::contains))
        && !service.get("scale").text().equals("0")
        && !service.get("deploy").get("replicas").text().equals("0");
  }
}
