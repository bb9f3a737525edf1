package dev.postern.support.pki;

import com.google.common.net.HostAndPort;
import dev.postern.support.Ids;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** TLS contexts. Both gRPC links speak only TLS 1.3. */
public final class Tls {
  private static final String PROTOCOL = "TLSv1.3";

  private Tls() {}

  public static SslContext grpcServer(
      Identity identity, List<X509Certificate> clientAuthorities, ClientAuth clients)
      throws SSLException {
    return GrpcSslContexts.configure(SslContextBuilder.forServer(identity.key(), identity.chain()))
        .protocols(PROTOCOL)
        .trustManager(clientAuthorities)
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
    return context(Optional.of(identity), List.of());
  }

  public static SSLContext httpsClient(List<X509Certificate> authorities) {
    return context(Optional.empty(), authorities);
  }

  /** Presents the identity, if there is one, and trusts these authorities alone. */
  public static SSLContext context(Optional<Identity> identity, List<X509Certificate> authorities) {
    return context(identity, trusting(authorities));
  }

  public static SSLContext context(Optional<Identity> identity, TrustManager trust) {
    try {
      char[] password = Ids.secret().toCharArray();
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      if (identity.isPresent()) {
        store.setKeyEntry(
            "own",
            identity.get().key(),
            password,
            identity.get().chain().toArray(X509Certificate[]::new));
      }
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), new TrustManager[] {trust}, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * As JKS, which every Java can read with no password. It takes each certificate as DER, since
   * parsing a machine's roots would hold up every job.
   */
  public static void writeTrustStore(List<byte[]> authorities, Path file) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      storeOf(authorities.stream().filter(der -> der.length > 0).map(Unparsed::new).toList())
          .store(out, "changeit".toCharArray());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** As much of a certificate as a key store needs to write it. */
  private static final class Unparsed extends Certificate {
    private static final long serialVersionUID = 1;

    private final byte[] encoded;

    Unparsed(byte[] encoded) {
      super("X.509");
      this.encoded = encoded;
    }

    @Override
    public byte[] getEncoded() {
      return encoded;
    }

    @Override
    public void verify(PublicKey key) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void verify(PublicKey key, String provider) {
      throw new UnsupportedOperationException();
    }

    @Override
    public PublicKey getPublicKey() {
      throw new UnsupportedOperationException();
    }

    @Override
    public String toString() {
      return "Unparsed";
    }
  }

  private static KeyStore storeOf(List<? extends Certificate> authorities)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Certificate authority : authorities) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    return store;
  }

  public static List<X509Certificate> withDefaultRoots(List<X509Certificate> authorities) {
    return Stream.concat(defaultRoots().stream(), authorities.stream()).toList();
  }

  public static List<X509Certificate> defaultRoots() {
    return List.of(manager(null).getAcceptedIssuers());
  }

  public static X509ExtendedTrustManager trusting(List<X509Certificate> authorities) {
    try {
      return manager(storeOf(authorities));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static X509ExtendedTrustManager manager(@Nullable KeyStore store) {
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return (X509ExtendedTrustManager) trust.getTrustManagers()[0];
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
