package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;

/** Git's own HTTP backend, behind a password. */
public final class GitServer implements AutoCloseable {
  private final HttpServer server;
  private final Path root;
  private final Access access;

  /** Whether a password may push to a path, and empty if it may not even read. */
  public interface Access {
    Optional<Boolean> mayPush(String password, String path);
  }

  public GitServer(String address, Path root, String token) throws IOException {
    this(
        address,
        root,
        (password, _) ->
            Optional.of(password.equals(toWrite(token)))
                .filter(writer -> writer || password.equals(token)));
  }

  public GitServer(String address, Path root, Access access) throws IOException {
    this.root = root;
    this.access = access;
    server = HttpServer.create(new InetSocketAddress(address, 0), 0);
    server.createContext("/", this::serve);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
  }

  /** The token that may push too. */
  public static String toWrite(String token) {
    return new StringBuilder(token).reverse().toString();
  }

  public String url() {
    return "http://" + server.getAddress().getHostString() + ":" + server.getAddress().getPort();
  }

  void alsoServe(String path, HttpHandler handler) {
    server.createContext(path, handler);
  }

  private void serve(HttpExchange exchange) throws IOException {
    Optional<Boolean> mayPush =
        Optional.ofNullable(exchange.getRequestHeaders().getFirst("Authorization"))
            .map(basic ->
                new String(
                    Base64.getDecoder().decode(basic.substring("Basic ".length())), ISO_8859_1))
            .flatMap(pair ->
                access.mayPush(
                    pair.substring(pair.indexOf(':') + 1), exchange.getRequestURI().getPath()));
    if (mayPush.isEmpty()) {
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"git\"");
      exchange.sendResponseHeaders(401, -1);
      exchange.close();
      return;
    }
    var builder =
        new ProcessBuilder("git", "http-backend").redirectError(ProcessBuilder.Redirect.DISCARD);
    Map<String, String> variables = builder.environment();
    variables.put("GIT_PROJECT_ROOT", root.toString());
    variables.put("GIT_HTTP_EXPORT_ALL", "1");
    // The backend takes a push only from a named user.
    if (mayPush.get()) {
      variables.put("REMOTE_USER", "writer");
    }
    variables.put("PATH_INFO", exchange.getRequestURI().getPath());
    variables.put("QUERY_STRING", requireNonNullElse(exchange.getRequestURI().getQuery(), ""));
    variables.put("REQUEST_METHOD", exchange.getRequestMethod());
    Map.of(
            "Content-Type",
            "CONTENT_TYPE",
            "Content-Encoding",
            "HTTP_CONTENT_ENCODING",
            "Git-Protocol",
            "GIT_PROTOCOL")
        .forEach((header, name) ->
            variables.put(
                name, requireNonNullElse(exchange.getRequestHeaders().getFirst(header), "")));
    Process backend = builder.start();
    try (OutputStream in = backend.getOutputStream()) {
      exchange.getRequestBody().transferTo(in);
    }
    String[] answer =
        new String(backend.getInputStream().readAllBytes(), ISO_8859_1).split("\r\n\r\n", 2);
    answer[0]
        .lines()
        .map(line -> line.split(": ", 2))
        .forEach(header -> exchange.getResponseHeaders().add(header[0], header[1]));
    exchange.sendResponseHeaders(
        Integer.parseInt(
            requireNonNullElse(exchange.getResponseHeaders().getFirst("Status"), "200")
                .substring(0, 3)),
        0);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(answer[1].getBytes(ISO_8859_1));
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
