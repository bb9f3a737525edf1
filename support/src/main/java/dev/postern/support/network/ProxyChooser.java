package dev.postern.support.network;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import dev.postern.document.InvalidInputException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Says which connections go through the corporate proxy, from HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
 * It asks no DNS.
 */
public record ProxyChooser(
    Supplier<Optional<CorporateProxy>> secure,
    Supplier<Optional<CorporateProxy>> plain,
    List<String> direct) {
  /**
   * Each variable may be in either letter case. With only one of the two proxies set, it serves
   * both.
   */
  public static ProxyChooser from(Map<String, String> environment) {
    // Each is parsed only when needed, so an unsupported proxy stops no direct connection.
    Supplier<Optional<CorporateProxy>> secure = () -> proxy(environment, "HTTPS_PROXY");
    Supplier<Optional<CorporateProxy>> plain = () -> proxy(environment, "HTTP_PROXY");
    String direct =
        variable(environment, "NO_PROXY").orElse("")
            + ",localhost,127.0.0.0/8,::1,"
            + environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
    return new ProxyChooser(
        () -> secure.get().or(plain),
        () -> plain.get().or(secure),
        Splitter.on(CharMatcher.anyOf(",;\"'").or(CharMatcher.whitespace()))
            .omitEmptyStrings()
            .splitToList(Ascii.toLowerCase(direct)));
  }

  private static Optional<CorporateProxy> proxy(Map<String, String> environment, String name) {
    try {
      return variable(environment, name).map(CorporateProxy::parse);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(name + " " + e.getMessage());
    }
  }

  private static Optional<String> variable(Map<String, String> environment, String name) {
    return Stream.of(Ascii.toLowerCase(name), name)
        .map(each -> environment.getOrDefault(each, ""))
        .filter(value -> !value.isBlank())
        .findFirst();
  }

  /** For a connection that CONNECT would carry. */
  public Optional<CorporateProxy> forTunnel(HostAndPort target) {
    return isDirect(target) ? Optional.empty() : secure.get();
  }

  public Optional<CorporateProxy> forPlainHttp(HostAndPort target) {
    return isDirect(target) ? Optional.empty() : plain.get();
  }

  public Optional<CorporateProxy> forUrl(URI url) {
    boolean isSecure = url.getScheme().equals("https");
    HostAndPort target =
        HostAndPort.fromString(url.getRawAuthority().replaceFirst(".*@", ""))
            .withDefaultPort(isSecure ? 443 : 80);
    return isSecure ? forTunnel(target) : forPlainHttp(target);
  }

  public HttpClientFactory clientsFor(URI url) {
    return new HttpClientFactory(forUrl(url));
  }

  private boolean isDirect(HostAndPort target) {
    return direct.stream().anyMatch(entry -> covers(entry, target));
  }

  private static boolean covers(String entry, HostAndPort target) {
    String host = HostNames.canonical(target.getHost()).orElse("");
    String withoutPort =
        AddressRange.tryParse(entry).isPresent()
            ? entry
            : entry
                .replaceFirst("^https?://", "")
                .replaceFirst("(:" + target.getPort() + ")?/?$", "")
                .replaceAll("[\\[\\]]", "");
    String domain = withoutPort.replaceAll("^\\*?\\.|\\.$", "");
    return entry.equals("*")
        || AddressRange.tryParse(withoutPort)
            .map(range -> HostNames.address(host).filter(range::contains).isPresent())
            .orElse(host.equals(domain) || host.endsWith("." + domain));
  }
}
