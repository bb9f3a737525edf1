package dev.postern.support.network;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL as a request has it. Unlike {@link URI}, it takes every character that tools leave
 * unescaped.
 *
 * @param server with a canonical host, and a port
 * @param target the path and the query
 */
public record HttpUrl(boolean secure, HostAndPort server, String target) {
  private static final int MAX_LENGTH = 8192;
  private static final Pattern FORM =
      Pattern.compile("(?i)http(?<s>s)?://(?<server>[^/?#@]+)(?<target>/[!-~&&[^#]]*)?(?:#.*)?");

  public static Optional<HttpUrl> parse(String text) {
    Matcher url = FORM.matcher(text);
    if (text.length() > MAX_LENGTH || !url.matches()) {
      return Optional.empty();
    }
    try {
      boolean secure = url.group("s") != null;
      HostAndPort server = HostAndPort.fromString(url.group("server"));
      int port = server.getPortOrDefault(secure ? 443 : 80);
      return HostNames.canonical(server.getHost())
          .map(host ->
              new HttpUrl(
                  secure,
                  HostAndPort.fromParts(host, port),
                  requireNonNullElse(url.group("target"), "/")));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /** SCHEME://HOST:PORT. */
  public String origin() {
    return (secure ? "https://" : "http://") + server;
  }

  /** As the Host header has it. */
  public String authority() {
    String whole = server.toString();
    return server.getPort() == (secure ? 443 : 80)
        ? whole.substring(0, whole.lastIndexOf(':'))
        : whole;
  }

  public String path() {
    int query = target.indexOf('?');
    return query < 0 ? target : target.substring(0, query);
  }

  /** With more at the end of its path. */
  public HttpUrl plus(String more) {
    return new HttpUrl(secure, server, path() + more);
  }

  /** Where a Location header leads from here. */
  public Optional<HttpUrl> resolve(String location) {
    if (Ascii.toLowerCase(location).startsWith("http") && location.contains("://")) {
      return parse(location);
    }
    try {
      return parse(URI.create(origin() + path()).resolve(location).toString());
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /** Not {@link #toString}, since a query may hold a signature. */
  public String text() {
    return origin() + target;
  }

  @Override
  public String toString() {
    return origin() + path();
  }
}
