package dev.postern.agent.browser;

import com.google.common.net.HostAndPort;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides where a step may end up: by its own address, a redirect, or any navigation of a page.
 * What a page loads or calls by itself is for the sandbox's egress rules.
 */
final class Destinations {
  private static final String FILES =
      "The address gives a file of the checkout, which a job's own steps may read only if the runner's profile sets allow.files.";

  private final Access access;
  private final Set<String> listed;

  /** The application and its services, by each name that the sandbox has for itself. */
  private final Set<String> project;

  Destinations(HostAndPort application, Access access) {
    this.access = access;
    listed = access.otherOrigins().stream().map(Site::originOf).collect(Collectors.toSet());
    project =
        Stream.concat(Stream.of(application.getPort()), access.servicePorts().stream())
            .flatMap(port ->
                Stream.of(application.getHost(), "localhost", "127.0.0.1", "::1")
                    .map(host -> Site.originOf("http://" + HostAndPort.fromParts(host, port))))
            .collect(Collectors.toSet());
  }

  boolean areAllOpen() {
    return access.anyOrigin() && !hidesFiles();
  }

  boolean hidesFiles() {
    return access.closedFiles().isPresent();
  }

  boolean isOpenedByProfile(String url) {
    return access.anyOrigin() || listed.contains(Site.originOf(url));
  }

  /** Why nothing may be sent there; empty if it may. */
  Optional<StepFailure> refusalOf(String url) {
    if (project.contains(Site.originOf(url))) {
      return access
          .closedFiles()
          .filter(files -> files.areBehind(url))
          .map(_ -> StepFailure.refused(FILES));
    }
    return isOpenedByProfile(url) || !url.matches("(?is)https?:.*")
        ? Optional.empty()
        : Optional.of(
            StepFailure.refused(
                    "The application led to another origin, which the runner's profile does not list in allow.otherOrigins.")
                .within("", " Nothing was sent to " + Site.originOf(url) + "."));
  }

  /** Why an answer's body may not be read; empty if it may. */
  Optional<StepFailure> refusalOfBody(String url, int status, String contentType) {
    return access
        .closedFiles()
        .filter(files ->
            project.contains(Site.originOf(url)) && files.mayBeIn(url, status, contentType))
        .map(_ -> StepFailure.refused(FILES));
  }
}
