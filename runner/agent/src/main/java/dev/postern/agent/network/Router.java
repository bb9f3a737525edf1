package dev.postern.agent.network;

import dev.postern.support.job.Services;
import dev.postern.support.pki.Tls;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Optional;

/**
 * Stands before the application as an ingress does, and sends each request to the service that its
 * path is routed to. A connection carries one request, or one WebSocket.
 */
public final class Router {
  /** Where the servers listen. {@code https} is the application's. */
  public record Upstreams(int application, boolean https, Map<String, Integer> services) {}

  private final Routes routes;
  private final ServerSocket listener;
  private volatile Upstreams upstreams;

  private Router(Routes routes, Upstreams upstreams) throws IOException {
    this.routes = routes;
    this.upstreams = upstreams;
    listener = PortForward.listen(0);
  }

  /** It serves on a free port of loopback, for as long as the agent lives. */
  public static Router start(Routes routes, Upstreams upstreams) throws IOException {
    Router router = new Router(routes, upstreams);
    ServerLoop.start(
        PortForward.MAX_CONNECTIONS,
        () -> {
          Socket client = router.listener.accept();
          return () -> router.serve(client);
        });
    return router;
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** For servers that have been started again. */
  public void leadTo(Upstreams next) {
    upstreams = next;
  }

  private void serve(Socket client) throws IOException {
    try (client) {
      client.setTcpNoDelay(true);
      HttpHead request = HttpHead.read(client.getInputStream());
      Optional<Routes.Match> match = routes.match(request.word(1));
      boolean answered = false;
      try (Socket server = connect(match)) {
        forwarded(request, match).writeTo(server.getOutputStream());
        Forwarder.relay(client.getInputStream(), server);
        HttpHead answer = HttpHead.read(server.getInputStream());
        answered = true;
        while (answer.word(1).matches("10[023]")) {
          answer.writeTo(client.getOutputStream());
          answer = HttpHead.read(server.getInputStream());
        }
        // Otherwise the browser would send the next request here too, whatever its path.
        (answer.word(1).equals("101") ? answer : answer.with("Connection", "close"))
            .writeTo(client.getOutputStream());
        server.getInputStream().transferTo(client.getOutputStream());
      } catch (IOException e) {
        if (answered) {
          throw e;
        }
        badGateway(client, match);
      }
    }
  }

  private Socket connect(Optional<Routes.Match> match) throws IOException {
    Upstreams now = upstreams;
    if (match.isPresent() && !match.get().service().equals(Services.APPLICATION)) {
      return PortForward.connect(now.services().getOrDefault(match.get().service(), 0));
    }
    Socket plain = PortForward.connect(now.application());
    // The certificate's holder is the branch's code, so verifying it would prove nothing.
    return now.https()
        ? Tls.context(Optional.empty(), InsecureTrustManagerFactory.INSTANCE.getTrustManagers()[0])
            .getSocketFactory()
            .createSocket(plain, "localhost", now.application(), true)
        : plain;
  }

  private HttpHead forwarded(HttpHead request, Optional<Routes.Match> match) {
    HttpHead head =
        request
            .withTarget(match.map(Routes.Match::target).orElse(request.word(1)))
            .with("X-Forwarded-For", "127.0.0.1")
            .with("X-Forwarded-Host", request.header("Host").orElse(""))
            .with("X-Forwarded-Port", Integer.toString(port()))
            .with("X-Forwarded-Proto", "http");
    return head.lastOnItsConnection();
  }

  private static void badGateway(Socket client, Optional<Routes.Match> match) throws IOException {
    String server =
        match
            .filter(each -> !each.service().equals(Services.APPLICATION))
            .map(each -> "the service " + each.service())
            .orElse("the application");
    HttpHead.refuse(client.getOutputStream(), "502 Bad Gateway", server + " did not answer.");
  }
}
