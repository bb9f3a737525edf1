package dev.postern.agent.compose;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where in the repository a service's code is, and how its container would see that code. */
public record BuiltSource(ComposeService service, ComposeProject project) {
  /** The directories that may hold its project, the likeliest first. */
  public List<String> directories() throws IOException {
    List<String> found = new ArrayList<>();
    if (!workingDirectory().isEmpty()) {
      inRepository(workingDirectory()).ifPresent(found::add);
    }
    Optional<Build> build = service.build();
    List<String> mounted =
        service.mountsAndCopies().stream().flatMap(mount -> mount.pathInside().stream()).toList();
    if (build.isPresent()) {
      // In a monorepo the context is the root, and the Dockerfile lies with its project.
      build
          .get()
          .dockerfileDirectory()
          .filter(own ->
              build
                  .get()
                  .context()
                  .filter(context -> !own.equals(context) && SourcePaths.isWithin(own, context))
                  .isPresent())
          .ifPresent(found::addFirst);
      build.get().context().ifPresent(found::add);
    }
    for (String path : mounted) {
      found.add(project.files().isFile(path) ? SourcePaths.parent(path) : path);
    }
    List<String> existing = new ArrayList<>();
    for (String directory : found.stream().distinct().toList()) {
      if (project.files().isDirectory(directory)) {
        existing.add(directory);
      }
    }
    return existing;
  }

  /** True if its image is a released one, or is built from a context that has this directory. */
  public boolean mayHold(String directory) {
    return service.build().isEmpty()
        ? Role.of(service) != Role.BUILT
        : service
            .build()
            .flatMap(Build::context)
            .filter(context -> SourcePaths.isWithin(directory, context))
            .isPresent();
  }

  /** The directory with an index.html that a web server's image serves. */
  public Optional<String> site() throws IOException {
    for (Mount mount : service.mountsAndCopies()) {
      Optional<String> path =
          mount.pathInside().filter(_ -> mount.target().matches(".*/(html|htdocs|www|srv|caddy)"));
      if (path.isPresent() && project.files().isFile(SourcePaths.join(path.get(), "index.html"))) {
        return path;
      }
    }
    return Optional.empty();
  }

  private String workingDirectory() {
    String given = service.get("working_dir").text();
    return (given.isEmpty()
            ? service.build().map(build -> build.dockerfile().workingDirectory()).orElse("")
            : given)
        .replaceFirst("/+$", "");
  }

  /** The repository's file or directory that the container has at an absolute path. */
  public Optional<String> inRepository(String path) throws IOException {
    List<Mount> deepestFirst =
        service.mountsAndCopies().stream()
            .filter(mount -> SourcePaths.isWithin(path, mount.target()))
            .sorted(Comparator.comparingInt((Mount mount) -> mount.target().length()).reversed())
            .toList();
    for (Mount mount : deepestFirst) {
      String rest = "./" + path.substring(mount.target().length());
      Optional<String> found =
          mount.pathInside().flatMap(source -> SourcePaths.resolve(source, rest));
      if (found.isPresent() && project.files().exists(found.get())) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** True if an absolute path is one that only its container would have. */
  public boolean isContainerPath(String path) {
    return Stream.concat(
            Stream.of(
                workingDirectory(),
                "/app",
                "/data",
                "/run/secrets",
                "/usr/src",
                "/var/lib",
                "/var/log"),
            service.mounts().stream().map(Mount::target))
        .anyMatch(directory -> directory.length() > 1 && SourcePaths.isWithin(path, directory));
  }

  /** The repository's code runs in the checkout, where nothing can be mounted. */
  public void noteUnmounted() {
    for (String key : List.of("secrets", "configs")) {
      if (service.get(key).isPresent()) {
        project.note(
            service
                .get(key)
                .place()
                .describe(
                    "%s of %s are not mounted. A variable that holds such a path gets that of the repository's file."
                        .formatted(key, service.name())));
      }
    }
  }

  /** Its environment, over the build arguments that a front end's bundler would read. */
  public Map<String, String> environment() throws IOException {
    Map<String, String> environment = new LinkedHashMap<>();
    service.build().ifPresent(build -> environment.putAll(build.arguments()));
    environment
        .keySet()
        .removeIf(name -> !name.matches("(VITE|REACT_APP|VUE_APP|(NEXT_|NUXT_)?PUBLIC)_.*"));
    environment.putAll(service.environment());
    return environment;
  }

  /** The port that it serves on, by PORT, then by ports, and then by its Dockerfile. */
  public Optional<Port> port() throws IOException {
    List<Port> ports =
        service.ports().stream()
            .filter(port ->
                !List.of(5005, 5678, 9229, 9230, 24678, 35729, 2345, 5555)
                    .contains(port.container()))
            .toList();
    Optional<Dockerfile> dockerfile = service.build().map(Build::dockerfile);
    Optional<Integer> told = Port.parse(service.environment().getOrDefault("PORT", ""));
    return ports.stream()
        .filter(port -> told.equals(Optional.of(port.container())))
        .findFirst()
        .or(() -> ports.stream().findFirst())
        .or(() ->
            told.or(() ->
                    dockerfile.flatMap(
                        file -> Port.parse(file.environment().getOrDefault("PORT", ""))))
                .or(() ->
                    dockerfile.flatMap(file -> file.last("EXPOSE")).stream()
                        .flatMap(line -> line.words().stream())
                        .flatMap(word -> Port.parse(word.replace("/tcp", "")).stream())
                        .findFirst())
                .map(number -> new Port(number, Optional.empty())));
  }
}
