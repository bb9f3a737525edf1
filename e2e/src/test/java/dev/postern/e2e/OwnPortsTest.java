package dev.postern.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A review on this machine judges its own application, whoever else uses the same ports. */
class OwnPortsTest {
  /**
   * Says NAME on PORT and on BACK. /proxy fetches BACK, /machine MACHINE, and /close stops PORT.
   */
  private static final String SERVER =
      """
      const http = require('http'), { NAME, ADDRESS, PORT, BACK, MACHINE } = process.env;
      const get = (port, host = ADDRESS) => new Promise(done => http.get({ host, port, agent: false },
        answer => answer.on('data', done)).on('error', error => done(error.code)));
      const say = (response, text) => response.writeHead(200,
        { 'Content-Type': 'text/html', 'Access-Control-Allow-Origin': '*', Connection: 'close' }).end(text);
      if (BACK) http.createServer((_, response) => say(response, NAME)).listen(BACK, ADDRESS).on('error', console.log);
      const server = http.createServer(async (request, response) => {
        if (request.url == '/close') server.close();
        if (request.url == '/close' || request.url == '/machine') return say(response, await get(MACHINE, '127.0.0.1'));
        if (request.url != '/all') return say(response, `page ${NAME}`);
        say(response, `<h1>page ${NAME} on ${server.address().port}</h1><p>proxy ${await get(BACK)}
          <p>service ${await get(process.env.SERVICE)}<p>${request.headers.cookie}<p id=direct></p>
          <script>fetch('http://localhost:${BACK}/').then(answer => answer.text()).then(text => direct.append('direct ' + text))</script>`);
      }).listen(PORT, ADDRESS);
      setInterval(() => {}, 1000);
      """;

