package dev.postern.gateway.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.proto.admin.Tenant;
import dev.postern.support.ErrorText;
import dev.postern.support.network.HttpClientFactory;
import dev.postern.support.network.ProxyChooser;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the calls that are due. One tenant's slow service holds up no other's. */
public final class WebhookSender {
  private static final Logger LOG = LoggerFactory.getLogger(WebhookSender.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final int AT_ONCE_PER_TENANT = 8;

  private final WebhookQueue queue;
  private final Tenants tenants;
  private final ChangeNotifier changes;
  private final ProxyChooser proxies;
  private final List<X509Certificate> authorities;
  private final InstantSource clock;
  private final Multiset<String> calling = ConcurrentHashMultiset.create();

  /** One for each proxy, made on first use, since most gateways never call a webhook. */
  private final Map<HttpClientFactory, HttpClient> clients = new ConcurrentHashMap<>();

  public WebhookSender(
      WebhookQueue queue,
      Tenants tenants,
      ChangeNotifier changes,
      ProxyChooser proxies,
      List<X509Certificate> authorities,
      InstantSource clock) {
    this.authorities = authorities;
    this.queue = queue;
    this.tenants = tenants;
    this.changes = changes;
    this.proxies = proxies;
    this.clock = clock;
  }

  /** Returns only by throwing. */
  public void run() throws InterruptedException {
    while (true) {
      long seen = changes.deliverable().count();
      Optional<WebhookQueue.Delivery> next =
          queue.claim(
              calling.elementSet().stream()
                  .filter(tenant -> calling.count(tenant) >= AT_ONCE_PER_TENANT)
                  .toList());
      if (next.isPresent()) {
        calling.add(next.get().tenant());
        Thread.startVirtualThread(() -> deliver(next.get()));
      } else {
        changes.deliverable().await(seen, Duration.ofSeconds(1));
      }
    }
  }

  private void deliver(WebhookQueue.Delivery delivery) {
    try {
      Optional<String> problem = call(delivery);
      if (problem.isPresent()) {
        LOG.warn(
            "The webhook of {} {}, on try {} of {} for {}",
            delivery.tenant(),
            problem.get(),
            delivery.tries(),
            WebhookQueue.MAX_TRIES,
            delivery.id());
        queue.failed(delivery);
      } else {
        queue.remove(delivery);
      }
    } catch (InterruptedException | RuntimeException e) {
      LOG.warn("The webhook call {} will be made again: {}", delivery.id(), ErrorText.of(e));
    } finally {
      calling.remove(delivery.tenant());
      changes.deliverable().raise();
    }
  }

  /** A problem never names the URL, which may hold a secret. */
  private Optional<String> call(WebhookQueue.Delivery delivery) throws InterruptedException {
    String url = tenants.find(delivery.tenant()).map(Tenant::getWebhookUrl).orElse("");
    if (url.isEmpty()) {
      return Optional.empty();
    }
    String time = Long.toString(clock.instant().getEpochSecond());
    byte[] signature =
        Hashing.hmacSha256(tenants.webhookKey(delivery.tenant()).orElseThrow())
            .hashString(delivery.id() + "." + time + "." + delivery.body(), UTF_8)
            .asBytes();
    try {
      URI target = URI.create(url);
      HttpClientFactory http = proxies.clientsFor(target);
      HttpRequest request =
          http.request(target)
              .timeout(TIMEOUT)
              .header("Content-Type", "application/json")
              .header("webhook-id", delivery.id())
              .header("webhook-timestamp", time)
              .header("webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature))
              .POST(HttpRequest.BodyPublishers.ofString(delivery.body()))
              .build();
      HttpClient client = clients.computeIfAbsent(http, _ -> http.client(TIMEOUT, authorities));
      var answer = client.send(request, HttpResponse.BodyHandlers.ofInputStream());
      answer.body().close();
      return answer.statusCode() / 100 == 2
          ? Optional.empty()
          : Optional.of("answered " + answer.statusCode());
    } catch (InvalidInputException e) {
      return Optional.of("was not called, because " + e.getMessage());
    } catch (IOException | IllegalArgumentException e) {
      return Optional.of("failed with " + e.getClass().getSimpleName());
    }
  }
}
