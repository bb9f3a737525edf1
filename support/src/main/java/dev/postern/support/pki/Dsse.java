package dev.postern.support.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import java.security.PrivateKey;
import java.security.PublicKey;

/**
 * Signatures as DSSE defines them. Each covers its payload's type, so none passes for another kind.
 */
public enum Dsse {
  JOB("application/vnd.postern.job+json"),
  STEP("application/vnd.postern.step+json"),
  STATEMENT("application/vnd.in-toto+json");

  private final String payloadType;

  Dsse(String payloadType) {
    this.payloadType = payloadType;
  }

  public String payloadType() {
    return payloadType;
  }

  public ByteString sign(ByteString payload, PrivateKey key) {
    return ByteString.copyFrom(Keys.sign(encoding(payload), key));
  }

  public boolean isSigned(ByteString payload, ByteString signature, PublicKey key) {
    return Keys.isSigned(encoding(payload), signature.toByteArray(), key);
  }

  private byte[] encoding(ByteString payload) {
    String header =
        "DSSEv1 " + payloadType.length() + " " + payloadType + " " + payload.size() + " ";
    return Bytes.concat(header.getBytes(UTF_8), payload.toByteArray());
  }
}
