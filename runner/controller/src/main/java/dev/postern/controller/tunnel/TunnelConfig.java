package dev.postern.controller.tunnel;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.SecretSource;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.ProxyChooser;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Where the gateway is, and the "tunnel" section.
 *
 * @param url the gateway's HTTPS address, for the WebSocket
 * @param authorities of a proxy or a balancer that ends TLS, beside the default roots
 */
public record TunnelConfig(
    HostAndPort gateway, Transport transport, Optional<URI> url, List<SecretSource> authorities) {
  /** Auto tries gRPC first, and then the WebSocket. */
  public enum Transport {
    AUTO,
    GRPC,
    WEBSOCKET
  }

  public static TunnelConfig from(HostAndPort gateway, Section section, Path mounted) {
    section.only("transport", "url", "authorities");
    return new TunnelConfig(
        gateway,
        section.choice("transport", Transport.class).orElse(Transport.AUTO),
        section.parsed("url", Addresses::parseUrl),
        SecretSource.list(section, "authorities", mounted));
  }

  /** The ways to the gateway that the operator allows, in the order in which to try them. */
  List<Route> routes(Map<String, String> environment) {
    ProxyChooser chooser = ProxyChooser.from(environment);
    List<Route> routes = new ArrayList<>();
    if (transport != Transport.WEBSOCKET) {
      routes.add(new Route.Direct(gateway, chooser.forTunnel(gateway)));
    }
    if (transport != Transport.GRPC) {
      Supplier<List<X509Certificate>> trusted =
          () ->
              authorities.stream()
                  .flatMap(source -> source.certificates(environment).stream())
                  .toList();
      url.map(Stream::of)
          .orElseGet(this::defaultUrls)
          .forEach(each -> routes.add(new WebSocketRoute(each, chooser, trusted)));
    }
    return routes;
  }

  /** A balancer that ends TLS may be on the tunnel's own port, and the gateway's HTTPS on 443. */
  private Stream<URI> defaultUrls() {
    // On this machine, port 443 is more likely another program's than a balancer's.
    boolean local =
        gateway.getHost().equalsIgnoreCase("localhost")
            || HostNames.address(gateway.getHost())
                .filter(InetAddress::isLoopbackAddress)
                .isPresent();
    return Stream.of(gateway.getPort(), local ? gateway.getPort() : 443)
        .distinct()
        .map(port -> URI.create("https://" + HostAndPort.fromParts(gateway.getHost(), port)));
  }
}
