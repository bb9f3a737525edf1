package dev.postern.agent.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.postern.proto.agent.Registry;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;

/**
 * A package registry on loopback that serves the files which it is given. Only the package gateway
 * can reach it by its name.
 */
final class Mirror implements AutoCloseable {
  static final String HOST = "mirror.test";
  static final String PASSWORD = "p<ss w\\ord&1";
  static final String LOGIN =
      Base64.getEncoder().encodeToString(("shop:" + PASSWORD).getBytes(UTF_8));
  static final CertificateAuthority AUTHORITY =
      CertificateAuthority.create("Mirror", InstantSource.system());

  private static final SSLContext TLS =
      Tls.httpsServer(AUTHORITY.server(List.of(HOST, "localhost")));

  private final HttpServer server;
  private final HttpsServer secure;
  private final boolean needsLogin;
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private final List<String> asked = new CopyOnWriteArrayList<>();

  Mirror(boolean needsLogin) throws IOException {
    this.needsLogin = needsLogin;
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = HttpServer.create(anyPort, 0);
    secure = HttpsServer.create(anyPort, 0);
    secure.setHttpsConfigurator(new HttpsConfigurator(TLS));
    for (HttpServer each : List.of(server, secure)) {
      each.createContext("/all/", this::answer);
      each.start();
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath().substring("/all/".length());
      asked.add(path);
      byte[] file = files.get(path);
      if (needsLogin
          && !("Basic " + LOGIN).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"mirror\"");
        exchange.sendResponseHeaders(401, -1);
      } else if (file == null || exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(file == null ? 404 : 200, -1);
      } else {
        exchange
            .getResponseHeaders()
            .add("Content-Type", path.endsWith("/") ? "text/html" : "application/octet-stream");
        exchange.sendResponseHeaders(200, file.length);
        exchange.getResponseBody().write(file);
      }
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/all/";
  }

  String secureUrl() {
    return "https://" + HOST + ":" + secure.getAddress().getPort() + "/all/";
  }

  Registry registry() {
    Registry.Builder registry = Registry.newBuilder().setUrl(secureUrl());
    return (needsLogin ? registry.setUsername("shop").setSecret(PASSWORD) : registry).build();
  }

  void put(String path, byte[] content) {
    files.put(path, content);
  }

  void put(String path, String text) {
    put(path, text.getBytes(UTF_8));
  }

  List<String> asked() {
    return List.copyOf(asked);
  }

  @Override
  public void close() {
    server.stop(0);
    secure.stop(0);
  }
}
