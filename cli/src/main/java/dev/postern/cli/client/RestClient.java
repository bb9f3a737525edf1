package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Message;
import dev.postern.cli.context.Installation;
import dev.postern.proto.api.Problem;
import dev.postern.support.ErrorText;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Document;
import dev.postern.support.document.Times;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.page.Pages;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;

/** Calls one of Postern's REST servers with a bearer token. */
public final class RestClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** A watch gets a keep-alive every 15 seconds. */
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

  private static final Duration RESTART = Duration.ofSeconds(20);
  private static final int MAX_ANSWER_BYTES = 32 << 20;

  /** The server answered, and asking again would get the same answer. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;
    final int status;

    Refused(int status, String message) {
      super(message);
      this.status = status;
    }
  }

  private final String server;
  private final String url;
  private final Credentials token;
  private final Optional<SSLContext> trust;

  /** Gives the token for each call, since some last only minutes. */
  public interface Credentials {
    String token() throws IOException;
  }

  /** {@code server} names it in errors, as in "the gateway". */
  public RestClient(String server, String url, Credentials token, Optional<SSLContext> trust) {
    this.server = server;
    this.url = url.replaceFirst("/+$", "");
    this.token = token;
    this.trust = trust;
  }

  public static void requireUrl(String option, String url, String example) {
    if (!url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
      throw new InvalidInputException(option + " must be a URL such as " + example);
    }
  }

  /** Empty unless the variable holds what can go in a header. */
  public static Optional<String> tokenIn(String variable) {
    return Installation.variable(variable)
        .map(String::strip)
        .filter(text -> text.matches("\\p{Graph}+"));
  }

  /** A call that is safe to repeat. */
  interface Repeatable<T> {
    T call() throws IOException;
  }

  /** Tries again for as long as a server takes to restart. */
  @CanIgnoreReturnValue
  <T> T withRetries(Repeatable<T> work) throws IOException {
    boolean announced = false;
    for (long start = System.nanoTime();
        ;
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1))) {
      try {
        return work.call();
      } catch (IOException e) {
        if (e instanceof Refused || System.nanoTime() - start > RESTART.toNanos()) {
          throw e;
        }
        if (!announced) {
          System.err.println(
              Pages.plain("Trying again for " + Times.format(RESTART) + ": " + e.getMessage()));
          announced = true;
        }
      }
    }
  }

  /** Copies an artifact, and throws if its bytes are not the ones with this digest. */
  void download(String path, String name, String sha256, OutputStream out) throws IOException {
    var hashing = new HashingOutputStream(Hashing.sha256(), out);
    var written = new CountingOutputStream(hashing);
    withRetries(() -> {
      try (InputStream in = call("GET", path, "")) {
        in.skipNBytes(written.getCount());
        return in.transferTo(written);
      }
    });
    if (!hashing.hash().toString().equals(sha256)) {
      throw new Refused(
          200, name + " does not have its digest: it was changed, or did not arrive whole");
    }
  }

  InputStream call(String method, String path, String body) throws IOException {
    return call(
        method,
        path,
        connection -> {
          connection.setRequestProperty("Content-Type", "application/json");
          connection.getOutputStream().write(body.getBytes(UTF_8));
        });
  }

  /** For an answer that is read line by line as it comes. */
  BufferedReader lines(String method, String path, String body) throws IOException {
    return new BufferedReader(new InputStreamReader(call(method, path, body), UTF_8));
  }

  <B extends Message.Builder> B upload(String path, Path zip, B builder) throws IOException {
    return read(
        call(
            "POST",
            path,
            connection -> {
              connection.setRequestProperty("Content-Type", "application/zip");
              connection.setFixedLengthStreamingMode(Files.size(zip));
              Files.copy(zip, connection.getOutputStream());
            }),
        builder);
  }

  private interface Body {
    void send(HttpURLConnection connection) throws IOException;
  }

  private InputStream call(String method, String path, Body body) throws IOException {
    URI target = URI.create(url + path);
    HttpURLConnection connection =
        ProxyChooser.from(System.getenv()).clientsFor(target).connection(target);
    if (connection instanceof HttpsURLConnection secure) {
      trust.ifPresent(context -> secure.setSSLSocketFactory(context.getSocketFactory()));
    }
    connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
    connection.setReadTimeout((int) READ_TIMEOUT.toMillis());
    connection.setRequestMethod(method);
    connection.setRequestProperty("Authorization", "Bearer " + token.token());
    String unreachable = "cannot reach " + server + " at " + url + ": ";
    int status;
    try {
      if (method.equals("POST") || method.equals("PUT")) {
        connection.setDoOutput(true);
        body.send(connection);
      }
      status = connection.getResponseCode();
    } catch (UnknownHostException _) {
      throw new Refused(0, unreachable + "unknown host");
    } catch (SSLHandshakeException e) {
      throw e.getCause() instanceof CertificateException
          ? new Refused(
              0,
              unreachable
                  + ErrorText.of(e)
                  + "; give its CA with "
                  + (server.equals(ConsoleClient.NAME) ? "--console-ca" : "--gateway-ca"))
          : e;
    } catch (IOException e) {
      throw new IOException(unreachable + ErrorText.of(e));
    }
    if (status / 100 == 2) {
      return connection.getInputStream();
    }
    boolean explained =
        String.valueOf(connection.getContentType()).startsWith("application/json")
            && connection.getErrorStream() != null;
    String message =
        server
            + " answered "
            + status
            + (explained
                ? ": " + read(connection.getErrorStream(), Problem.newBuilder()).getMessage()
                : "");
    throw status >= 500 || status == 429 ? new IOException(message) : new Refused(status, message);
  }

  <B extends Message.Builder> B get(String path, B builder) throws IOException {
    return read(call("GET", path, ""), builder);
  }

  <B extends Message.Builder> B post(String path, String body, B builder) throws IOException {
    return read(call("POST", path, body), builder);
  }

  <B extends Message.Builder> B read(InputStream answer, B builder) throws IOException {
    try (answer) {
      return parse(new String(answer.readNBytes(MAX_ANSWER_BYTES), UTF_8), builder);
    }
  }

  <B extends Message.Builder> B parse(String json, B builder) throws Refused {
    try {
      return Document.json("its answer", json).readKnownInto(builder);
    } catch (InvalidInputException e) {
      throw new Refused(200, url + " does not answer as " + server + " does: " + e.getMessage());
    }
  }
}
