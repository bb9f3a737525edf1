package dev.postern.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.CountingOutputStream;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Message;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.proto.api.Problem;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;

/**
 * Calls one of Postern's REST servers with a bearer token. {@link GatewayClient} is the stable API.
 */
public final class RestClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** A watch gets a keep-alive every 15 seconds. */
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

  private static final int MAX_ANSWER_BYTES = 32 << 20;

  private final String server;
  private final String url;
  private final Credentials token;
  private final Transport transport;

  /** Gives the token for each call, since some last only minutes. */
  public interface Credentials {
    String token() throws IOException;
  }

  /** {@code server} names it in errors, as in "the gateway". */
  public RestClient(String server, String url, Credentials token, Transport transport) {
    this.server = server;
    this.url = url.replaceFirst("/+$", "");
    this.token = token;
    this.transport = transport;
  }

  /** A call that is safe to repeat. */
  interface Repeatable<T> {
    T call() throws IOException;
  }

  @CanIgnoreReturnValue
  <T> T withRetries(Repeatable<T> work) throws IOException {
    long start = System.nanoTime();
    for (int tried = 0; ; tried++) {
      try {
        return work.call();
      } catch (IOException e) {
        if (e instanceof RefusedException
            || System.nanoTime() - start > transport.retryFor().toNanos()) {
          throw e;
        }
        if (tried == 0) {
          transport
              .onRetry()
              .accept(
                  "Trying again for " + Times.format(transport.retryFor()) + ": " + e.getMessage());
        }
      }
      try {
        // Not all at once, after a restart that many callers have waited for.
        Thread.sleep(ThreadLocalRandom.current().nextLong(500, 1500));
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while waiting for " + server);
      }
    }
  }

  /** Copies an artifact, and throws if its bytes are not the ones with this digest. */
  public void download(String path, String name, String sha256, OutputStream out)
      throws IOException {
    var hashing = new HashingOutputStream(Hashing.sha256(), out);
    var written = new CountingOutputStream(hashing);
    try {
      withRetries(() -> {
        try (InputStream in = call("GET", path, "")) {
          in.skipNBytes(written.getCount());
          return copy(in, written);
        }
      });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    if (!hashing.hash().toString().equals(sha256)) {
      throw new RefusedException(
          200, name + " does not have its digest: it was changed, or did not arrive whole");
    }
  }

  /** A failed write is unchecked, so that it is not taken for the network's and tried again. */
  private static long copy(InputStream in, CountingOutputStream out) throws IOException {
    byte[] buffer = new byte[16 << 10];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      try {
        out.write(buffer, 0, count);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return out.getCount();
  }

  public InputStream call(String method, String path, String body) throws IOException {
    return call(
        method,
        path,
        connection -> {
          connection.setRequestProperty("Content-Type", "application/json");
          connection.getOutputStream().write(body.getBytes(UTF_8));
        });
  }

  /** For an answer that is read line by line as it comes. */
  public BufferedReader lines(String method, String path, String body) throws IOException {
    return new BufferedReader(new InputStreamReader(call(method, path, body), UTF_8));
  }

  <B extends Message.Builder> B upload(String path, Path zip, B builder) throws IOException {
    // A file that cannot be read is no reason to try again.
    try (InputStream probe = Files.newInputStream(zip)) {
      var _ = probe.read();
    }
    return withRetries(() ->
        read(
            call(
                "POST",
                path,
                connection -> {
                  connection.setRequestProperty("Content-Type", "application/zip");
                  connection.setFixedLengthStreamingMode(Files.size(zip));
                  Files.copy(zip, connection.getOutputStream());
                }),
            builder));
  }

  private interface Body {
    void send(HttpURLConnection connection) throws IOException;
  }

  private InputStream call(String method, String path, Body body) throws IOException {
    URI target = URI.create(url + path);
    HttpURLConnection connection = transport.connector().open(target);
    connection.setInstanceFollowRedirects(false);
    if (connection instanceof HttpsURLConnection secure) {
      transport
          .trust()
          .ifPresent(context -> secure.setSSLSocketFactory(context.getSocketFactory()));
    }
    connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
    connection.setReadTimeout((int) READ_TIMEOUT.toMillis());
    connection.setRequestMethod(method);
    connection.setRequestProperty("Authorization", "Bearer " + checkedToken());
    String unreachable = "cannot reach " + server + " at " + url + ": ";
    int status;
    try {
      if (method.equals("POST") || method.equals("PUT")) {
        connection.setDoOutput(true);
        body.send(connection);
      }
      status = connection.getResponseCode();
    } catch (UnknownHostException _) {
      throw new RefusedException(0, unreachable + "unknown host");
    } catch (SSLHandshakeException e) {
      throw e.getCause() instanceof CertificateException
          ? new RefusedException(0, unreachable + reasonOf(e) + "; " + transport.trustHint())
          : e;
    } catch (IOException e) {
      throw new IOException(unreachable + reasonOf(e));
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
    throw status >= 500 || status == 429
        ? new IOException(message)
        : new RefusedException(status, message);
  }

  /** The JDK would refuse a bad one in a message that quotes it. */
  private String checkedToken() throws IOException {
    String text = token.token().strip();
    if (!CharMatcher.inRange('!', '~').matchesAllOf(text)) {
      throw new RefusedException(
          0, "the token has a space, a line break or another character that no token has");
    }
    return text;
  }

  public <B extends Message.Builder> B get(String path, B builder) throws IOException {
    return read(call("GET", path, ""), builder);
  }

  public <B extends Message.Builder> B post(String path, String body, B builder)
      throws IOException {
    return read(call("POST", path, body), builder);
  }

  <B extends Message.Builder> B read(InputStream answer, B builder) throws IOException {
    try (answer) {
      return parse(new String(answer.readNBytes(MAX_ANSWER_BYTES), UTF_8), builder);
    }
  }

  public <B extends Message.Builder> B parse(String json, B builder) throws RefusedException {
    try {
      return Document.json("its answer", json).readKnownInto(builder);
    } catch (InvalidInputException e) {
      throw new RefusedException(
          200, url + " does not answer as " + server + " does: " + e.getMessage());
    }
  }

  static String reasonOf(IOException error) {
    Throwable cause = Throwables.getRootCause(error);
    return requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
  }
}
