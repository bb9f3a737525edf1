package dev.postern.agent.app;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.PercentEscaper;
import dev.postern.proto.Health;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.pki.Tls;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;

/** Asks a port whether the application is up. */
final class HealthProbe implements AutoCloseable {
  /** Servers that bind "localhost" take either, depending on the hosts file. */
  private static final List<String> LOOPBACK = List.of("127.0.0.1", "[::1]");

  private static final Set<Integer> NOT_YET = Set.of(502, 503, 504);

  private static final Pattern TO_HTTPS =
      Pattern.compile(
          "(?is)https://(?:localhost|127\\.0\\.0\\.1|\\[::1])(?::(\\d{1,5}))?([/?#].*)?");

  /** A server that does not speak TLS may wait for more, and never refuse. */
  private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(10);

  /**
   * How one try went. {@code securePort} is where it redirected to, if that is HTTPS on loopback.
   */
  record Answer(
      boolean healthy,
      String description,
      int status,
      boolean https,
      Optional<Integer> securePort) {
    Answer(boolean healthy, String description) {
      this(healthy, description, 0, false, Optional.empty());
    }
  }

  private final Health health;
  private final String path;
  private final HttpClient client = HttpClientFactory.DIRECT.builder().build();

  private final Set<Integer> securePorts = new HashSet<>();
  private Optional<HttpClient> secureClient = Optional.empty();

  HealthProbe(Health health) {
    this.health = health;
    this.path =
        health.hasPath()
            ? new PercentEscaper("-._~/?=&:@+,;!$'()*%", false)
                .escape(health.getPath())
                .replaceAll("%(?!\\p{XDigit}{2})", "%25")
            : "/";
  }

  /**
   * A dev server may take long over its first page, so this waits until {@code giveUp} completes.
   */
  Answer ask(int port, CompletableFuture<?> giveUp) throws InterruptedException {
    for (String host : LOOPBACK) {
      Optional<Answer> plain = Optional.empty();
      try {
        if (!securePorts.contains(port)) {
          plain = Optional.of(ask(client, "http://" + host, port, giveUp));
          // Go, nginx and Tomcat answer 400 to plain HTTP on a TLS port, and some redirect.
          if (plain.get().status() != 400 && !plain.get().securePort().equals(Optional.of(port))) {
            return plain.get();
          }
        }
      } catch (ConnectException _) {
        continue;
      } catch (IOException _) {
        // Other servers close a TLS port's connection on plain HTTP.
      }
      try {
        return askSecurely(host, port, giveUp);
      } catch (IOException e) {
        if (plain.isPresent() || !(e instanceof ConnectException)) {
          return plain.orElse(
              new Answer(false, "port " + port + " did not answer in HTTP or HTTPS"));
        }
      }
    }
    return new Answer(false, "port " + port + " is not open on localhost");
  }

  private Answer askSecurely(String host, int port, CompletableFuture<?> giveUp)
      throws IOException, InterruptedException {
    if (secureClient.isEmpty()) {
      // It verifies nothing, not even the host's name. The probe asks only the sandbox's own ports,
      // and sends nothing secret.
      var anyCertificate = InsecureTrustManagerFactory.INSTANCE.getTrustManagers()[0];
      SSLParameters parameters = new SSLParameters();
      parameters.setServerNames(List.of(new SNIHostName("localhost")));
      secureClient =
          Optional.of(
              HttpClientFactory.DIRECT
                  .builder()
                  .version(HttpClient.Version.HTTP_2)
                  .sslContext(Tls.context(Optional.empty(), anyCertificate))
                  .sslParameters(parameters)
                  .connectTimeout(HANDSHAKE_LIMIT)
                  .build());
    }
    Answer answer = ask(secureClient.get(), "https://" + host, port, giveUp);
    securePorts.add(port);
    return answer;
  }

  private Answer ask(HttpClient http, String server, int port, CompletableFuture<?> giveUp)
      throws IOException, InterruptedException {
    boolean https = server.startsWith("https:");
    String call = "GET " + path + " on port " + port + (https ? " (HTTPS)" : "");
    var request =
        HttpRequest.newBuilder(URI.create(server + ":" + port + path))
            .header("Accept", "text/html,*/*")
            .build();
    var response = http.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream());
    try {
      CompletableFuture.anyOf(response, giveUp).get();
      if (!response.isDone()) {
        return new Answer(false, call + " got no answer");
      }
      var answer = response.get();
      answer.body().close();
      int status = answer.statusCode();
      return new Answer(
          health.hasPath() ? status < 400 : !NOT_YET.contains(status),
          call + " answered " + status,
          status,
          https,
          answer
              .headers()
              .firstValue("Location")
              .filter(_ -> !https && status / 100 == 3)
              .map(TO_HTTPS::matcher)
              .filter(Matcher::matches)
              .map(location -> Integer.valueOf(requireNonNullElse(location.group(1), "443"))));
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  @Override
  public void close() {
    client.shutdownNow();
    secureClient.ifPresent(HttpClient::shutdownNow);
  }
}
