package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.postern.agent.network.ProxyClient.Refused;
import dev.postern.support.Ids;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HttpUrl;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * A proxy that the sandbox's tools are given, on loopback. It adds the grant, and sees each
 * refusal. With {@code packages}, it also ends TLS for the registries, and has their reads answered
 * by the gateway.
 */
final class Forwarder {
  private static final int MAX_CONNECTIONS = 1024;
  private static final HttpHead ESTABLISHED =
      new HttpHead(List.of("HTTP/1.1 200 Connection established"));
  private static final HttpHead CHALLENGE =
      new HttpHead(
          List.of(
              "HTTP/1.1 407 Proxy Authentication Required",
              "Proxy-Authenticate: Basic realm=\"Postern\"",
              "Connection: close",
              "Content-Length: 0"));

  /** What only this sandbox may use, where other programs share its loopback address. */
  enum Guarded {
    NOTHING,
    REGISTRIES,
    EVERYTHING
  }

  private final Outbound outbound;
  private final ClientCertificates certificates;
  private final TlsServer tls;
  private final Optional<PackageRequests> packages;
  private final List<HttpUrl> registries;
  private final Refusals refusals;
  private final Guarded guarded;
  private final CorporateProxy address;

  /** It serves for as long as the agent lives. */
  Forwarder(
      Outbound outbound,
      ClientCertificates certificates,
      TlsServer tls,
      Optional<PackageRequests> packages,
      Refusals refusals,
      Guarded guarded)
      throws IOException {
    this.outbound = outbound;
    this.certificates = certificates;
    this.tls = tls;
    this.packages = packages;
    this.refusals = refusals;
    this.guarded = guarded;
    registries = packages.map(PackageRequests::origins).orElse(List.of());
    var listener = new ServerSocket(0, MAX_CONNECTIONS, InetAddress.ofLiteral("127.0.0.1"));
    var own = HostAndPort.fromParts("127.0.0.1", listener.getLocalPort());
    address =
        guarded == Guarded.NOTHING
            ? new CorporateProxy(own, "", "")
            : new CorporateProxy(own, "postern", Ids.secret());
    ServerLoop.start(
        MAX_CONNECTIONS,
        () -> {
          Socket client = listener.accept();
          return () -> serve(client);
        });
  }

  CorporateProxy address() {
    return address;
  }

  private void serve(Socket socket) throws IOException {
    try (socket) {
      Connection client = Connection.of(socket);
      while (serveOne(client, HttpHead.read(client.in()))) {
        // Only an answer of the gateway's leaves the connection open.
      }
    }
  }

  private boolean serveOne(Connection client, HttpHead request) throws IOException {
    boolean tunnel = request.word(0).equals("CONNECT");
    Optional<HttpUrl> absolute = tunnel ? Optional.empty() : HttpUrl.parse(request.word(1));
    HostAndPort server =
        absolute
            .map(HttpUrl::server)
            .orElseGet(() ->
                HostAndPort.fromString(
                        Ascii.toLowerCase(request.word(1)).replaceFirst("^http://([^/?]*).*", "$1"))
                    .withDefaultPort(tunnel ? 443 : 80));
    Optional<HttpUrl> registry =
        registries.stream().filter(origin -> origin.server().equals(server)).findAny();
    if (!isAdmitted(request, registry.isPresent())) {
      CHALLENGE.writeTo(client.out());
      return false;
    }
    try {
      if (tunnel && registry.isPresent()) {
        ESTABLISHED.writeTo(client.out());
        try (Connection inner =
            registry.get().secure() ? tls.accept(client, server.getHost()) : client) {
          serveRegistry(inner, registry.get());
        }
      } else if (tunnel) {
        tunnel(client, server);
      } else if (absolute.filter(url -> isForGateway(request, url)).isPresent()) {
        return packages.orElseThrow().answer(request, absolute.get(), client.out());
      } else if (absolute.filter(HttpUrl::secure).isPresent()) {
        // Some clients, such as axios, ask a proxy for an https URL and not for a tunnel.
        HttpHead direct = request.without("Proxy-Authorization").without("Proxy-Connection");
        passOn(client, direct.withTarget(absolute.get().target()), absolute.get());
      } else {
        exchange(client, outbound.send(request, server), server);
      }
    } catch (Refused e) {
      refuse(client, server, e);
    }
    return false;
  }

