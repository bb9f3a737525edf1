package dev.postern.cli.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Real git upload-pack behind a token, and a fake of the LFS batch API, which sends downloads to
 * another host as GitHub's does. The host name in a request says which of them is meant.
 */
final class FakeGitHost implements AutoCloseable {
  static final String TOKEN = "the-git-token";

  private static final String AUTHORIZATION =
      "Basic " + Base64.getEncoder().encodeToString(("x-access-token:" + TOKEN).getBytes(UTF_8));
  private static final Pattern OBJECT =
      Pattern.compile("\"oid\":\"(\\p{XDigit}{64})\",\"size\":(\\d+)");

  /** The host and path of each request that had credentials. */
  final List<String> authorized = new CopyOnWriteArrayList<>();

  private final Map<String, Queue<Integer>> faults = new ConcurrentHashMap<>();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Path root;

  FakeGitHost(Path root) throws IOException {
    this.root = root;
    server.createContext("/", this::serve);
    server.start();
  }

  String address(String host) {
    return host + ":" + server.getAddress().getPort();
  }

  /** The next requests whose path has {@code part}, and that would be served, get these. */
  void fail(String part, List<Integer> statuses) {
    faults.put(part, new ConcurrentLinkedQueue<>(statuses));
  }

  private void serve(HttpExchange exchange) throws IOException {
    String host = exchange.getRequestHeaders().getFirst("Host").replaceFirst(":.*", "");
    String path = exchange.getRequestURI().getPath();
    String credentials = exchange.getRequestHeaders().getFirst("Authorization");
    byte[] request = exchange.getRequestBody().readAllBytes();
    if (credentials != null) {
      authorized.add(host + path);
    }
    exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"git\"");
    boolean open = host.startsWith("storage.") || host.startsWith("public.");
    int status = open || AUTHORIZATION.equals(credentials) ? fault(path) : 401;
    String name = path.replaceFirst("(\\.git)?/(info/|git-upload-pack).*", "").substring(1);
    if (status != 200) {
      answer(exchange, status, "text/plain", new byte[0]);
    } else if (path.startsWith("/download/")) {
      answer(exchange, 200, "application/octet-stream", Files.readAllBytes(object(path)));
    } else if (path.endsWith("/objects/batch")) {
      answer(exchange, 200, "application/vnd.git-lfs+json", batch(request).getBytes(UTF_8));
    } else if (!Files.isDirectory(root.resolve(name))) {
      answer(exchange, 404, "text/plain", "Repository not found.".getBytes(UTF_8));
    } else {
      uploadPack(exchange, root.resolve(name), request);
    }
  }

  private int fault(String path) {
    return faults.entrySet().stream()
        .filter(each -> path.contains(each.getKey()))
        .map(each -> requireNonNullElse(each.getValue().poll(), 200))
        .findFirst()
        .orElse(200);
  }

  private Path object(String endingInId) {
    String id = endingInId.substring(endingInId.length() - 64);
    return root.resolve("app/.git/lfs/objects", id.substring(0, 2), id.substring(2, 4), id);
  }

  private String batch(byte[] request) {
    return OBJECT
        .matcher(new String(request, UTF_8))
        .results()
        .map(wanted ->
            Files.exists(object(wanted.group(1)))
                ? "{%s,\"actions\":{\"download\":{\"href\":\"http://%s/download/%s\"}}}"
                    .formatted(wanted.group(), address("storage.test"), wanted.group(1))
                : "{%s,\"error\":{\"code\":404,\"message\":\"No such object\"}}"
                    .formatted(wanted.group()))
        .collect(Collectors.joining(",", "{\"objects\":[", "]}"));
  }

  private static void uploadPack(HttpExchange exchange, Path repository, byte[] request)
      throws IOException {
    boolean greeting = exchange.getRequestMethod().equals("GET");
    var command =
        new ProcessBuilder(
            "git",
            "upload-pack",
            "--stateless-rpc",
            greeting ? "--advertise-refs" : "--no-strict",
            repository.toString());
    command.environment().put("GIT_PROTOCOL", "version=2");
    Process git = command.start();
    try (OutputStream in = git.getOutputStream()) {
      in.write(request);
    }
    answer(
        exchange,
        200,
        "application/x-git-upload-pack-" + (greeting ? "advertisement" : "result"),
        git.getInputStream().readAllBytes());
  }

  private static void answer(HttpExchange exchange, int status, String type, byte[] body)
      throws IOException {
    exchange.getResponseHeaders().add("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
