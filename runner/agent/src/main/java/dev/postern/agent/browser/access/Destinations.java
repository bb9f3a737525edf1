package dev.postern.agent.browser.access;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.postern.agent.app.Listeners;
import dev.postern.support.job.Origins;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides where a step may end up: by its own address, a redirect, or any navigation of a page.
 * What a page loads or calls by itself is for the sandbox's egress rules.
 */
public final class Destinations {
  private static final String FILES =
      "The address gives a file of the checkout, which a job's own steps may read only if the runner's profile sets allow.files.";

  private static final Pattern SECURE = Pattern.compile("(?:https|wss)://(.+?)(?::(\\d{1,5}))?");

  /** Errors by origin. Chromium reports a connection that was refused here only as aborted. */
  private final Cache<String, String> badCertificates =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  private final Listeners listeners;
  private final List<String> hosts;
  private final StepAccess access;
  private final Set<String> listed;

  /** The application and its services, by each name that the sandbox has for itself. */
  private final Set<String> project;

  private final boolean deployed;

  private Destinations(
      List<String> hosts,
      Set<String> project,
      Listeners listeners,
      StepAccess access,
      boolean deployed) {
    this.hosts = hosts;
    this.project = project;
    this.listeners = listeners;
    this.access = access;
    this.deployed = deployed;
    listed = access.otherOrigins().stream().map(Origins::of).collect(Collectors.toSet());
  }

  static Destinations inSandbox(String host, Listeners listeners, StepAccess access) {
    List<String> hosts = List.of(Ascii.toLowerCase(host), "localhost", "127.0.0.1", "[::1]");
    Set<String> project =
        Stream.of(
                Stream.of(listeners.port()),
                listeners.redirecting().stream(),
                access.servicePorts().stream())
            .flatMap(ports -> ports)
            .flatMap(port -> hosts.stream().map(name -> name + ":" + port))
            .flatMap(server -> Stream.of("http://" + server, "https://" + server))
            .map(Origins::of)
            .collect(Collectors.toSet());
    return new Destinations(hosts, project, listeners, access, false);
  }

  static Destinations deployedAt(String origin, Listeners listeners, StepAccess access) {
    return new Destinations(
        List.of(AppUnderTest.hostOf(origin)), Set.of(origin), listeners, access, true);
  }

  /** False if the project is known to have no HTTPS. */
  public boolean mayBeExcused() {
    return listeners.https() || listeners.several() || !access.servicePorts().isEmpty();
  }

  /**
   * True of the ports that the project itself has opened in the sandbox. Whoever holds their
   * certificate is the branch's code, so verifying it would prove nothing.
   */
  public boolean isExcusedFromVerification(String url) {
    Matcher server = SECURE.matcher(Origins.of(url));
    if (deployed || !server.matches() || !hosts.contains(server.group(1))) {
      return false;
    }
    int port = Integer.parseInt(requireNonNullElse(server.group(2), "443"));
    return port == listeners.port()
        || access.servicePorts().contains(port)
        || listeners.isOpen().test(port);
  }

  public boolean acceptsBadCertificate(String url, String error) {
    boolean excused = isExcusedFromVerification(url);
    if (!excused) {
      badCertificates.put(Origins.of(url), error);
    }
    return excused;
  }

  /** Why the browser gave up a request, if that was for its server's certificate. */
  public Optional<String> refusalOfCertificate(String url) {
    String origin = Origins.of(url);
    return Optional.ofNullable(badCertificates.getIfPresent(origin))
        .map(error -> "The certificate of " + origin + " was refused: " + error + ".");
  }

  public boolean areAllOpen() {
    return access.anyOrigin() && !hidesFiles();
  }

  public boolean hidesFiles() {
    return access.closedFiles().isPresent();
  }

  boolean isOpenedByProfile(String url) {
    return access.anyOrigin() || Origins.matches(listed, url);
  }

  /**
   * True of the sandbox's own hosts, and of the origins that the profile lists. Opening every
   * origin makes none the application's.
   */
  public boolean isOfApplication(String url) {
    return hosts.contains(AppUnderTest.hostOf(url)) || listed.contains(Origins.of(url));
  }

  /** Why nothing may be sent there; empty if it may. */
  public Optional<StepFailure> refusalOf(String url) {
    if (project.contains(Origins.of(url))) {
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
                .within("", " Nothing was sent to " + Origins.of(url) + "."));
  }

  /** Why an answer's body may not be read; empty if it may. */
  public Optional<StepFailure> refusalOfBody(String url, int status, String contentType) {
    return access
        .closedFiles()
        .filter(
            files -> project.contains(Origins.of(url)) && files.mayBeIn(url, status, contentType))
        .map(_ -> StepFailure.refused(FILES));
  }
}
