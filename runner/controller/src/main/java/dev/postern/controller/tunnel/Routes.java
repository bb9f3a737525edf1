package dev.postern.controller.tunnel;

import dev.postern.support.network.ProxyChooser;
import dev.postern.support.pki.Pem;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The ways to the gateway that the operator allows, in the order in which to try them. */
final class Routes {
  private Routes() {}

  static List<Route> of(TunnelConfig config, Map<String, String> environment) {
    ProxyChooser chooser = ProxyChooser.from(environment);
    List<Route> routes = new ArrayList<>();
    if (config.transport() != TunnelConfig.Transport.WEBSOCKET) {
      routes.add(new Route.Direct(config.gateway(), chooser.forTunnel(config.gateway())));
    }
    Supplier<List<X509Certificate>> authorities =
        () ->
            config.authorities().stream()
                .flatMap(source ->
                    Pem.certificates(source.label(), source.bytes(environment, 1 << 20)).stream())
                .toList();
    config
        .webSocketUrls()
        .forEach(url -> routes.add(new WebSocketRoute(url, chooser, authorities)));
    return routes;
  }
}
