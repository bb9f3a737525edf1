package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.StringValue;
import dev.postern.cli.context.Installation;
import dev.postern.client.RestClient;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Optional;

/** The OIDC tokens of a GitHub Actions job. Each lasts minutes, so a long review needs several. */
public final class ActionsTokens implements RestClient.Credentials {
  private static final Duration REUSE = Duration.ofMinutes(2);

  private final RestClient service;
  private final String query;

  @GuardedBy("this")
  private String token = "";

  @GuardedBy("this")
  private long fetchedAt;

  private ActionsTokens(String url, String requestToken, String audience) {
    service =
        new RestClient(
            "GitHub's token service",
            url.replaceFirst("\\?.*", ""),
            () -> requestToken,
            Servers.transport(Optional.empty(), "a trust store in POSTERN_JAVA_OPTIONS"));
    String own = url.replaceFirst("^[^?]*\\??", "");
    query =
        "?" + (own.isEmpty() ? "" : own + "&") + "audience=" + URLEncoder.encode(audience, UTF_8);
  }

  /** Empty outside a job that has the permission id-token: write. */
  public static Optional<RestClient.Credentials> forAudience(String audience) {
    return Installation.variable("ACTIONS_ID_TOKEN_REQUEST_URL")
        .flatMap(url ->
            Servers.tokenIn("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
                .map(token -> new ActionsTokens(url, token, audience)));
  }

  @Override
  public synchronized String token() throws IOException {
    if (token.isEmpty() || System.nanoTime() - fetchedAt > REUSE.toNanos()) {
      String value = service.get(query, StringValue.newBuilder()).getValue();
      if (!value.matches("\\p{Graph}+")) {
        throw new IOException("GitHub's token service gave no token");
      }
      token = value;
      fetchedAt = System.nanoTime();
    }
    return token;
  }
}
