package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A fake of GitHub Actions' OIDC issuer, and of the service from which a job gets its token, as
 * GitHub's documentation describes them.
 */
public final class FakeActions implements AutoCloseable {
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  private final KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
  private final HttpServer server;

  /** {@code repository} has the id 7. */
  public FakeActions(String repository) throws IOException, GeneralSecurityException {
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            0,
            "/",
            exchange -> {
              try (exchange) {
                String path = exchange.getRequestURI().getPath();
                boolean allowed =
                    !path.equals("/token")
                        || "Bearer of-the-job"
                            .equals(exchange.getRequestHeaders().getFirst("Authorization"));
                byte[] body =
                    Shell.JSON.writeValueAsBytes(
                        switch (path) {
                          case "/token" ->
                              Map.of(
                                  "value",
                                  token(
                                      repository,
                                      exchange
                                          .getRequestURI()
                                          .getQuery()
                                          .replaceFirst("api-version=2.0&audience=", "")));
                          case "/keys" ->
                              Map.of(
                                  "keys",
                                  List.of(
                                      Map.of(
                                          "kty",
                                          "RSA",
                                          "kid",
                                          "1",
                                          "e",
                                          "AQAB",
                                          "n",
                                          BASE64.encodeToString(
                                              ((RSAPublicKey) keys.getPublic())
                                                  .getModulus()
                                                  .toByteArray()))));
                          default -> Map.of("issuer", url(), "jwks_uri", url() + "/keys");
                        });
                exchange.sendResponseHeaders(allowed ? 200 : 401, body.length);
                exchange.getResponseBody().write(body);
              }
            });
    server.start();
  }

  private String token(String repository, String audience) throws IOException {
    long now = Instant.now().getEpochSecond();
    String signed =
        Stream.of(
                Map.of("alg", "RS256", "kid", "1"),
                Map.of(
                    "iss",
                    url(),
                    "aud",
                    audience,
                    "sub",
                    "repo:" + repository + ":ref:refs/heads/main",
                    "iat",
                    now,
                    "exp",
                    now + 300,
                    "repository",
                    repository,
                    "repository_id",
                    "7",
                    "event_name",
                    "push"))
            .map(part -> BASE64.encodeToString(Shell.JSON.writeValueAsBytes(part)))
            .collect(Collectors.joining("."));
    try {
      Signature signer = Signature.getInstance("SHA256withRSA");
      signer.initSign(keys.getPrivate());
      signer.update(signed.getBytes(UTF_8));
      return signed + "." + BASE64.encodeToString(signer.sign());
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Those of a job with the permission id-token: write. */
  public Map<String, String> variables() {
    return Map.of(
        "ACTIONS_ID_TOKEN_REQUEST_URL",
        url() + "/token?api-version=2.0",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
        "of-the-job");
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
