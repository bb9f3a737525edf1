package dev.postern.agent.browser.access;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.agent.app.Listeners;
import dev.postern.agent.masking.Redactor;
import dev.postern.proto.Auth;
import dev.postern.proto.Step;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The application as steps see it: its address, the variables they may read and its secrets. */
public final class AppUnderTest {
  private static final Pattern HAS_SCHEME = Pattern.compile("(?s)[A-Za-z][A-Za-z0-9+.-]*:.*");

  private final HostAndPort address;
  private final Listeners listeners;
  private final String origin;
  private final StepAccess access;
  private final Destinations destinations;
  private final Redactor redactor;
  private final SeenSecrets seen;
  private final CoveredElements cover;

  public AppUnderTest(
      HostAndPort address,
      StepAccess access,
      Redactor redactor,
      SeenSecrets seen,
      CoveredElements cover) {
    this(address, Listeners.plain(address.getPort()), access, redactor, seen, cover);
  }

  public AppUnderTest(
      HostAndPort address,
      Listeners listeners,
      StepAccess access,
      Redactor redactor,
      SeenSecrets seen,
      CoveredElements cover) {
    this.address = address;
    this.listeners = listeners;
    this.origin = originOf((listeners.https() ? "https://" : "http://") + address);
    this.access = access;
    this.destinations = new Destinations(address.getHost(), listeners, access);
    this.redactor = redactor;
    this.seen = seen;
    this.cover = cover;
  }

  public String origin() {
    return origin;
  }

  public int port() {
    return address.getPort();
  }

  /** Itself, or by a redirect to HTTPS. */
  public boolean isServedOn(int port) {
    return port == port() || listeners.redirecting().equals(Optional.of(port));
  }

  public Destinations destinations() {
    return destinations;
  }

  /** With the variables of this user's login in place of the steps'. */
  public AppUnderTest forLoginOf(String user) {
    return new AppUnderTest(address, listeners, access.forLoginOf(user), redactor, seen, cover);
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

  public Redactor redactor() {
    return redactor;
  }

  public SeenSecrets seen() {
    return seen;
  }

  public CoveredElements cover() {
    return cover;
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

  public Step expand(Step step, Map<String, String> saved) throws StepFailure {
    return (Step) access.steps().expand(step, saved);
  }

  public Auth expand(Auth auth) throws StepFailure {
    return (Auth) access.steps().expand(auth, Map.of());
  }

  public String excerpt(String text) {
    return cover.hide(Excerpts.of(text, redactor));
  }

  /** Of an answer that no page has shown, so that the policy's selectors could not be applied. */
  public String excerptOfBody(String text) {
    return cover.selectors().isEmpty()
        ? excerpt(text)
        : "[withheld: it may hold what the runner's policy covers]";
  }
}
