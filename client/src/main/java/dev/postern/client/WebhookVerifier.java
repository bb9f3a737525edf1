package dev.postern.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.api.WebhookEvent;
import java.security.MessageDigest;
import java.security.SignatureException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks that a webhook call is the gateway's, and recent. Any thread may use it. */
public final class WebhookVerifier {
  private static final String PREFIX = "whsec_";
  private static final Duration TOLERANCE = Duration.ofMinutes(5);

  private final HashFunction hmac;
  private final InstantSource clock;

  /** {@code secret} is the tenant's webhookSecret. */
  public WebhookVerifier(String secret) {
    this(secret, InstantSource.system());
  }

  public WebhookVerifier(String secret, InstantSource clock) {
    if (!secret.strip().matches(PREFIX + "[A-Za-z0-9+/]{32,}={0,2}")) {
      throw new InvalidInputException(
          "a webhook's secret is " + PREFIX + " and then 24 or more bytes in base64");
    }
    hmac =
        Hashing.hmacSha256(Base64.getDecoder().decode(secret.strip().substring(PREFIX.length())));
    this.clock = clock;
  }

  /**
   * Returns the call's event. A call may come twice, with the same webhook-id header.
   *
   * @param header gives a header's value by its name, or null
   * @param body the bytes as they came
   * @throws SignatureException if the call is not to be believed
   */
  public WebhookEvent verify(Function<String, @Nullable String> header, byte[] body)
      throws SignatureException {
    String id = required(header, "webhook-id");
    String time = required(header, "webhook-timestamp");
    byte[] digest =
        hmac.newHasher().putString(id + "." + time + ".", UTF_8).putBytes(body).hash().asBytes();
    byte[] expected = ("v1," + Base64.getEncoder().encodeToString(digest)).getBytes(UTF_8);
    if (Splitter.on(' ')
        .splitToStream(required(header, "webhook-signature"))
        .noneMatch(given -> MessageDigest.isEqual(expected, given.getBytes(UTF_8)))) {
      throw new SignatureException(
          "the call is not signed with this secret, or was changed on its way");
    }
    Long seconds = Longs.tryParse(time);
    if (seconds == null
        || Math.abs(clock.instant().getEpochSecond() - seconds) > TOLERANCE.toSeconds()) {
      throw new SignatureException(
          "the call's time is more than " + Times.format(TOLERANCE) + " from this machine's");
    }
    return Document.json("the call", new String(body, UTF_8))
        .readKnownInto(WebhookEvent.newBuilder())
        .build();
  }

  private static String required(Function<String, @Nullable String> header, String name)
      throws SignatureException {
    String value = header.apply(name);
    if (value == null) {
      throw new SignatureException("the call has no header " + name);
    }
    return value;
  }
}
