package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A review of what is deployed already, on a server of the test's own. */
class PreviewTest {
  private static final String TOKEN = "token-of-the-preview";
  @TempDir Path directory;
  private final List<String> asked = new CopyOnWriteArrayList<>();

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    asked.add(path);
    boolean signedIn =
        ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    String body =
        path.equals("/pr-12/")
            ? "<a href=cart>Cart</a> <a href=help>Help</a> <a href=/pr-13/>Another preview</a>"
            : "<p>Two teas for " + TOKEN + "</p>";
    exchange.getResponseHeaders().set("Content-Type", "text/html");
    exchange.sendResponseHeaders(!signedIn ? 401 : path.endsWith("help") ? 500 : 200, 0);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body.getBytes(UTF_8));
    }
  }

  @Test
  void stepsSignInExploringAndMaskingWorkBelowItsPathAndOneThatIsDownGetsNoVerdict()
      throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/pr-12/";
    Path settings =
        Files.writeString(
            directory.resolve("postern.yaml"),
            """
            start: exit 1
            health: { timeout: 1s }
            explore: true
            auth: { token: { value: "${TOKEN}" } }
            requirements:
              - { id: cart, steps: [goto: /cart, expect: { text: Two teas }, expect: { url: /cart }] }
              - { id: coffee, steps: [goto: /cart, expect: { selector: p, text: Coffee }] }
            """);
    Path secrets = Files.writeString(directory.resolve("env"), "TOKEN=" + TOKEN);
    Object[] options = {"--url", url, "--config", settings, "--env-file", secrets, "--json"};
    Postern postern = Postern.in(directory.resolve("home"));

    Shell.Result review;
    try {
      review = postern.run("review", options);
    } finally {
      server.stop(0);
    }

    assertThat(review.exitCode()).as(review.toString()).isEqualTo(1);
    assertThat(Postern.verdicts(review.json()))
        .containsEntry("cart", "met")
        .containsEntry("coffee", "unmet")
        .containsEntry("builtin.server-error", "unmet");
    assertThat(review.out())
        .contains("Two teas for ***", "/pr-12/help answered 500")
        .doesNotContain(TOKEN, "checkout");
    assertThat(asked).allMatch(path -> path.startsWith("/pr-12/") || path.equals("/favicon.ico"));
    assertThat(Postern.failure(postern.run("review", options).json()))
        .isEqualTo("review preview-unreachable");
  }
}
