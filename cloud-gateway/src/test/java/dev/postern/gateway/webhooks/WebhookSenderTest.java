package dev.postern.gateway.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.postern.gateway.GatewayConfig;
import dev.postern.gateway.GatewayData;
import dev.postern.proto.admin.Tenant;
import dev.postern.proto.api.Job;
import dev.postern.support.config.Section;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.ProxyChooser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookSenderTest {
  @TempDir Path directory;
  @AutoClose private final FakeServer proxy = new FakeServer();
  @AutoClose private final FakeServer service = new FakeServer();

  WebhookSenderTest() throws IOException {}

  @Test
  void aCallGoesThroughTheProxyWithItsCredentials() throws Exception {
    deliverWithNoProxyFor(List.of());

    assertThat(proxy.requests)
        .containsExactly("http://" + service.address() + "/hook Basic YWRhOnNlY3JldA==");
    assertThat(service.requests).isEmpty();
  }

  @Test
  void aCallToAHostInNoProxyIsDirectAndHasNoProxyCredentials() throws Exception {
    deliverWithNoProxyFor(List.of(service.address()));

    assertThat(service.requests).containsExactly("/hook null");
    assertThat(proxy.requests).isEmpty();
  }

  /** The chooser is not read from variables, since those always leave loopback direct. */
  private void deliverWithNoProxyFor(List<String> direct) throws IOException {
    var through = Optional.of(CorporateProxy.parse("http://ada:secret@" + proxy.address()));
    var chooser = new ProxyChooser(() -> through, () -> through, direct);
    InstantSource clock = InstantSource.system();
    var config = GatewayConfig.from(Section.parse("test", "", directory), directory);
    try (GatewayData data = GatewayData.open(config, clock);
        var thread = Executors.newSingleThreadExecutor()) {
      String url = "http://" + service.address() + "/hook";
      var _ = data.tenants().put("acme", Tenant.newBuilder().setWebhookUrl(url).build());
      var queue = new WebhookQueue(data.database(), data.tenants(), data.notifier(), clock);
      queue.add("acme", "job.finished", Job.getDefaultInstance());
      var sender =
          new WebhookSender(queue, data.tenants(), data.notifier(), chooser, List.of(), clock);
      var sending =
          thread.submit(() -> {
            sender.run();
            return null;
          });
      try {
        Awaitility.await().until(() -> queue.pending() == 0);
      } finally {
        sending.cancel(true);
      }
    }
  }

  /** Answers 204, and keeps each request's target and its Proxy-Authorization. */
  private static final class FakeServer implements AutoCloseable {
    final List<String> requests = new CopyOnWriteArrayList<>();
    private final HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    FakeServer() throws IOException {
      server.createContext(
          "/",
          exchange -> {
            requests.add(
                exchange.getRequestURI()
                    + " "
                    + exchange.getRequestHeaders().getFirst("Proxy-Authorization"));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
          });
      server.start();
    }

    String address() {
      return "127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
      server.stop(0);
    }
  }
}
