package dev.postern.agent.app;

import com.google.common.net.PercentEscaper;
import dev.postern.proto.Health;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Asks a port whether the application is up. */
final class HealthProbe implements AutoCloseable {
  /** Servers that bind "localhost" take either, depending on the hosts file. */
  private static final List<String> LOOPBACK = List.of("127.0.0.1", "[::1]");

  private static final Set<Integer> NOT_YET = Set.of(502, 503, 504);

  /** How one try went. */
  record Answer(boolean healthy, String description) {}

  private final Health health;
  private final String path;
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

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
      var request =
          HttpRequest.newBuilder(URI.create("http://" + host + ":" + port + path))
              .header("Accept", "text/html,*/*")
              .build();
      var response = client.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream());
      try {
        CompletableFuture.anyOf(response, giveUp).get();
        if (!response.isDone()) {
          return new Answer(false, "GET " + path + " on port " + port + " got no answer");
        }
        response.get().body().close();
        int status = response.get().statusCode();
        return new Answer(
            health.hasPath() ? status < 400 : !NOT_YET.contains(status),
            "GET " + path + " on port " + port + " answered " + status);
      } catch (ExecutionException | IOException e) {
        if (!(e.getCause() instanceof ConnectException)) {
          return new Answer(false, "port " + port + " did not answer in HTTP");
        }
      }
    }
    return new Answer(false, "port " + port + " is not open on localhost");
  }

  @Override
  public void close() {
    client.shutdownNow();
  }
}
