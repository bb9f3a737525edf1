package dev.postern.support.pki;

import com.google.common.net.HostAndPort;
import dev.postern.support.Ids;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** TLS contexts. Both gRPC links speak only TLS 1.3. */
public final class Tls {
  private static final String PROTOCOL = "TLSv1.3";

  private Tls() {}

  public static SslContext grpcServer(
      Identity identity, X509Certificate clientAuthority, ClientAuth clients) throws SSLException {
    return GrpcSslContexts.configure(SslContextBuilder.forServer(identity.key(), identity.chain()))
        .protocols(PROTOCOL)
        .trustManager(clientAuthority)
        .clientAuth(clients)
        .build();
  }

  public static NettyChannelBuilder grpcChannel(
      HostAndPort server, PinnedTrust trust, Optional<Identity> identity) throws SSLException {
    SslContextBuilder context = GrpcSslContexts.forClient().protocols(PROTOCOL).trustManager(trust);
    identity.ifPresent(own -> context.keyManager(own.key(), own.chain()));
    return NettyChannelBuilder.forAddress(server.getHost(), server.getPort())
        .sslContext(context.build())
        .disableServiceConfigLookUp();
  }

  public static SSLContext httpsServer(Identity identity) {
    try {
      char[] password = Ids.secret().toCharArray();
      KeyStore store = emptyStore();
      store.setKeyEntry(
          "server", identity.key(), password, identity.chain().toArray(X509Certificate[]::new));
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  public static SSLContext httpsClient(List<X509Certificate> authorities) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trusting(authorities), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static TrustManager[] trusting(List<X509Certificate> authorities) {
    try {
      KeyStore store = emptyStore();
      for (X509Certificate authority : authorities) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return trust.getTrustManagers();
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
