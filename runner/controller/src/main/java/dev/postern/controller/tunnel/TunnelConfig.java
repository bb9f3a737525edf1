package dev.postern.controller.tunnel;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.SecretSource;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
        section.sections("authorities").stream()
            .map(each -> SecretSource.of(section, "authorities", each, mounted))
            .toList());
  }

  /**
   * Unless it is given, what ends TLS may stand on the tunnel's own port, or the gateway's HTTPS on
   * the usual one.
   */
  List<URI> webSocketUrls() {
    return transport == Transport.GRPC
        ? List.of()
        : url.map(List::of)
            .orElseGet(() ->
                Stream.of(gateway.getPort(), 443)
                    .distinct()
                    .map(port ->
                        URI.create("https://" + HostAndPort.fromParts(gateway.getHost(), port)))
                    .toList());
  }
}
