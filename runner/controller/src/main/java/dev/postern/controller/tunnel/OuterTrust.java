package dev.postern.controller.tunnel;

import dev.postern.support.ErrorText;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * For the TLS around a WebSocket: the gateway's own CA, or else the default roots and the
 * operator's, with the host's name checked.
 */
final class OuterTrust extends X509ExtendedTrustManager {
  private final PinnedTrust pinned;
  private final X509ExtendedTrustManager roots;

  private OuterTrust(PinnedTrust pinned, X509ExtendedTrustManager roots) {
    this.pinned = pinned;
    this.roots = roots;
  }

  static SSLContext context(PinnedTrust pinned, List<X509Certificate> added) {
    return Tls.context(
        Optional.empty(),
        new OuterTrust(
            pinned,
            Tls.trusting(Stream.concat(Tls.defaultRoots().stream(), added.stream()).toList())));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    try {
      pinned.checkServerTrusted(chain, authType);
    } catch (CertificateException _) {
      try {
        roots.checkServerTrusted(chain, authType, engine);
      } catch (CertificateException e) {
        throw new CertificateException(
            "its certificate, issued by "
                + chain[chain.length - 1].getIssuerX500Principal()
                + ", is not trusted ("
                + ErrorText.of(e)
                + "); if a proxy ends TLS, add its CA to tunnel.authorities");
      }
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw unused();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw unused();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    throw unused();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw unused();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw unused();
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  private static CertificateException unused() {
    return new CertificateException("only an HTTP client's server is checked here");
  }
}
