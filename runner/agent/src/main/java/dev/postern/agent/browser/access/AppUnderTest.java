package dev.postern.agent.browser.access;

import com.google.common.net.HostAndPort;
import dev.postern.agent.app.Listeners;
import dev.postern.agent.masking.Redactor;
import dev.postern.support.job.Origins;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The application as steps see it: its address, the variables they may read and its secrets.
 *
 * @param home the path of its home page, below which its other paths lie
 */
public record AppUnderTest(
    String origin,
    String home,
    Listeners listeners,
    StepAccess access,
    Destinations destinations,
    Redactor redactor,
    SeenSecrets seen,
    CoveredElements cover) {
  private static final Pattern HAS_SCHEME = Pattern.compile("(?s)[A-Za-z][A-Za-z0-9+.-]*:.*");

  /** {@code host} is the name by which the browser knows it. */
  public static AppUnderTest of(
      String host,
      Listeners listeners,
      StepAccess access,
      Redactor redactor,
      SeenSecrets seen,
      CoveredElements cover) {
    var address = HostAndPort.fromParts(host, listeners.port());
    String origin = Origins.of(listeners.originAt(host));
    var destinations = Destinations.inSandbox(address.getHost(), listeners, access);
    return new AppUnderTest(origin, "/", listeners, access, destinations, redactor, seen, cover);
  }

  public static AppUnderTest deployedAt(
      String url, StepAccess access, Redactor redactor, SeenSecrets seen, CoveredElements cover) {
    String origin = Origins.of(url);
    boolean https = origin.startsWith("https:");
    int port =
        HostAndPort.fromString(origin.replaceFirst("^\\w+://", ""))
            .getPortOrDefault(https ? 443 : 80);
    var listeners = new Listeners(port, https, Optional.empty(), false, _ -> false);
    String home = url.replaceFirst("^\\w+://[^/]*/?", "/");
    return new AppUnderTest(
        origin,
        home,
        listeners,
        access,
        Destinations.deployedAt(origin, listeners, access),
        redactor,
        seen,
        cover);
  }

  /** Itself, or by a redirect to HTTPS. */
  public boolean isServedOn(int port) {
    return port == listeners.port() || listeners.redirecting().equals(Optional.of(port));
  }

  public static String hostOf(String url) {
    return Origins.of(url).replaceAll("^\\w+://|:\\d+$", "");
  }

  /** The URL that a step may go to for this path or URL. */
  public String url(String target) throws StepFailure {
    String url = absolute(target);
    if (!isOwn(url) && !url.matches("(?is)https?://.+")) {
      throw StepFailure.refused("Steps can open only http and https addresses.");
    }
    if (!isOwn(url) && !destinations.isOpenedByProfile(url)) {
      throw StepFailure.refused(
          "The runner's profile does not let steps leave the application's origin; use a path, such as /, or list the origin in allow.otherOrigins.");
    }
    return reachable(url);
  }

  /** For where the application sends a step on. */
  public String reachable(String url) throws StepFailure {
    Optional<StepFailure> refusal = destinations.refusalOf(url);
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    return url;
  }

  public String absolute(String target) {
    if (HAS_SCHEME.matcher(target).matches()) {
      return target;
    }
    String path = target.startsWith("/") ? target : "/" + target;
    // Beside a preview at /pr-12/ there may be another application, which must not be judged in its
    // place.
    return origin + (path.equals("/") ? home : isBelowHome(path) ? path : homeDirectory() + path);
  }

  public boolean isBelowHome(String path) {
    return path.matches("(?s)" + Pattern.quote(homeDirectory()) + "(?:[/?#].*)?");
  }

  private String homeDirectory() {
    return home.replaceFirst("/(?:[^/]*\\.(?:html?|php))?$", "");
  }

  /** Without the origin when it is the application's, whose port changes from run to run. */
  public String show(String url) {
    return isOwn(url) ? url.substring(origin.length()) : url;
  }

  private boolean isOwn(String url) {
    return url.equals(origin) || url.startsWith(origin + "/");
  }

  public String excerpt(String text) {
    return cover.hide(Excerpts.of(text, redactor));
  }

  /** As a finding may quote it. */
  public String excerptOfUrl(String url) {
    return excerpt(show(url));
  }

  /** Of an answer that no page has shown, so that the policy's selectors could not be applied. */
  public String excerptOfBody(String text) {
    return cover.selectors().isEmpty()
        ? excerpt(text)
        : "[withheld: it may hold what the runner's policy covers]";
  }
}
