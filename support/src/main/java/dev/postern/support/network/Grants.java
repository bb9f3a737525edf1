package dev.postern.support.network;

import com.google.common.base.Splitter;
import dev.postern.document.Times;
import dev.postern.proto.egress.Grant;
import dev.postern.support.pki.Keys;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Signs and checks the tokens that open the egress proxy. */
public final class Grants {
  /** The proxy's reason for not connecting, in its answer. */
  public static final String REFUSAL_HEADER = "Postern-Refusal";

  /** Present in the proxy's answer when the corporate proxy, and not DNS, found the host. */
  public static final String CHAINED_HEADER = "Postern-Chained";

  /**
   * GET of this and TYPE/NAME asks the proxy for DNS records of a numbered type. The answer has the
   * data of each in hexadecimal, one to a line.
   */
  public static final String LOOKUP_PATH = "/dns/";

  /** The key signs other things too, and none of them may pass for a grant. */
  private static final String PURPOSE = "Postern egress grant\n";

  private Grants() {}

  public static String sign(Grant grant, PrivateKey key) {
    Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
    String body = base64.encodeToString(grant.toByteArray());
    return body + "." + Keys.sign(PURPOSE + body, key, base64);
  }

  /** Empty unless the key signed it and it has not expired. */
  public static Optional<Grant> verify(String token, PublicKey key, Instant now) {
    List<String> parts = Splitter.on('.').limit(2).splitToList(token);
    try {
      return Keys.isSigned(PURPOSE + parts.getFirst(), parts.getLast(), key, Base64.getUrlDecoder())
          ? Optional.of(Grant.parseFrom(Base64.getUrlDecoder().decode(parts.getFirst())))
              .filter(grant -> now.isBefore(Times.toInstant(grant.getExpiresAt())))
          : Optional.empty();
    } catch (IOException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }
}
