package dev.postern.support.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.document.InvalidInputException;
import java.net.URLDecoder;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A repository's canonical URL, which every comparison of repositories uses. It is not for
 * fetching, since a server may insist on the spelling that the job gave. Whatever git or a server
 * might read as another repository than we do is refused, not repaired.
 *
 * @param origin scheme, host and port, without a default port
 * @param path from the root, unescaped, without a trailing slash or ".git"; on a server, also in
 *     lower case and without trailing dots, which GitHub, GitLab and Windows do not tell apart
 */
public record RepositoryUrl(String origin, String path) {
  private static final int MAX_LENGTH = 2000;
  private static final int MAX_PORT = 65_535;
  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>[A-Za-z]+)://(?:(?<user>[^/@]*)@)?(?<host>[^/@:\\[]*|\\[[0-9A-Fa-f:]+])(?::(?<port>\\d{1,5}))?(?<path>/.*)");
  private static final Pattern SCP =
      Pattern.compile("(?<user>\\w[\\w.-]*)@(?<host>\\w[\\w.-]*):/?(?<path>.+)");
  private static final Pattern HOST = Pattern.compile("\\w[\\w.-]*|\\[.*]");
  private static final Pattern USER = Pattern.compile("\\w[\\w.-]*");
  private static final Pattern AMBIGUOUS =
      Pattern.compile(
          "(?i)[\\x00-\\x1f\\x7f\\\\?#;]|%(?:2e|2f|5c|25|3b|[01][0-9a-f])|/\\.{1,2}(?:/|$)|//");
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final Pattern STILL_ESCAPED = Pattern.compile("%\\p{XDigit}{2}|\\uFFFD");
  private static final Map<String, String> DEFAULT_PORTS =
      Map.of("https", "443", "http", "80", "ssh", "22", "git", "9418", "file", "");

  /** An error never repeats the URL, which may hold a password. */
  @CanIgnoreReturnValue
  public static RepositoryUrl parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new InvalidInputException("is longer than " + MAX_LENGTH + " characters");
    }
    Matcher scp = SCP.matcher(text);
    Matcher url =
        URL.matcher(scp.matches() ? "ssh://" + scp.group("host") + "/" + scp.group("path") : text);
    String scheme = url.matches() ? url.group("scheme").toLowerCase(Locale.ROOT) : "";
    if (!DEFAULT_PORTS.containsKey(scheme)) {
      throw new InvalidInputException(
          "must be a git URL: https://, http://, ssh://, git://, file:// or user@host:path");
    }
    String user = url.group("user");
    if (user != null && !(scheme.equals("ssh") && USER.matcher(user).matches())) {
      throw new InvalidInputException(
          "may not carry a user name or password; give credentials to git's credential helper, or to the runner's profile");
    }
    String host = url.group("host").toLowerCase(Locale.ROOT);
    if (scheme.equals("file") ? !host.isEmpty() : !HOST.matcher(host).matches()) {
      throw new InvalidInputException(
          scheme.equals("file") ? "must be file:///an/absolute/path" : "has no valid host name");
    }
    if (url.group("port") != null && Integer.parseInt(url.group("port")) > MAX_PORT) {
      throw new InvalidInputException("has no valid port");
    }
    String port = url.group("port") == null ? "" : ":" + Integer.parseInt(url.group("port"));
    return new RepositoryUrl(
        scheme
            + "://"
            + plainHost(host)
            + (port.equals(":" + DEFAULT_PORTS.get(scheme)) ? "" : port),
        plainPath(url.group("path"), scheme.equals("file")));
  }

  public static Optional<RepositoryUrl> tryParse(String text) {
    try {
      return Optional.of(parse(text));
    } catch (InvalidInputException _) {
      return Optional.empty();
    }
  }

  private static String plainHost(String host) {
    return InetAddresses.isUriInetAddress(host)
        ? InetAddresses.toUriString(InetAddresses.forUriString(host))
        : CharMatcher.is('.').trimTrailingFrom(host);
  }

  private static String plainPath(String written, boolean local) {
    String path =
        ESCAPES
            .matcher(written)
            .replaceAll(
                escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    if (!local) {
      path =
          Normalizer.normalize(path, Normalizer.Form.NFC)
              .toLowerCase(Locale.ROOT)
              .replaceAll("(?<=[^/. ])[. ]++(?=/|$)", "");
    }
    if (AMBIGUOUS.matcher(written).find()
        || AMBIGUOUS.matcher(path).find()
        || STILL_ESCAPED.matcher(path).find()) {
      throw new InvalidInputException(
          "may not have ?, #, ;, \\, //, . or .. in its path, nor an escape for one, nor one that is not UTF-8");
    }
    // Git tries NAME, NAME.git, NAME/.git and NAME.git/.git in turn.
    return path.replaceFirst(local ? "(?:/|\\.git)++$" : "(?:/|\\.git|\\.| )++$", "");
  }

  /**
   * True if both may lead to one server. Its transports each have a port of their own, so ports
   * count only within one scheme.
   */
  public boolean sharesServerWith(RepositoryUrl other) {
    return scheme().equals(other.scheme())
        ? origin.equals(other.origin)
        : server().map(HostAndPort::getHost).equals(other.server().map(HostAndPort::getHost));
  }

  /** This path, as it is reached through the other's scheme and port. */
  public RepositoryUrl through(RepositoryUrl other) {
    return new RepositoryUrl(other.origin, path);
  }

  private String scheme() {
    return origin.substring(0, origin.indexOf(':'));
  }

  /** Empty for a repository on this machine. */
  public Optional<HostAndPort> server() {
    List<String> parts = Splitter.on("://").splitToList(origin);
    return isLocal()
        ? Optional.empty()
        : Optional.of(
            HostAndPort.fromString(parts.getLast())
                .withDefaultPort(
                    Integer.parseInt(requireNonNull(DEFAULT_PORTS.get(parts.getFirst())))));
  }

  public boolean isLocal() {
    return origin.equals("file://");
  }

  @Override
  public String toString() {
    return origin + path;
  }
}
