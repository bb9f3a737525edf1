package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.HostAndPort;
import dev.postern.agent.network.ProxyClient.Refused;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.support.ErrorText;
import dev.postern.support.network.HostRule;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * Presents the profile's client certificates on the sandbox's behalf. TLS to their hosts ends here,
 * under a CA that lives only in this process, so every tool gets them with no setting of its own
 * and the keys stay out of the branch's reach.
 */
final class ClientCertificates {
  private record Entry(List<HostRule> hosts, SSLContext context) {}

  private final CertificateAuthority authority;
  private final ProxyClient proxyClient;
  private final Trust trust;
  private final Cache<String, SSLContext> servers =
      CacheBuilder.newBuilder().maximumSize(100).build();
  private volatile List<Entry> entries = List.of();

  ClientCertificates(CertificateAuthority authority, ProxyClient proxyClient, Trust trust) {
    this.authority = authority;
    this.proxyClient = proxyClient;
    this.trust = trust;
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

  /** Speaks TLS over a tunnel, and checks the server's certificate and name. */
  Socket connect(HostAndPort server, SSLContext context) throws IOException {
    Socket tunnel = proxyClient.connect(server).socket();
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

  /** Answers a tool's TLS as the host. */
  Socket accept(Socket client, String host) throws IOException {
    return servers
        .asMap()
        .computeIfAbsent(host, _ -> Tls.httpsServer(authority.server(List.of(host))))
        .getSocketFactory()
        .createSocket(client, null, true);
  }
}
