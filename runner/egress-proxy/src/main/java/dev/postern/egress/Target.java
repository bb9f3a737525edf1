package dev.postern.egress;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.postern.support.network.HostNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a request asks for.
 *
 * @param path empty for CONNECT
 */
record Target(HostAndPort server, Optional<String> path) {
  private static final Pattern ABSOLUTE =
      Pattern.compile("(?i)http://(?<server>[^/?#@]+)(?<path>[/?].*)?");

  static Target of(HttpRequest request) throws Refusal {
    Matcher url = ABSOLUTE.matcher(request.uri());
    boolean tunnel = request.method().equals(HttpMethod.CONNECT);
    try {
      if (request.decoderResult().isSuccess() && (tunnel || url.matches())) {
        HostAndPort server =
            HostAndPort.fromString(tunnel ? request.uri() : url.group("server"))
                .withDefaultPort(tunnel ? 443 : 80);
        Optional<String> host = HostNames.canonical(server.getHost());
        if (host.isPresent()) {
          return new Target(
              HostAndPort.fromParts(host.get(), server.getPort()),
              tunnel
                  ? Optional.empty()
                  : Optional.of(
                      requireNonNullElse(url.group("path"), "").replaceFirst("^/?", "/")));
        }
      }
    } catch (IllegalArgumentException _) {
      // Falls through to the one message that says what is wanted.
    }
    throw new Refusal(
        Refusal.Kind.MALFORMED,
        "was not asked for as CONNECT HOST:PORT or by an http URL, in a head of at most 128 KiB");
  }

  /** As the Host header has it. */
  String authority() {
    return server.toString().replaceFirst(":80$", "");
  }
}
