package dev.postern.agent.browser.access;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.agent.app.Listeners;
import dev.postern.agent.masking.Redactor;
import java.util.Optional;
import java.util.regex.Pattern;

/** The application as steps see it: its address, the variables they may read and its secrets. */
public record AppUnderTest(
    String origin,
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
    String origin = originOf((listeners.https() ? "https://" : "http://") + address);
    var destinations = new Destinations(address.getHost(), listeners, access);
    return new AppUnderTest(origin, listeners, access, destinations, redactor, seen, cover);
  }

  /** Itself, or by a redirect to HTTPS. */
  public boolean isServedOn(int port) {
    return port == listeners.port() || listeners.redirecting().equals(Optional.of(port));
  }

  /** As a browser writes it. */
  public static String originOf(String url) {
    return Ascii.toLowerCase(url)
        .replaceFirst("(?s)^(\\w+://)(?:[^/?#\\\\]*@)?([^/?#\\\\]*).*", "$1$2")
        .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }

  public static String hostOf(String url) {
    return originOf(url).replaceAll("^\\w+://|:\\d+$", "");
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
    return HAS_SCHEME.matcher(target).matches()
        ? target
        : origin + (target.startsWith("/") ? "" : "/") + target;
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
