package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.cert.X509Certificate;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PemTest {
  private static final List<X509Certificate> THREE =
      Stream.of("A", "B", "C")
          .map(name -> CertificateAuthority.create(name, InstantSource.system()).certificate())
          .toList();

  @Test
  void aBundleIsReadWholeWithAMarkCommentsIndentsAndCrlf() throws Exception {
    String bundle =
        "\uFEFF"
            + THREE.stream()
                .map(Pem::of)
                .collect(Collectors.joining("\n# Issuer: Zürich - root\n  "))
            + "the end";
    assertThat(Pem.certificates("ca.pem", bundle.replace("\n", "\r\n").getBytes(UTF_8)))
        .isEqualTo(THREE);
    assertThat(Pem.certificates("ca.der", THREE.getFirst().getEncoded()))
        .containsExactly(THREE.getFirst());
  }

  @Test
  void anEmptyOrCutBundleIsNamed() {
    String two = Pem.of(THREE.get(0)) + Pem.of(THREE.get(1));
    assertThatThrownBy(() -> Pem.certificates("ca.pem", "\n".getBytes(UTF_8)))
        .hasMessage("ca.pem: is empty");
    assertThatThrownBy(
            () -> Pem.certificates("ca.pem", two.substring(0, two.length() - 100).getBytes(UTF_8)))
        .hasMessageContaining("certificate 2 is damaged");
  }
}
