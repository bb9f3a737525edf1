package dev.postern.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.postern.document.Times;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.proto.agent.Registry;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageAccess;
import dev.postern.proto.egress.PackageHello;
import dev.postern.proto.egress.PackageRequest;
import dev.postern.proto.egress.PackageResponse;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.Tls;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.net.ssl.SSLParameters;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gateway between an agent's end of the protocol and a registry on loopback. */
class PackageGatewayTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
  private static final String TARBALL = "/npm/tea/-/tea-1.0.0.tgz";
  private static final int STORE_BYTES = 4 << 20;

  private record Got(PackageResponse head, String body) {
    String outcome() {
      return head.getStatus() + " " + (head.getServer() + " " + head.getRefusal() + body).strip();
    }
  }

  @TempDir Path store;

  private final PackageGrants grants = new PackageGrants("for a test");
  private final Map<String, HttpHandler> paths = new ConcurrentHashMap<>();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final Assignment.Builder job = Assignment.newBuilder();
  private final List<HttpServer> servers = new ArrayList<>();

  /** Each as its host, its path and its credentials. */
  private final List<String> asked = new CopyOnWriteArrayList<>();

  private volatile Instant now = Instant.now();
  private HttpServer registry;
  private PackageGateway gateway;
  private String origin = "";

  @BeforeEach
  void start() throws IOException {
    registry = serve(HttpServer.create(ANY_PORT, 0));
    origin = "http://registry.test:" + registry.getAddress().getPort();
    job.getRegistriesBuilder()
        .setNpm(Registry.newBuilder().setUrl(origin + "/npm/").setSecret("token"))
        .setPypi(Registry.newBuilder().setUrl(origin + "/pypi/simple/").setSecret("token"))
        .setMaven(Registry.newBuilder().setUrl(origin + "/maven/"));
    gateway =
        PackageGateway.onThisMachine(
            grants, new StoreConfig(store, STORE_BYTES), Map.of(), () -> now);
    gateway.reportTo(meters);
  }

  private HttpServer serve(HttpServer server) {
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            var headers = exchange.getRequestHeaders();
            String path = exchange.getRequestURI().getRawPath();
            asked.add(
                headers.getFirst("Host").replaceFirst("\\..*", "")
                    + " "
                    + path
                    + " "
                    + headers.getFirst("Authorization"));
            paths.getOrDefault(path, status(404)).handle(exchange);
          }
        });
    server.start();
    servers.add(server);
    return server;
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
    servers.forEach(server -> server.stop(0));
  }

  private static HttpHandler status(int status) {
    return exchange -> exchange.sendResponseHeaders(status, -1);
  }

  private static HttpHandler redirect(String location) {
    return exchange -> {
      exchange.getResponseHeaders().add("Location", location);
      exchange.sendResponseHeaders(302, -1);
    };
  }

  private static void send(HttpExchange exchange, String body) throws IOException {
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write(body.getBytes(UTF_8));
  }

  private void put(String path, String body) {
    paths.put(path, exchange -> send(exchange, body));
  }

  private void publish(String stated, String served) {
    put(
        "/npm/tea",
        """
        {"versions": {"0.9.0": {"dist": {"tarball": "%1$s/npm/tea/-/tea-0.9.0.tgz", "shasum": "%3$s"}},
          "1.0.0": {"dist": {"signatures": [{"a": 1}], "tarball": "%1$s%4$s", "integrity": "sha512-%2$s"}}}}
        """
            .formatted(
                origin,
                Base64.getEncoder()
                    .encodeToString(Hashing.sha512().hashString(stated, UTF_8).asBytes()),
                "0".repeat(40),
                TARBALL));
    put(TARBALL, served);
  }

  private PackageAccess access(String profile) {
    Grant.Builder egress =
        Grant.newBuilder().setExpiresAt(Times.toProto(now.plus(Duration.ofMinutes(5))));
    servers.forEach(server -> egress.addHosts("behind.test:" + server.getAddress().getPort()));
    for (String host : List.of("registry.test", "files.test")) {
      servers.forEach(server -> egress.addHosts(host + ":" + server.getAddress().getPort()));
      egress.putAliases(host, "127.0.0.1");
    }
    return grants.issue(job.build(), profile, egress.build(), _ -> false).build();
  }

  private Got get(String path) throws IOException {
    return get(access("shop").getGrantWithSecrets(), request(path));
  }

  private PackageRequest.Builder request(String path) {
    return PackageRequest.newBuilder().setUrl(origin + path);
  }

  /** A body that is not whole counts as its refusal. */
  private Got get(ByteString grant, PackageRequest.Builder request) throws IOException {
    try (var socket = new Socket(ANY_PORT.getAddress(), gateway.address().getPort())) {
      socket.setSoTimeout(60_000);
      PackageHello.newBuilder().setGrant(grant).build().writeDelimitedTo(socket.getOutputStream());
      request.build().writeDelimitedTo(socket.getOutputStream());
      var in = new DataInputStream(socket.getInputStream());
      PackageResponse head = PackageResponse.parseDelimitedFrom(in);
      var body = new ByteArrayOutputStream();
      for (int length; head.getRefusal().isEmpty() && (length = in.readInt()) != 0; ) {
        if (length < 0) {
          return new Got(PackageResponse.parseDelimitedFrom(in), "");
        }
        body.write(in.readNBytes(length));
      }
      return new Got(head, body.toString(UTF_8));
    }
  }

  private long timesAsked(String path) {
    return asked.stream().filter(line -> line.contains(" " + path + " ")).count();
  }

  @Test
  void aFileIsFetchedOnceAndAgainOnlyWhenItIsDamagedOrOld() throws IOException {
    String tea = "green".repeat(50_000);
    publish(tea, tea);
    assertThat(get(TARBALL).body()).isEqualTo(tea);
    asked.clear();
    assertThat(get(TARBALL).body()).isEqualTo(tea);
    assertThat(asked).isEmpty();

    Path file = Directories.list(store).getFirst();
    byte[] bytes = Files.readAllBytes(file);
    bytes[100_000] ^= 1;
    Files.write(file, bytes);
    assertThat(get(TARBALL).body()).isEqualTo(tea);
    assertThat(timesAsked(TARBALL)).isEqualTo(1);

    paths.remove(TARBALL);
    now = now.plus(PackageCache.FILE_LIFETIME);
    assertThat(get(TARBALL).head().getStatus()).isEqualTo(404);
    assertThat(store).isEmptyDirectory();
    assertThat(meters.counter("postern.packages.requests", "result", "hit").count()).isEqualTo(1);
  }

  @Test
  void aFileWithAnotherDigestThanTheStatedOneIsNotKept() throws IOException {
    String refused = "403 Not as the registry's digest says";
    publish("green", "black");
    assertThat(get(TARBALL).outcome()).isEqualTo(refused);
    publish("green", "black".repeat(50_000));
    assertThat(get(TARBALL).outcome()).isEqualTo(refused);

    String wheel = "/pypi/files/Green_Tea-1.0-py3-none-any.whl";
    put(wheel, "black");
    put(
        "/pypi/simple/green-tea/",
        "<a href='../..%s#sha256=%s'>".formatted(wheel.substring(5), Digests.of("green")));
    assertThat(get(wheel).outcome()).isEqualTo(refused);

    String jar = "/maven/example/tea/1/tea-1.jar";
    put(jar, "black");
    put(jar + ".sha1", "a".repeat(40) + "  tea-1.jar");
    assertThat(get(jar).outcome()).as("Maven judges it by its own policy").isEqualTo("200 black");
    assertThat(store).isEmptyDirectory();

    put(wheel, "green");
    assertThat(get(wheel).outcome()).isEqualTo("200 green");
    assertThat(Directories.list(store)).hasSize(1);
  }

  @Test
  void aFileIsNotKeptIfItIsCutShortOrItsDigestCannotBeAskedFor() throws IOException {
    publish("green", "green");
    paths.put(
        TARBALL,
        exchange -> {
          exchange.sendResponseHeaders(200, 5);
          exchange.getResponseBody().write(new byte[2]);
          exchange.getResponseBody().flush();
        });
    assertThat(get(TARBALL).head().getStatus()).isEqualTo(502);

    put(TARBALL, "green");
    paths.put("/npm/tea", status(503));
    assertThat(get(TARBALL).outcome()).isEqualTo("200 green");
    assertThat(store).isEmptyDirectory();
  }

  @Test
  void aFilePastTheLimitIsPassedOnAndSoIsOneThatTheDiskRefuses() throws IOException {
    String large = "g".repeat(STORE_BYTES / 4 + 1);
    publish(large, large);
    assertThat(get(TARBALL).body()).isEqualTo(large);
    assertThat(store).isEmptyDirectory();

    Files.delete(store);
    Files.createFile(store);
    publish("green", "green");
    assertThat(get(TARBALL).outcome()).isEqualTo("200 green");
  }

  @Test
  void equalRequestsShareOneDownload() throws Exception {
    publish("green", "green");
    var released = new CompletableFuture<Void>();
    paths.put(
        TARBALL,
        exchange -> {
          released.join();
          send(exchange, "green");
        });
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Got>> all = new ArrayList<>();
      for (int index = 0; index < 8; index++) {
        all.add(threads.submit(() -> get(TARBALL)));
      }
      Awaitility.await().until(() -> gateway.answering() == 8 && timesAsked(TARBALL) > 0);
      released.complete(null);
      for (Future<Got> each : all) {
        assertThat(each.get().outcome()).isEqualTo("200 green");
      }
    }
    assertThat(timesAsked(TARBALL)).isEqualTo(1);
  }

  @Test
  void metadataIsAskedForEachTimeAndByWhatTheToolAccepts() throws IOException {
    paths.put(
        "/npm/tea",
        exchange -> {
          String accept = exchange.getRequestHeaders().getFirst("Accept");
          exchange.getResponseHeaders().add("ETag", "\"1\"");
          exchange.getResponseHeaders().add("Set-Cookie", "session=1");
          if (exchange.getRequestHeaders().containsKey("If-None-Match")) {
            exchange.sendResponseHeaders(304, -1);
          } else {
            send(exchange, accept);
          }
        });
    ByteString grant = access("shop").getGrantWithSecrets();
    for (String accept : List.of("a/short", "a/long", "a/short")) {
      Got got = get(grant, request("/npm/tea").setAccept(accept));
      assertThat(got.outcome()).isEqualTo("200 " + accept);
      assertThat(got.head().getHeadersMap()).containsKey("etag").doesNotContainKey("set-cookie");
    }
    put("/npm/tea", "a new release");
    assertThat(get(grant, request("/npm/tea").setAccept("a/short")).body())
        .isEqualTo("a new release");
  }

  @Test
  void aRequestDoesNotJoinOneThatHasBeenAnswered() throws IOException {
    for (int release = 0; release < 300; release++) {
      put("/npm/tea", "release " + release);
      assertThat(get("/npm/tea").body()).isEqualTo("release " + release);
    }
  }

  @Test
  void whatIsStoredStandsInForARegistryThatIsDownAndNotForOneThatRefuses() throws IOException {
    put("/npm/tea", "green");
    var _ = get("/npm/tea");
    paths.put("/npm/tea", status(401));
    assertThat(get("/npm/tea").head().getStatus()).isEqualTo(401);

    paths.put("/npm/tea", status(503));
    assertThat(get("/npm/tea").head().getStale()).isEqualTo("answered 503");
    asked.clear();
    assertThat(get("/npm/tea").body()).isEqualTo("green");
    assertThat(asked).isEmpty();

    now = now.plus(PackageCache.OUTAGE_MEMORY);
    put("/npm/tea", "black");
    assertThat(get("/npm/tea").body()).isEqualTo("black");

    registry.stop(0);
    assertThat(get("/npm/tea").body()).isEqualTo("black");
    assertThat(get("/npm/coffee").outcome())
        .matches("502 registry.test:\\d+ accepts no connection.*");
  }

  @Test
  void anOfflineJobGetsOnlyWhatItsProfileHasStoredWithTheSameSecrets() throws IOException {
    publish("green", "green");
    var _ = get(TARBALL);
    asked.clear();
    job.setOffline(true);
    String missing = "404 Not stored, and the job is offline";

    assertThat(get(TARBALL).outcome()).isEqualTo("200 green");
    assertThat(get("/npm/coffee").outcome()).isEqualTo(missing);
    assertThat(get("/elsewhere").outcome()).isEqualTo(missing);
    assertThat(get(access("shop").getGrant(), request(TARBALL)).outcome()).isEqualTo(missing);
    assertThat(get(access("bank").getGrantWithSecrets(), request(TARBALL)).outcome())
        .isEqualTo(missing);
    assertThat(asked).isEmpty();
  }

  @Test
  void whatAToolFetchedWithItsOwnCredentialsIsNotGivenWithoutThem() throws IOException {
    publish("green", "green");
    PackageAccess fork = access("shop");
    var _ =
        get(
            fork.getGrant(),
            request(TARBALL)
                .setAuthorization(PackageGrants.sealAuthorization("own", fork.getKey())));
    assertThat(asked).contains("registry " + TARBALL + " own");

    paths.put(TARBALL, status(401));
    assertThat(get(fork.getGrant(), request(TARBALL)).head().getStatus()).isEqualTo(401);
    assertThat(asked).last().isEqualTo("registry " + TARBALL + " null");
  }

  @Test
  void credentialsGoOnlyToPackagesOfTheirRegistry() throws IOException {
    String listed = "/pypi/files/tea-1.0.tar.gz";
    String unlisted = "/projects/7/archive/tea-1.0.tar.gz";
    put("/pypi/simple/tea/", "<a href=\"../../files/tea-1.0.tar.gz\">");
    paths.put(listed, redirect(origin.replace("registry", "files") + "/npm/signed"));
    put("/npm/signed", "green");

    assertThat(get(listed).outcome()).isEqualTo("200 green");
    for (String path : List.of(unlisted, "/npm/-/whoami", "/npm/%2e%2e/admin")) {
      var _ = get(path);
    }

    assertThat(asked)
        .contains(
            "registry " + listed + " Bearer token",
            "files /npm/signed null",
            "registry " + unlisted + " null",
            "registry /npm/-/whoami null",
            "registry /npm/%2e%2e/admin null");
  }

  @Test
  void aRedirectMustPassTheEgressRulesAndMustEnd() throws IOException {
    paths.put("/npm/tea", redirect("http://unlisted.test/tea"));
    assertThat(get("/npm/tea").outcome()).isEqualTo("403 unlisted.test:80 is not in egress.hosts");
    paths.put("/npm/tea", redirect("tea"));
    assertThat(get("/npm/tea").outcome()).endsWith("redirects more than 5 times");

    paths.put("/pypi/simple/Tea/", redirect("../tea/"));
    assertThat(get("/pypi/simple/Tea/").head().getHeadersMap())
        .containsEntry("location", "../tea/");
  }

  @Test
  void aGrantMustBeThisRunnersAndCurrentAndOpensOnlyItsRegistries() throws IOException {
    ByteString grant = access("shop").getGrant();
    var elsewhere =
        PackageRequest.newBuilder().setUrl(origin.replace("registry", "files") + "/npm/a");
    assertThat(get(grant, elsewhere).outcome()).isEqualTo("403 Not at a registry");
    assertThat(get(grant.substring(1), request(TARBALL)).head().getStatus()).isEqualTo(407);
    now = now.plus(Duration.ofMinutes(5));
    assertThat(get(grant, request(TARBALL)).head().getStatus()).isEqualTo(407);
    assertThat(asked).isEmpty();
  }

  @Test
  void aRegistryIsReachedThroughTheCorporateProxy() throws Exception {
    var authority = CertificateAuthority.create("Corp", InstantSource.system());
    HttpsServer secure = HttpsServer.create(ANY_PORT, 0);
    secure.setHttpsConfigurator(
        new HttpsConfigurator(Tls.httpsServer(authority.server(List.of("behind.test")))));
    int port = serve(secure).getAddress().getPort();
    origin = "https://behind.test:" + port;
    job.addAuthorities(Pem.of(authority.certificate()));
    job.getRegistriesBuilder().getNpmBuilder().setUrl(origin + "/npm/");
    put("/npm/tea", "green");
    try (var proxy = new ServerSocket(0, 1, ANY_PORT.getAddress());
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      gateway.close();
      gateway =
          PackageGateway.onThisMachine(
              grants,
              new StoreConfig(store, STORE_BYTES),
              Map.of("HTTPS_PROXY", "http://a:b@127.0.0.1:" + proxy.getLocalPort()),
              () -> now);
      Future<Got> got = threads.submit(() -> get("/npm/tea"));
      try (Socket client = proxy.accept();
          Socket server = new Socket(ANY_PORT.getAddress(), port)) {
        String head = new Scanner(client.getInputStream(), UTF_8).useDelimiter("\r\n\r").next();
        client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
        var _ = threads.submit(() -> client.getInputStream().transferTo(server.getOutputStream()));
        var _ = threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));

        assertThat(got.get().outcome()).isEqualTo("200 green");
        assertThat(head).startsWith("CONNECT behind.test:" + port).contains("Basic YTpi");
      }
    }
  }

  @Test
  void aRegistryIsVerifiedAndGetsTheClientCertificateOnlyWithTheSecrets() throws IOException {
    var authority = CertificateAuthority.create("Corp", InstantSource.system());
    HttpsServer secure = HttpsServer.create(ANY_PORT, 0);
    secure.setHttpsConfigurator(
        new HttpsConfigurator(
            Tls.context(
                Optional.of(authority.server(List.of("registry.test"))),
                List.of(authority.certificate()))) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
            parameters.setNeedClientAuth(true);
            connection.setSSLParameters(parameters);
          }
        });
    int port = serve(secure).getAddress().getPort();
    origin = "https://registry.test:" + port;
    job.getRegistriesBuilder().clear().getNpmBuilder().setUrl(origin + "/npm/");
    Identity client = authority.client("shop");
    job.addClientCertificates(
        ClientCertificate.newBuilder()
            .addHosts("*.test:" + port)
            .setChain(Pem.of(client.certificate()))
            .setKey(Pem.of(client.key())));
    put("/npm/tea", "green");
    paths.put("/npm/moved", redirect("https://files.test:" + port + "/npm/tea"));

    assertThat(get("/npm/tea").outcome())
        .contains("failed the TLS handshake", "certification path");
    job.addAuthorities(Pem.of(authority.certificate()));
    assertThat(get("/npm/tea").outcome()).isEqualTo("200 green");
    assertThat(get("/npm/moved").outcome()).startsWith("502 files.test").contains("TLS handshake");
    assertThat(get(access("shop").getGrant(), request("/npm/tea")).head().getStatus())
        .isEqualTo(502);
  }
}
