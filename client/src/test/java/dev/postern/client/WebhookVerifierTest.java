package dev.postern.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import dev.postern.proto.api.WebhookEvent;
import java.security.SignatureException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WebhookVerifierTest {
  private static final Instant NOW = Instant.ofEpochSecond(1_900_000_000);
  private static final byte[] KEY = "0123456789abcdef01234567".getBytes(UTF_8);
  private static final String BODY = "{\"type\":\"job.finished\",\"data\":{\"id\":\"abc\"}}";

  private static WebhookEvent verify(String body, long age, String other)
      throws SignatureException {
    String time = Long.toString(NOW.getEpochSecond() - age);
    String signature =
        Base64.getEncoder()
            .encodeToString(
                Hashing.hmacSha256(KEY).hashString("msg_1." + time + "." + BODY, UTF_8).asBytes());
    var headers =
        Map.of(
            "webhook-id",
            "msg_1",
            "webhook-timestamp",
            time,
            "webhook-signature",
            other + "v1," + signature);
    return new WebhookVerifier("whsec_" + Base64.getEncoder().encodeToString(KEY), () -> NOW)
        .verify(headers::get, body.getBytes(UTF_8));
  }

  @Test
  void onlyARecentCallWithItsOwnBodyIsBelieved() throws SignatureException {
    assertThat(verify(BODY, 299, "v1,AAAA ").getData().getId()).isEqualTo("abc");
    assertThatThrownBy(() -> verify(BODY.replace("abc", "abd"), 0, ""))
        .hasMessageContaining("not signed with this secret");
    assertThatThrownBy(() -> verify(BODY, 301, "")).hasMessageContaining("more than 5m");
    assertThatThrownBy(() -> verify(BODY, -301, "")).hasMessageContaining("more than 5m");
    assertThatThrownBy(
            () -> new WebhookVerifier("whsec_" + "A".repeat(32)).verify(_ -> null, new byte[0]))
        .hasMessageContaining("no header webhook-id");
  }
}