  private boolean isAdmitted(HttpHead request, boolean toRegistry) {
    return (guarded == Guarded.NOTHING || (guarded == Guarded.REGISTRIES && !toRegistry))
        || MessageDigest.isEqual(
            request.header("Proxy-Authorization").orElse("").getBytes(ISO_8859_1),
            address.authorization().orElseThrow().getBytes(ISO_8859_1));
  }

  private boolean isForGateway(HttpHead request, HttpUrl url) {
    return packages.filter(gateway -> gateway.takes(request, url)).isPresent();
  }

  /** Serves the requests within a tunnel to a registry's server. */
  private void serveRegistry(Connection client, HttpUrl root) throws IOException {
    while (true) {
      HttpHead request = HttpHead.read(client.in());
      Optional<HttpUrl> url =
          Optional.of(request.word(1))
              .filter(target -> target.startsWith("/"))
              .flatMap(target -> HttpUrl.parse(root.origin() + target))
              .filter(parsed -> isForGateway(request, parsed));
      if (url.isEmpty()) {
        passOn(client, request, root);
        return;
      }
      if (!packages.orElseThrow().answer(request, url.get(), client.out())) {
        return;
      }
    }
  }

  /** Sends a request that the agent has read to its server, without any registry's credentials. */
  private void passOn(Connection client, HttpHead request, HttpUrl root) throws IOException {
    HostAndPort server = root.server();
    try (Socket upstream =
        root.secure()
            ? certificates.connect(outbound, server, certificates.towardAny(server))
            : outbound.tunnel(server)) {
      request.lastOnItsConnection().writeTo(upstream.getOutputStream());
      exchange(client, upstream, server);
    } catch (Refused e) {
      refuse(client, server, e);
    }
  }

  private void refuse(Connection client, HostAndPort server, Refused cause) throws IOException {
    Refused refusal =
        cause.isBlocked() && registries.stream().anyMatch(origin -> origin.server().equals(server))
            ? new Refused(
                Refused.BLOCKED, "is a registry that can only be read, and " + cause.getMessage())
            : cause;
    refusals.add(server, refusal);
    HttpHead.refuse(
        client.out(),
        refusal.isBlocked() ? "403 Blocked by Postern" : "502 Bad Gateway",
        server + " " + refusal.getMessage());
  }

  private void tunnel(Connection client, HostAndPort server) throws IOException {
    Optional<SSLContext> identity = certificates.toward(server);
    try (Socket upstream =
        identity.isPresent()
            ? certificates.connect(outbound, server, identity.get())
            : outbound.tunnel(server)) {
      refusals.remove(server);
      ESTABLISHED.writeTo(client.out());
      try (Connection downstream =
          identity.isPresent() ? tls.accept(client, server.getHost()) : client) {
        downstream.relayTo(upstream);
        upstream.getInputStream().transferTo(downstream.out());
      }
    }
  }

  /** Finishes a request whose head has been sent. */
  private void exchange(Connection client, Socket upstream, HostAndPort server) throws IOException {
    try (upstream) {
      client.relayTo(upstream);
      HttpHead answer = ProxyClient.answer(upstream);
      refusals.remove(server);
      // The proxy serves one request on a connection, whatever the server says.
      (answer.word(1).startsWith("1") ? answer : answer.with("Connection", "close"))
          .writeTo(client.out());
      upstream.getInputStream().transferTo(client.out());
    }
  }

  static void relay(InputStream from, Socket to) {
    Thread.startVirtualThread(() -> {
      try (to) {
        from.transferTo(to.getOutputStream());
      } catch (IOException _) {
        // Closing the other end is all that there is to do.
      }
    });
  }
}
