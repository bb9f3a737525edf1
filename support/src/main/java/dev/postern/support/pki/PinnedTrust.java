package dev.postern.support.pki;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts the servers of one private CA, known by the fingerprint of its key. That CA certifies no
 * server but its owner, so the pin does the work of a host name check, under any name or address.
 */
public final class PinnedTrust extends X509ExtendedTrustManager {
  private final AtomicReference<Optional<String>> pin;

  private PinnedTrust(Optional<String> pin) {
    this.pin = new AtomicReference<>(pin);
  }

  public static PinnedTrust of(String fingerprint) {
    return new PinnedTrust(Optional.of(fingerprint));
  }

  /** Pins the first CA that it meets, and trusts no other afterwards. */
  public static PinnedTrust onFirstUse() {
    return new PinnedTrust(Optional.empty());
  }

  public Optional<String> pin() {
    return requireNonNull(pin.get());
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    pin.updateAndGet(known ->
        known.or(() -> Optional.of(Keys.fingerprint(chain[chain.length - 1].getPublicKey()))));
    // After a rotation, newer generations stand between the server and the pinned one.
    int pinned =
        IntStream.range(1, chain.length)
            .filter(
                index -> pin().equals(Optional.of(Keys.fingerprint(chain[index].getPublicKey()))))
            .findFirst()
            .orElseThrow(() ->
                new CertificateException(
                    "the server's certificate was issued by "
                        + chain[0].getIssuerX500Principal()
                        + ", whose key is not the pinned one; this is another server, or a proxy that ends TLS"));
    // The standard check covers signatures, dates and purpose, so a client cannot pose as the
    // server.
    Tls.trusting(List.of(chain[pinned])).checkServerTrusted(Arrays.copyOf(chain, pinned), authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    checkServerTrusted(chain, authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    checkServerTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("a pin vouches only for servers");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    checkClientTrusted(chain, authType);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
