package dev.postern.e2e.support;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** CAs and certificates made by openssl, as NAME.pem and NAME.key. */
public record Pki(Path directory) {
  private static final List<String> NEW =
      List.of(
          "openssl",
          "req",
          "-x509",
          "-newkey",
          "ec",
          "-pkeyopt",
          "ec_paramgen_curve:P-256",
          "-nodes",
          "-days",
          "2");

  @CanIgnoreReturnValue
  public Path authority(String name) throws Exception {
    Shell.run(
        Files.createDirectories(directory),
        NEW,
        "-subj",
        "/CN=" + name,
        "-addext",
        "keyUsage=critical,keyCertSign",
        "-out",
        pem(name),
        "-keyout",
        key(name));
    return pem(name);
  }

  /** {@code names} is as openssl has them, such as DNS:localhost. */
  public void leaf(String name, String authority, String names) throws Exception {
    Shell.run(
        directory,
        NEW,
        "-subj",
        "/CN=" + name,
        "-CA",
        pem(authority),
        "-CAkey",
        key(authority),
        "-addext",
        "basicConstraints=CA:FALSE",
        "-addext",
        "subjectAltName=" + names,
        "-out",
        pem(name),
        "-keyout",
        key(name));
  }

  public Path pem(String name) {
    return directory.resolve(name + ".pem");
  }

  public Path key(String name) {
    return directory.resolve(name + ".key");
  }

  /** The lines of an nginx server that presents this certificate. */
  public String nginx(String name) {
    return "ssl_certificate " + pem(name) + "; ssl_certificate_key " + key(name) + ";";
  }
}
