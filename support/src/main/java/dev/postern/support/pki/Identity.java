package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.storage.TextFiles;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;

/** A private key with its certificate chain, the key's own certificate first. */
public record Identity(PrivateKey key, List<X509Certificate> chain) {
  private static final int MAX_BYTES = 1 << 20;

  public Identity {
    chain = List.copyOf(chain);
  }

  public static Identity read(Path certificates, Path key) {
    return new Identity(
        Pem.privateKey(key.toString(), TextFiles.read(key, MAX_BYTES)),
        Pem.certificates(
            certificates.toString(), TextFiles.read(certificates, MAX_BYTES).getBytes(UTF_8)));
  }

  public X509Certificate certificate() {
    return chain.getFirst();
  }

  /** The generated form would print the key. */
  @Override
  public String toString() {
    return "Identity[" + certificate().getSubjectX500Principal() + "]";
  }
}
