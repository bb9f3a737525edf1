package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Pki;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Servers;
import dev.postern.e2e.support.Shell;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A runner behind a real forward proxy, and a gateway behind a real nginx. */
class CorporateNetworkTest {
  @TempDir Path directory;

  private static void awaitLog(Shell.Running runner, String... words) {
    Shell.eventually().untilAsserted(() -> assertThat(runner.err()).contains(words));
  }

  @Test
  void aLocalReviewsBrowserUsesTheMachinesProxyForAllButTheApplication() throws Exception {
    HttpServer fakeProxy =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    List<String> asked = new CopyOnWriteArrayList<>();
    fakeProxy.createContext(
        "/",
        exchange -> {
          asked.add(exchange.getRequestURI().toString());
          byte[] script = "document.write('From the intranet')".getBytes(StandardCharsets.UTF_8);
          exchange.getResponseHeaders().set("Content-Type", "text/javascript");
          exchange.sendResponseHeaders(200, script.length);
          exchange.getResponseBody().write(script);
          exchange.close();
        });
    fakeProxy.start();
    try {
      Repo app =
          Repo.app(
                  directory.resolve("app"),
                  "{ start: node server.js, requirements: [{ steps: [goto: /, expect: { text: From the intranet }] }] }")
              .write(
                  "index.html", "<h1>Hello</h1><script src=http://assets.corp.test/a.js></script>");

      Shell.Result review =
          Postern.in(directory.resolve("home"))
              .with("http_proxy", "http://127.0.0.1:" + fakeProxy.getAddress().getPort())
              .run("review", app.path(), "--out", directory.resolve("out"));

      assertThat(review.exitCode()).as(review.toString()).isZero();
      assertThat(asked).containsOnly("http://assets.corp.test/a.js");
    } finally {
      fakeProxy.stop(0);
    }
  }

  @Test
  void aRunnerGoesThroughAProxyWithAPasswordToANameThatOnlyTheProxyKnows() throws Exception {
    int port = Shell.freePort();
    try (Shell.Running _ = Servers.squid(directory, port, "gateway.corp.test");
        Deployment deployment = new Deployment(directory.resolve("deployment"))) {
      String token = deployment.token("enrol");
      String gateway = "gateway = \"gateway.corp.test:" + deployment.tunnelPort() + "\"\n";
      deployment.configureRunner(
          gateway
              + "tunnel { transport = auto, url = \"http://gateway.corp.test:"
              + deployment.restPort()
              + "\" }");
      Function<String, Map<String, String>> proxy =
          password ->
              Map.of(
                  "HTTPS_PROXY",
                  "http://ada:" + password + "@127.0.0.1:" + port,
                  "https_proxy",
                  "",
                  "NO_PROXY",
                  "",
                  "no_proxy",
                  "");

      try (Shell.Running runner = deployment.launchRunner(token, proxy.apply("hunter2"))) {
        awaitLog(runner, "trying again");
        assertThat(runner.err())
            .containsPattern("proxy refused \\(407\\).*by WebSocket.*proxy refused \\(407\\)")
            .doesNotContain("hunter2");
      }
      try (Shell.Running runner = deployment.launchRunner(token, proxy.apply("p%40ss"))) {
        awaitLog(
            runner,
            "Connected to the gateway at gateway.corp.test:"
                + deployment.tunnelPort()
                + " through the proxy");
      }
      deployment.configureRunner(
          gateway
              + "tunnel { transport = websocket, url = \"http://gateway.corp.test:"
              + deployment.restPort()
              + "\" }");
      awaitLog(
          deployment.launchRunner("", proxy.apply("p%40ss")),
          "Connected to the gateway at http://gateway.corp.test:"
              + deployment.restPort()
              + " by WebSocket through the proxy");
    }
  }

  @Test
  void whereTlsIsEndedAndOnlyHttp11IsSpokenTheTunnelFallsBackToAWebSocket() throws Exception {
    Pki pki = new Pki(directory.resolve("pki"));
    pki.authority("inspector");
    pki.leaf("front", "inspector", "DNS:localhost");
    int port = Shell.freePort();
    try (Deployment deployment = new Deployment(directory.resolve("deployment"));
        Shell.Running _ =
            Servers.nginx(
                directory.resolve("nginx"),
                "127.0.0.1",
                port,
                """
                server { listen 127.0.0.1:%d ssl; %s
                  location / { proxy_pass http://127.0.0.1:%d; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; proxy_read_timeout 7s; } }
                """
                    .formatted(port, pki.nginx("front"), deployment.restPort()))) {
      String token = deployment.token("enrol");
      String settings =
          "gateway = \"localhost:"
              + port
              + "\"\npolicy = open\nprofiles.all.repositories = [\"*\"]\n";
      String trusting = "tunnel.authorities = [{ file = \"" + pki.pem("inspector") + "\" }]\n";
      String auto = "tunnel.transport = auto\n";
      // With no URL, a runner that cannot connect would go on to port 443, which is not ours.
      deployment.configureRunner(
          settings + auto + "tunnel.url = \"https://localhost:" + port + "\"");
      try (Shell.Running runner = deployment.launchRunner(token)) {
        awaitLog(runner, "issued by CN=inspector, is not trusted", "tunnel.authorities");
      }
      deployment.configureRunner(settings + trusting + "tunnel.transport = grpc");
      try (Shell.Running runner = deployment.launchRunner(token)) {
        awaitLog(runner, "trying again");
        assertThat(runner.err()).doesNotContain("WebSocket", "Connected");
      }
      deployment.configureRunner(settings + trusting + auto);
      deployment.startRunner(token);

      Shell.Result review =
          deployment.call(
              "review",
              Repo.app(directory.resolve("app"), "setup: seq 1000000").url(),
              "--out",
              directory.resolve("out"));

      assertThat(review.exitCode()).as(review.toString()).isZero();
      assertThat(directory.resolve("out/artifacts/setup.log")).content().endsWith("\n1000000\n");
      assertThat(deployment.runner().err())
          .containsOnlyOnce(
              "Connected to the gateway at https://localhost:" + port + " by WebSocket");
    }
  }
}