  @TempDir Path directory;
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
  }

  @Test
  void reviewsAtOnceWithTheSamePortsEachSeeTheirOwnAndStillReachTheMachine() throws Exception {
    assumeIsolation();
    List<Integer> ports = Shell.freePorts(4);
    List<String> addresses = List.of("127.0.0.1", "::1");
    // Each waits here, with all its servers listening, until the others have come as far.
    CountDownLatch arrived = new CountDownLatch(addresses.size());
    serve(
        "127.0.0.1",
        ports.get(3),
        () -> {
          arrived.countDown();
          return arrived.await(100, TimeUnit.SECONDS) ? "database" : "alone";
        });
    List<Shell.Running> reviews = new ArrayList<>();
    for (String address : addresses) {
      reviews.add(
          review(
              "app" + reviews.size(),
              """
              port: %3$d
              health: { path: /machine }
              env: { NAME: %1$s, ADDRESS: "%2$s", BACK: "%4$d", SERVICE: "%5$d", MACHINE: "%6$d" }
              services: [{ start: BACK= node server.js, port: %5$d }]
              auth:
                command: >-
                  node -e 'fetch("http://%7$s:%4$d").then(answer => answer.text())
                  .then(value => console.log(JSON.stringify({ cookies: [{ name: "as-" + value, value: "signed-in" }] })))'
              requirements:
                - id: own
                  steps:
                    - goto: /machine
                    - expect: { text: database }
                    - goto: /all
                    - expect: { text: page %1$s on %3$d }
                    - expect: { text: proxy %1$s }
                    - expect: { text: as-%1$s }
                    - expect: { text: direct %1$s }
                    - expect: { text: service page %1$s }
                    - request: { path: /, contains: page %1$s }
              """
                  .formatted(
                      "app" + reviews.size(),
                      address,
                      ports.get(0),
                      ports.get(1),
                      ports.get(2),
                      ports.get(3),
                      address.replace("::1", "[::1]"))));
    }

    for (Shell.Running review : reviews) {
      Shell.Result result = review.await();
      assertThat(result.exitCode()).as(result.toString()).isZero();
    }
  }

  @Test
  void programsOfTheMachineOnItsPortsAreNeverAskedEvenWhenTheApplicationHasClosedOne()
      throws Exception {
    assumeIsolation();
    List<Integer> ports = Shell.freePorts(3);
    List<String> asked = new CopyOnWriteArrayList<>();
    for (int port : ports.subList(0, 2)) {
      serve("127.0.0.1", port, () -> asked.add("port " + port) ? "page other" : "");
    }
    serve("127.0.0.1", ports.get(2), () -> "database");

    Shell.Result result =
        review(
                "app",
                """
                port: %1$d
                env: { NAME: own, ADDRESS: "::", BACK: "%2$d", SERVICE: "%2$d", MACHINE: "%3$d" }
                requirements:
                  - id: alive
                    steps: [goto: /all, expect: { text: proxy own }, expect: { text: direct own }, request: /close]
                  - { id: page, steps: [goto: /, expect: { text: page }] }
                  - { id: request, steps: [request: /] }
                """
                    .formatted(ports.toArray()))
            .await();

    assertThat(Postern.verdicts(result.json()))
        .as(result.toString())
        .containsEntry("alive", "met")
        .containsEntry("page", "unmet")
        .containsEntry("request", "unmet");
    assertThat(asked).isEmpty();
  }

  @Test
  void withoutIsolationAProgramThatTakesThePortEndsTheReviewWithNoVerdict() throws Exception {
    List<Integer> ports = Shell.freePorts(2);
    List<String> tries = new CopyOnWriteArrayList<>();
    serve(
        "127.0.0.1",
        ports.get(1),
        () -> {
          // First beside the application, and then, when that has closed its port, in its place.
          try {
            serve(tries.isEmpty() ? "::1" : "127.0.0.1", ports.get(0), () -> "page other");
            tries.add("taken");
          } catch (BindException _) {
            tries.add("refused");
          }
          return "done";
        });

    Shell.Result result =
        review(
                "app",
                """
                port: %d
                env: { NAME: own, ADDRESS: 127.0.0.1, MACHINE: "%d" }
                requirements:
                  - { id: own, steps: [request: /machine, goto: /, expect: { text: page own }] }
                  - { id: other, steps: [request: /close, goto: /, expect: { text: page other }] }
                """
                    .formatted(ports.toArray()),
                "--no-isolation")
            .await();

    assertThat(tries).as(result.toString()).containsExactly("refused", "taken");
    assertThat(Postern.failure(result.json())).isEqualTo("review port-in-use");
    assertThat(Postern.verdicts(result.json()))
        .containsEntry("own", "met")
        .doesNotContainEntry("other", "met");
  }

  @Test
  void withoutIsolationAnotherProgramIsNotTakenForABackEnd() throws Exception {
    int port = Shell.freePort();
    serve("127.0.0.1", port, () -> "other");

    Shell.Result result =
        review(
                "app",
                """
                env: { NAME: own, ADDRESS: 127.0.0.1, BACK: "%1$d", SERVICE: "%1$d" }
                requirements: [steps: [goto: /all, expect: { text: proxy other }]]
                """
                    .formatted(port),
                "--no-isolation")
            .await();

    assertThat(Postern.failure(result.json())).as(result.toString()).endsWith("port-in-use");
  }

  private static void assumeIsolation() {
    assumeFalse("1".equals(System.getenv("POSTERN_NO_ISOLATION")), "bubblewrap does not work here");
  }

  private Shell.Running review(String name, String settings, String... options) throws Exception {
    Repo app =
        Repo.app(directory.resolve(name), "start: node server.js\n" + settings)
            .write("server.js", SERVER);
    return Postern.in(directory.resolve("home")).start("review", app.path(), "--json", options);
  }

  /** A program of the machine's. */
  private void serve(String address, int port, Callable<String> answer) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(address, port), 0);
    servers.add(server);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body = answer.call().getBytes(UTF_8);
            exchange.getResponseHeaders().add("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          } catch (Exception e) {
            throw new IOException(e);
          }
        });
    server.start();
  }
}
