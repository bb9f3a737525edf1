package dev.postern.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.postern.proto.Artifact;
import dev.postern.proto.api.SubmitJobRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a fake gateway. */
class GatewayClientTest {
  private HttpServer fake;
  private String url;

  @BeforeEach
  void start() throws IOException {
    fake = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    fake.start();
    url = "http://127.0.0.1:" + fake.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    fake.stop(0);
  }

  @Test
  void everyTryOfASubmissionOrARerunHasTheSameKey() throws IOException {
    List<String> keys = new CopyOnWriteArrayList<>();
    fake.createContext(
        "/",
        exchange -> {
          String all =
              exchange.getRequestURI()
                  + new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          keys.add(all.replaceFirst(".*idempotencyKey\\W+([\\w-]{36}).*", "$1"));
          // Each first try is stored, and loses its answer.
          if (keys.size() % 2 == 0) {
            exchange.sendResponseHeaders(201, 0);
            exchange
                .getResponseBody()
                .write("{\"id\": \"abc\", \"fromALaterRelease\": 1}".getBytes(UTF_8));
          }
          exchange.close();
        });
    var client = new GatewayClient(url, "token");

    assertThat(client.submit(SubmitJobRequest.getDefaultInstance()).getId()).isEqualTo("abc");
    assertThat(client.rerun("abc").getId()).isEqualTo("abc");

    assertThat(keys)
        .allMatch(key -> key.length() == 36)
        .containsExactly(keys.get(0), keys.get(0), keys.get(2), keys.get(2));
    assertThat(keys.get(0)).isNotEqualTo(keys.get(2));
  }

  @Test
  void aFaultOnThisSideIsNamedAtOnceAndQuotesNoToken(@TempDir Path directory) throws IOException {
    List<String> headers = new CopyOnWriteArrayList<>();
    fake.createContext(
        "/",
        exchange -> {
          headers.add(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("{}".getBytes(UTF_8));
          exchange.close();
        });
    var client = new GatewayClient(url, "psa_secret\r\n");
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();

    assertThatThrownBy(() -> new GatewayClient(url, "psa_secret\nmore").cancel("abc"))
        .hasMessageContaining("line break")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> client.upload(directory.resolve("none.zip"), Duration.ofHours(1)))
        .isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> client.download("abc", Artifact.getDefaultInstance(), closed))
        .hasMessage("Stream closed");
    assertThat(headers).containsExactly("Bearer psa_secret");
  }
}
