package dev.postern.controller.release;

import dev.postern.controller.context.ProcessContext;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.Notice;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Tells the team that items wait. The message holds counts and ids, and none of the items' content.
 */
public record Webhook(
    ApprovalsConfig config, ArtifactStore items, BooleanSupplier frozen, ProcessContext context) {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** An item stays unannounced until a call succeeds, so the next round is the retry. */
  public void announce() throws IOException, InterruptedException {
    if (config.webhook().isEmpty() || frozen.getAsBoolean()) {
      return;
    }
    List<Item> waiting = items.unannounced();
    if (waiting.isEmpty()) {
      return;
    }
    URI url;
    try {
      url = URI.create(config.webhook().get().read(context.environment()).strip());
      var _ = HttpRequest.newBuilder(url);
    } catch (IllegalArgumentException _) {
      throw new IOException("its URL is not valid");
    }
    HttpClientFactory http = ProxyChooser.from(context.environment()).clientsFor(url);
    // Errors name only the status or the kind of fault, since the URL is a secret.
    try (HttpClient client = http.builder().connectTimeout(TIMEOUT).build()) {
      var request =
          http.request(url)
              .timeout(TIMEOUT)
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(Json.compact(notice(waiting))));
      var answer = client.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
      answer.body().close();
      if (answer.statusCode() / 100 != 2) {
        throw new IllegalStateException("it answered " + answer.statusCode());
      }
    } catch (IOException e) {
      throw new IOException("the call failed with " + e.getClass().getSimpleName());
    }
    items.announced(waiting);
  }

  private Notice notice(List<Item> waiting) {
    List<String> jobs = waiting.stream().map(item -> item.getOf().getJob()).distinct().toList();
    return Notice.newBuilder()
        .setText(
            ("Postern: "
                    + waiting.size()
                    + (waiting.size() == 1 ? " item waits" : " items wait")
                    + " for approval, from job "
                    + String.join(", ", jobs)
                    + ". "
                    + config.consoleUrl())
                .strip())
        .setWaiting(waiting.size())
        .addAllJobs(jobs)
        .addAllApprovers(
            waiting.stream().flatMap(item -> item.getApproversList().stream()).distinct().toList())
        .setExpiresAt(
            Times.toProto(
                waiting.stream()
                    .map(item -> Times.toInstant(item.getExpiresAt()))
                    .min(Comparator.naturalOrder())
                    .orElseThrow()))
        .build();
  }
}
