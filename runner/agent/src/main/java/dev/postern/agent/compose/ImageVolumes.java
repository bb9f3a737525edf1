package dev.postern.agent.compose;

import dev.postern.support.job.ServerKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns what an image's container mounts into the volumes of the settings. */
record ImageVolumes(ComposeService service, ComposeProject project) {
  List<String> all() throws IOException {
    List<String> volumes = new ArrayList<>();
    Set<String> targets = new HashSet<>();
    for (Mount mount : service.mountsAndCopies()) {
      if (targets.add(mount.target()) && !isData(mount.target())) {
        volume(mount).ifPresent(volumes::add);
      }
    }
    return volumes;
  }

  /**
   * A usual server gets these anyway, and empty, whatever a developer's own runs have left there.
   */
  private boolean isData(String target) {
    return service.kind().map(ServerKind::directories).orElse(List.of()).stream()
        .anyMatch(directory ->
            target.equals(directory)
                || (SourcePaths.isWithin(target, directory) && !isFile(target)));
  }

  private Optional<String> volume(Mount mount) throws IOException {
    return switch (mount.source()) {
      case Mount.Empty _ -> Optional.of(mount.target());
      case Mount.Inside(String path) -> inside(path, mount);
      case Mount.Outside(String written) -> outside(written, mount);
    };
  }

  private Optional<String> inside(String path, Mount mount) throws IOException {
    Optional<String> source =
        project.files().exists(path) ? Optional.of(path) : project.envFiles().find(path);
    if (source.isPresent()) {
      if (!source.get().equals(path)) {
        project.note("There is no " + path + ", so " + source.get() + " is read in its place.");
      }
      return Optional.of((path.isEmpty() ? "." : source.get()) + ":" + mount.target());
    }
    if (mount.target().startsWith("/run/secrets/")) {
      throw mount
          .place()
          .problem(
              "%s needs the file %s, which the repository does not have. Commit it or %<s.example"
                  .formatted(service.name(), path));
    }
    boolean file = isFile(mount.target());
    project.note(
        mount
            .place()
            .describe(
                "the repository has no %s, so %s gets %s."
                    .formatted(
                        path,
                        service.name(),
                        file ? "no " + mount.target() : "an empty " + mount.target())));
    return file ? Optional.empty() : Optional.of(mount.target());
  }

  private Optional<String> outside(String written, Mount mount) {
    if (mount.target().matches("/etc/(localtime|timezone|passwd|group)|/dev/shm")) {
      return Optional.empty();
    }
    if (!mount.target().matches("(?i).*(data|logs?|/var/(lib|log)/.*|storage|backups?|cache|tmp)")
        || isFile(mount.target())) {
      throw mount
          .place()
          .problem(
              "%s mounts %s, which is not a file of the repository. Mount a file that is, or pass the value in environment"
                  .formatted(service.name(), written));
    }
    project.note(
        mount
            .place()
            .describe(
                "%s is outside the repository, so %s gets an empty %s."
                    .formatted(written, service.name(), mount.target())));
    return Optional.of(mount.target());
  }

  private static boolean isFile(String target) {
    return SourcePaths.name(target).matches(".+\\.\\w{2,}");
  }
}
