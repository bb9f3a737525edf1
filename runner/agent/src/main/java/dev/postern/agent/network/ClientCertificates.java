package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.net.HostAndPort;
import dev.postern.agent.network.ProxyClient.Refused;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.support.ErrorText;
import dev.postern.support.network.HostRule;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * Presents the profile's client certificates on the sandbox's behalf. TLS to their hosts ends in
 * the agent, so every tool gets them with no setting of its own and the keys stay out of the
 * branch's reach.
 */
final class ClientCertificates {
  private record Entry(List<HostRule> hosts, SSLContext context) {}

  private final Trust trust;
  private final Supplier<SSLContext> anonymous;
  private volatile List<Entry> entries = List.of();

  ClientCertificates(Trust trust) {
    this.trust = trust;
    anonymous = Suppliers.memoize(() -> trust.client(Optional.empty()));
  }

  void present(List<ClientCertificate> certificates) {
    entries = certificates.stream().map(this::entry).toList();
  }

  private Entry entry(ClientCertificate certificate) {
    var key = Pem.privateKey("a client key", certificate.getKey());
    var chain = Pem.certificates("a client certificate", certificate.getChain().getBytes(UTF_8));
    var hosts = certificate.getHostsList().stream().map(HostRule::parse).toList();
    return new Entry(hosts, trust.client(Optional.of(new Identity(key, chain))));
  }

  void withdraw() {
    entries = List.of();
  }

  /** Empty for a host that gets no certificate. */
  Optional<SSLContext> toward(HostAndPort server) {
    return entries.stream()
        .filter(entry -> entry.hosts().stream().anyMatch(rule -> rule.matches(server)))
        .map(Entry::context)
        .findFirst();
  }

  /** With the host's certificate, or with none. */
  SSLContext towardAny(HostAndPort server) {
    return toward(server).orElseGet(anonymous);
  }

  /** Speaks TLS over a tunnel, and checks the server's certificate and name. */
  Socket connect(Outbound outbound, HostAndPort server, SSLContext context) throws IOException {
    Socket tunnel = outbound.tunnel(server);
    SSLSocket socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket(tunnel, server.getHost(), server.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.setSoTimeout((int) ProxyClient.RESPONSE_TIMEOUT.toMillis());
    try {
      socket.startHandshake();
    } catch (IOException e) {
      socket.close();
      throw new Refused(Refused.UNREACHABLE, "failed the TLS handshake (" + ErrorText.of(e) + ")");
    }
    socket.setSoTimeout(0);
    return socket;
  }
}
