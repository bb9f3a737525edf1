package dev.postern.client;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * How a client reaches its server.
 *
 * @param trust empty for the JVM's own roots
 * @param trustHint ends the message about a certificate that is not trusted
 * @param retryFor how long a call that is safe to repeat is tried again
 * @param onRetry is told why, at a call's first failure
 */
public record Transport(
    Connector connector,
    Optional<SSLContext> trust,
    String trustHint,
    Duration retryFor,
    Consumer<String> onRetry) {
  /**
   * With the JVM's own proxy settings and roots. It retries for as long as a gateway takes to
   * restart.
   */
  public static final Transport DEFAULT =
      new Transport(
          url -> (HttpURLConnection) url.toURL().openConnection(),
          Optional.empty(),
          "give its CA to Transport.trusting",
          Duration.ofSeconds(20),
          _ -> {});

  /** Makes a connection that is not yet open, such as through a proxy. */
  public interface Connector {
    HttpURLConnection open(URI url) throws IOException;
  }

  /** Trusts only the certificates in this PEM file, such as a gateway's ca.pem. */
  public Transport trusting(Path authorities) throws IOException {
    try (InputStream pem = Files.newInputStream(authorities)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("authority-" + store.size(), each);
      }
      if (store.size() == 0) {
        throw new IOException(authorities + " has no certificate");
      }
      TrustManagerFactory roots =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      roots.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, roots.getTrustManagers(), null);
      return new Transport(connector, Optional.of(context), trustHint, retryFor, onRetry);
    } catch (GeneralSecurityException e) {
      throw new IOException(authorities + " is not a file of certificates in PEM", e);
    }
  }

  public Transport retryingFor(Duration time) {
    return new Transport(connector, trust, trustHint, time, onRetry);
  }
}
