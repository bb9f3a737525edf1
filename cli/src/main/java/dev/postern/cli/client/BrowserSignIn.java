package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.postern.client.RefusedException;
import dev.postern.client.RestClient;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.SignInRequest;
import dev.postern.proto.SignInResponse;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.storage.Digests;
import java.io.Closeable;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;

/**
 * Signs the command in at a gateway or a console, which in turn asks its provider. The browser
 * brings a code to a port on loopback, and the code is good only with a secret that never leaves
 * this process except to redeem it.
 */
public final class BrowserSignIn implements Closeable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final String url;
  private final RestClient server;
  private final String verifier = Ids.secret();
  private final HttpServer listener;
  private final CompletableFuture<SignInResponse> result = new CompletableFuture<>();

  private BrowserSignIn(String name, String url, Optional<SSLContext> trust, int port)
      throws IOException {
    this.url = url.replaceFirst("/+$", "");
    server =
        new RestClient(
            name,
            url,
            () -> "",
            Servers.transport(
                trust, name.equals(ConsoleClient.NAME) ? "--console-ca" : "--gateway-ca"));
    requireProvider(name);
    listener =
        HttpServer.create(
            new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port), 0, "/", this::receive);
    listener.start();
  }

  /** {@code port} is 0 for any free one. */
  public static BrowserSignIn at(String url, boolean console, Optional<SSLContext> trust, int port)
      throws IOException {
    return new BrowserSignIn(console ? ConsoleClient.NAME : "the gateway", url, trust, port);
  }

  /** So that a wrong address or CA is reported before the browser opens. */
  private void requireProvider(String name) throws IOException {
    try {
      var _ = redeem("");
    } catch (RefusedException e) {
      if (e.status() == HttpURLConnection.HTTP_NOT_FOUND) {
        throw new IOException(name + " at " + url + " has no OpenID provider to sign in through");
      }
      if (e.status() != HttpURLConnection.HTTP_UNAUTHORIZED) {
        throw e;
      }
    }
  }

  /** For the person to open. */
  public String link() {
    return url
        + "/sign-in/provider?port="
        + listener.getAddress().getPort()
        + "&challenge="
        + Digests.of(verifier);
  }

  /** Waits for the browser, and saves the sign-in for later commands. */
  public SignInResponse await() throws IOException, InterruptedException {
    try {
      SignInResponse signIn = result.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      SavedSignIns.save(url, signIn);
      return signIn;
    } catch (ExecutionException e) {
      throw new IOException(ErrorText.of(e), e);
    } catch (TimeoutException _) {
      throw new IOException("nobody signed in within " + Times.format(PATIENCE));
    }
  }

  private void receive(HttpExchange exchange) throws IOException {
    String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    if (!query.startsWith("code=")) {
      answer(exchange, 404, "There is nothing here.");
      return;
    }
    try {
      SignInResponse signIn = redeem(query.substring("code=".length()));
      answer(exchange, 200, "The postern command is signed in. You can close this page.");
      result.complete(signIn);
    } catch (IOException e) {
      answer(exchange, 400, "The postern command is not signed in: " + e.getMessage());
      result.completeExceptionally(e);
    }
  }

  private SignInResponse redeem(String code) throws IOException {
    return server
        .post(
            "/v1/sign-in",
            Json.compact(SignInRequest.newBuilder().setCode(code).setVerifier(verifier).build()),
            SignInResponse.newBuilder())
        .build();
  }

  private static void answer(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    listener.stop(0);
  }
}
