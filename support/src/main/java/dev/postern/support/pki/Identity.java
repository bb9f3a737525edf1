package dev.postern.support.pki;

import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;

/** A private key with its certificate chain, the key's own certificate first. */
public record Identity(PrivateKey key, List<X509Certificate> chain) {

  public Identity {
    chain = List.copyOf(chain);
  }

  public static Identity read(Path certificates, Path key) {
    return new Identity(Pem.privateKey(key), Pem.certificates(certificates));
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
