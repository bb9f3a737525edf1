package dev.postern.support.pki;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

class PinnedTrustTest {
  private final CertificateAuthority own =
      CertificateAuthority.create("own", InstantSource.system());
  private final CertificateAuthority other =
      CertificateAuthority.create("other", InstantSource.system());

  private static void check(PinnedTrust trust, X509Certificate leaf, CertificateAuthority presented)
      throws CertificateException {
    trust.checkServerTrusted(new X509Certificate[] {leaf, presented.certificate()}, "UNKNOWN");
  }

  @Test
  void trustsOnlyServersThatThePinnedAuthoritySigned() {
    PinnedTrust trust = PinnedTrust.of(own.fingerprint());

    assertThatCode(() -> check(trust, own.server(List.of()).certificate(), own))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> check(trust, other.server(List.of()).certificate(), other))
        .hasMessageContaining("CN=other");
    assertThatThrownBy(() -> check(trust, other.server(List.of()).certificate(), own))
        .isInstanceOf(CertificateException.class);
    assertThatThrownBy(() -> check(trust, own.client("a runner").certificate(), own))
        .isInstanceOf(CertificateException.class);
  }

  @Test
  void theFirstAuthorityStaysPinned() throws CertificateException {
    PinnedTrust trust = PinnedTrust.onFirstUse();

    check(trust, own.server(List.of()).certificate(), own);

    assertThat(trust.pin()).contains(own.fingerprint());
    assertThatThrownBy(() -> check(trust, other.server(List.of()).certificate(), other))
        .isInstanceOf(CertificateException.class);
  }
}
