package dev.postern.gateway.access;

import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Tls;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolNegotiator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSessionContext;

/** The certificate that this replica presents, which follows the CA's rotation with no restart. */
public final class ServerIdentity {
  private record Issued(
      List<Authorities.Generation> under, Identity identity, SslContext context) {}

  private final Authorities authorities;
  private final List<String> hostNames;
  private volatile Issued issued;

  public ServerIdentity(Authorities authorities, List<String> hostNames) throws SSLException {
    this.authorities = authorities;
    this.hostNames = hostNames;
    issued = issue(authorities.generations(), hostNames);
  }

  private static Issued issue(List<Authorities.Generation> generations, List<String> hostNames)
      throws SSLException {
    Identity own = generations.getFirst().authority().server(hostNames);
    List<X509Certificate> chain = new ArrayList<>(List.of(own.certificate()));
    generations.subList(0, generations.size() - 1).forEach(each -> chain.add(each.endorsed()));
    chain.add(generations.getLast().authority().certificate());
    Identity identity = new Identity(own.key(), chain);
    // Enrolment and the caller's API need no certificate; the tunnel's interceptor does.
    return new Issued(
        generations,
        identity,
        Tls.grpcServer(
            identity,
            generations.stream().map(each -> each.authority().certificate()).toList(),
            ClientAuth.OPTIONAL));
  }

  public Identity current() {
    return issued.identity();
  }

  /** True if the CA has changed. */
  public boolean refresh() throws IOException {
    authorities.load();
    if (authorities.generations().equals(issued.under())) {
      return false;
    }
    issued = issue(authorities.generations(), hostNames);
    return true;
  }

  /** gRPC takes its context once, so this one hands each connection to the current one. */
  public SslContext forGrpc() {
    return new SslContext() {
      @Override
      public boolean isClient() {
        return false;
      }

      @Override
      public List<String> cipherSuites() {
        return issued.context().cipherSuites();
      }

      @Override
      @SuppressWarnings("deprecation") // Netty still requires it.
      public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
        return issued.context().applicationProtocolNegotiator();
      }

      @Override
      public SSLEngine newEngine(ByteBufAllocator allocator) {
        return issued.context().newEngine(allocator);
      }

      @Override
      public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
        return issued.context().newEngine(allocator, host, port);
      }

      @Override
      public SSLSessionContext sessionContext() {
        return issued.context().sessionContext();
      }
    };
  }
}
