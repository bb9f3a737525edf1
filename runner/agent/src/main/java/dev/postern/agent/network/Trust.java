package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/**
 * The default roots and the profile's CAs, as files that every tool is pointed at.
 *
 * @param added in PEM, one certificate each
 */
public record Trust(List<String> added, Path directory, Supplier<List<X509Certificate>> all) {
  /**
   * Most of these replace a tool's own roots, which is why the bundle holds the default ones too.
   * An npmrc's cafile would override all of them but the last.
   */
  private static final List<String> VARIABLES =
      List.of(
          "SSL_CERT_FILE",
          "CURL_CA_BUNDLE",
          "REQUESTS_CA_BUNDLE",
          "PIP_CERT",
          "GIT_SSL_CAINFO",
          "NODE_EXTRA_CA_CERTS",
          "AWS_CA_BUNDLE",
          "npm_config_cafile");

  /**
   * With no CA to add it writes nothing, and each tool keeps its own roots. {@code roots} is PEM
   * text.
   */
  static Trust prepare(List<String> added, String roots, Path directory) throws IOException {
    String bundle = roots + String.join("", added);
    Supplier<List<X509Certificate>> all =
        () -> Pem.certificates("the trusted CAs", bundle.getBytes(ISO_8859_1));
    Trust trust = new Trust(added, directory, Suppliers.memoize(all::get));
    if (!added.isEmpty()) {
      Files.createDirectories(directory);
      Files.writeString(trust.bundle(), bundle, ISO_8859_1);
      Tls.writeTrustStore(Pem.encodedCertificates(bundle), trust.store());
    }
    return trust;
  }

  public Map<String, String> variables() {
    return added.isEmpty() ? Map.of() : Maps.toMap(VARIABLES, _ -> bundle().toString());
  }

  public Map<String, String> javaProperties() {
    return added.isEmpty() ? Map.of() : Map.of("javax.net.ssl.trustStore", store().toString());
  }

  SSLContext client(Optional<Identity> identity) {
    return Tls.context(identity, all.get());
  }

  private Path bundle() {
    return directory.resolve("bundle.pem");
  }

  private Path store() {
    return directory.resolve("bundle.jks");
  }
}
