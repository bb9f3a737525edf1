package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import dev.postern.document.Json;
import dev.postern.support.Ids;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A fake OpenID provider, for the tokens that no real one would make. It follows OpenID Connect
 * Discovery and Core.
 */
final class FakeIssuer implements AutoCloseable {
  final AtomicInteger calls = new AtomicInteger();
  volatile boolean down;

  /** What its token endpoint gives for any code. */
  volatile String idToken = "";

  volatile Map<String, ?> userInfo = Map.of("sub", "someone");
  volatile String lastTokenRequest = "";
  private volatile ECKey key;
  private final HttpServer server;
  private final String basePath;

  FakeIssuer() throws IOException, JOSEException {
    this("");
  }

  FakeIssuer(String basePath) throws IOException, JOSEException {
    this.basePath = basePath;
    rotate();
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            0,
            "/",
            exchange -> {
              try (exchange) {
                calls.incrementAndGet();
                String path = exchange.getRequestURI().getPath().substring(basePath.length());
                lastTokenRequest =
                    path.equals("/token")
                        ? new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                        : lastTokenRequest;
                byte[] body =
                    (switch (path) {
                          case "/keys" -> new JWKSet(key).toString();
                          case "/token" ->
                              Json.compact(Map.of("id_token", idToken, "access_token", "access"));
                          case "/me" ->
                              Json.compact(
                                  "Bearer access"
                                          .equals(
                                              exchange
                                                  .getRequestHeaders()
                                                  .getFirst("Authorization"))
                                      ? userInfo
                                      : Map.of());
                          default ->
                              Json.compact(
                                  Map.of(
                                      "issuer",
                                      url(),
                                      "jwks_uri",
                                      url() + "/keys",
                                      "authorization_endpoint",
                                      url() + "/authorize",
                                      "userinfo_endpoint",
                                      url() + "/me",
                                      "token_endpoint",
                                      url() + "/token"));
                        })
                        .getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(down ? 502 : 200, body.length);
                exchange.getResponseBody().write(body);
              }
            });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + basePath;
  }

  void rotate() throws JOSEException {
    key = new ECKeyGenerator(Curve.P_256).keyID(Ids.next()).generate();
  }

  /** Valid for five minutes, unless {@code claims} say otherwise. */
  String token(String audience, Instant now, Map<String, ?> claims) throws JOSEException {
    Map<String, Object> all =
        new HashMap<>(
            Map.of(
                "iss",
                url(),
                "aud",
                audience,
                "sub",
                "someone",
                "iat",
                now.getEpochSecond(),
                "exp",
                now.getEpochSecond() + 300));
    all.putAll(claims);
    JWSObject token =
        new JWSObject(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(),
            new Payload(all));
    token.sign(new ECDSASigner(key));
    return token.serialize();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
