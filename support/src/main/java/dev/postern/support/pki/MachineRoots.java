package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The CAs that the programs of a machine or an image trust, as PEM text. */
public final class MachineRoots {
  private static final List<String> BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/cert.pem");

  private static final List<String> OF_TOOLS =
      List.of(
          "NODE_EXTRA_CA_CERTS",
          "PIP_CERT",
          "REQUESTS_CA_BUNDLE",
          "CURL_CA_BUNDLE",
          "GIT_SSL_CAINFO");

  private MachineRoots() {}

  /** Those of OpenSSL. Empty if there is no bundle. */
  public static String ofSystem(Map<String, String> environment) throws IOException {
    return read(system(environment));
  }

  /** The same, and those that variables give to single tools. */
  public static String ofAllTools(Map<String, String> environment) throws IOException {
    Stream<String> named = OF_TOOLS.stream().filter(environment::containsKey).map(environment::get);
    return read(Stream.concat(system(environment), readable(named)).distinct());
  }

  private static Stream<Path> system(Map<String, String> environment) {
    return readable(
            Stream.concat(Stream.ofNullable(environment.get("SSL_CERT_FILE")), BUNDLES.stream()))
        .limit(1);
  }

  private static Stream<Path> readable(Stream<String> names) {
    return names.map(Path::of).filter(Files::isRegularFile).filter(Files::isReadable);
  }

  private static String read(Stream<Path> files) throws IOException {
    StringBuilder text = new StringBuilder();
    for (Path file : files.toList()) {
      text.append(Files.readString(file, ISO_8859_1)).append('\n');
    }
    return text.toString();
  }
}
