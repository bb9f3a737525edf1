package dev.postern.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.net.HostAndPort;
import com.sun.net.httpserver.HttpServer;
import dev.postern.document.Times;
import dev.postern.proto.egress.Grant;
import dev.postern.support.Programs;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.Grants;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Keys;
import dev.postern.support.pki.Pem;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On loopback, with a real dnsmasq and a real tinyproxy. Only here is loopback let through. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EgressProxyTest {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
  private static final int LARGE = 32 << 20;

  private final CertificateAuthority controller =
      CertificateAuthority.create("controller", InstantSource.system());
  private final List<String> served = new CopyOnWriteArrayList<>();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private Path directory;
  private int site;
  private int dns;
  private EgressProxy proxy;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    directory = temporary;
    HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    server.createContext(
        "/",
        exchange -> {
          served.add(
              exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().getFirst("Host")
                  + " "
                  + exchange.getRequestHeaders().getFirst("Proxy-Authorization"));
          byte[] body = exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(200, body.length + 2L);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write("ok".getBytes(UTF_8));
            out.write(body);
          }
        });
    server.start();
    opened.add(() -> server.stop(0));
    site = server.getAddress().getPort();
    dns = freePort();
    run(
        dns,
        "dnsmasq",
        "--no-daemon",
        "--conf-file=/dev/null",
        "--no-resolv",
        "--no-hosts",
        "--bind-interfaces",
        "--listen-address=127.0.0.1",
        "--port=" + dns,
        "--local=/#/",
        "--log-queries",
        "--log-facility=" + directory.resolve("queries.log"),
        "--srv-host=_db._tcp.corp.test,api.corp.test,5432",
        "--txt-record=api.corp.test,hi",
        "--host-record=api.corp.test,127.0.0.1",
        "--host-record=inner.corp.test,10.9.9.9");
    proxy = proxy(new ProxyChooser(Optional::empty, Optional::empty, List.of()));
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 0, LOOPBACK)) {
      return socket.getLocalPort();
    }
  }

  private void run(int port, String... command) throws Exception {
    assumeTrue(
        Programs.find(command[0], System.getenv()).isPresent(), command[0] + " is not installed");
    opened.add(
        new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
            ::destroy);
    Awaitility.await().ignoreExceptions().untilAsserted(() -> new Socket(LOOPBACK, port).close());
  }

  private EgressProxy proxy(ProxyChooser chooser) throws IOException {
    var loops = EgressProxy.newLoops();
    var config =
        new ProxyConfig(
            HostAndPort.fromParts("127.0.0.1", 0),
            Optional.empty(),
            Optional.empty(),
            Files.writeString(
                directory.resolve("controller.pem"), Pem.of(controller.certificate())),
            Optional.empty(),
            chooser);
    var resolvers = new Resolvers(loops, dns, new DnsFilter("cluster.local"));
    var started =
        new EgressProxy(
            config,
            loops,
            new Router(
                chooser,
                resolvers,
                (address, listed) ->
                    address.equals(LOOPBACK)
                        ? Optional.empty()
                        : AddressRules.reasonToRefuse(address, listed)),
            new DnsLookups(resolvers),
            InstantSource.system());
    opened.add(started);
    return started;
  }

  private Grant.Builder grant() {
    return Grant.newBuilder()
        .setSandbox("test")
        .addAllHosts(List.of("*.corp.test:" + site, "api:" + site, "localhost:" + site))
        .addNameservers("127.0.0.1")
        .addSearches("corp.test")
        .putAliases("old.corp.test", "127.0.0.1")
        .setExpiresAt(Times.toProto(Instant.now().plusSeconds(600)));
  }

  private String token() {
    return Grants.sign(grant().build(), controller.keys().getPrivate());
  }

  /** Sends everything at once, and returns all that comes back. */
  private String send(EgressProxy to, String token, String firstLine, String rest)
      throws IOException {
    try (Socket socket = new Socket(LOOPBACK, to.port())) {
      socket
          .getOutputStream()
          .write(
              (firstLine.replace("PORT", "" + site)
                      + " HTTP/1.1\r\nProxy-Authorization: Bearer "
                      + token
                      + "\r\n"
                      + rest)
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private String connect(EgressProxy to, String token, String host) throws IOException {
    return send(to, token, "CONNECT " + host, "\r\nGET / HTTP/1.0\r\n\r\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"api.corp.test:PORT", "API.corp.test.:PORT", "api:PORT", "old.corp.test:PORT"})
  void theGrantsNameServersSearchesAndAliasesFindTheHost(String host) throws IOException {
    assertThat(connect(proxy, token(), host)).startsWith("HTTP/1.1 200").endsWith("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          other.test:PORT       | 403 | is not in egress.hosts
          api.corp.test:22      | 403 | is not in egress.hosts
          127.0.0.1:PORT        | 403 | is not in egress.hosts
          inner.corp.test:PORT  | 403 | 10.9.9.9, a private address
          absent.corp.test:PORT | 404 | does not resolve at dns.nameservers (127.0.0.1)
          a/b.corp.test:PORT    | 400 | CONNECT HOST:PORT
          """)
  void aRefusalSaysWhy(String host, int status, String reason) throws IOException {
    assertThat(connect(proxy, token(), host))
        .startsWith("HTTP/1.1 " + status)
        .contains(Grants.REFUSAL_HEADER, reason)
        .doesNotEndWith("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1/api.corp.test       | 200 | 7f000001
          1/api                 | 200 | 7f000001
          1/old.corp.test       | 200 | 7f000001
          28/api.corp.test      | 200 | ''
          15/api.corp.test      | 200 | ''
          16/api.corp.test      | 200 | 026869
          33/_db._tcp.corp.test | 200 | 0000000015380361706904636f7270047465737400
          1/absent.corp.test    | 404 | does not resolve
          1/other.test          | 403 | is not in egress.hosts
          15/other.test         | 403 | is not in egress.hosts
          """)
  void aLookupGetsTheRecordsOfAnOpenName(String query, int status, String body) throws IOException {
    String answer = send(proxy, token(), "GET " + Grants.LOOKUP_PATH + query, "\r\n");

    assertThat(answer).startsWith("HTTP/1.1 " + status);
    assertThat(answer.replaceFirst("(?s).*?\r\n\r\n", "").strip())
        .matches(status == 200 ? body : ".*" + body + ".*");
  }

  @Test
  void aSearchDomainTakesNoMadeUpNameOutOfItsWildcard() throws IOException {
    String token =
        Grants.sign(grant().addSearches("outside.test").build(), controller.keys().getPrivate());

    connect(proxy, token, "canary.corp.test:PORT");
    connect(proxy, token, "canary.other.test:PORT");

    Awaitility.await()
        .untilAsserted(() ->
            assertThat(directory.resolve("queries.log")).content().contains("canary.corp.test"));
    assertThat(directory.resolve("queries.log"))
        .content()
        .doesNotContain("outside.test", "other.test");
  }

  /**
   * What a server got of a hello that names {@code name}, sent after {@code before} and in two
   * parts.
   */
  private int helloBytesPassed(String name, byte[] before) throws Exception {
    SSLEngine engine = SSLContext.getDefault().createSSLEngine(name, 443);
    engine.setUseClientMode(true);
    ByteBuffer hello = ByteBuffer.allocate(1 << 16).put(before);
    engine.wrap(ByteBuffer.allocate(0), hello);
    try (ServerSocket server = new ServerSocket(0, 0, LOOPBACK);
        Socket client = new Socket(LOOPBACK, proxy.port())) {
      String token =
          Grants.sign(
              grant().addHosts("api.corp.test:" + server.getLocalPort()).build(),
              controller.keys().getPrivate());
      OutputStream out = client.getOutputStream();
      out.write(
          "CONNECT api.corp.test:%d HTTP/1.1\r\nProxy-Authorization: Bearer %s\r\n\r\n"
              .formatted(server.getLocalPort(), token)
              .getBytes(UTF_8));
      out.write(hello.array(), 0, 3);
      try (Socket accepted = server.accept()) {
        accepted.setSoTimeout(60_000);
        out.write(hello.array(), 3, hello.position() - 3);
        return accepted.getInputStream().readNBytes(hello.position()).length;
      }
    }
  }

  @Test
  void aTunnelCarriesTlsOnlyForItsOwnHost() throws Exception {
    byte[] warning = {21, 3, 1, 0, 2, 1, 0};

    assertThat(helloBytesPassed("API.corp.test", new byte[0])).isGreaterThan(100);
    assertThat(helloBytesPassed("elsewhere.test", new byte[0])).isZero();
    assertThat(helloBytesPassed("elsewhere.test", warning)).isZero();
  }

  @Test
  void onlyAnUnexpiredGrantOfTheControllersOpensIt() throws IOException {
    String widened =
        Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(grant().addHosts("*").build().toByteArray())
            + token().replaceFirst(".*\\.", ".");
    for (String token :
        List.of(
            "",
            "a.b",
            widened,
            Grants.sign(grant().build(), Keys.generate().getPrivate()),
            Grants.sign(
                grant().setExpiresAt(Times.toProto(Instant.now())).build(),
                controller.keys().getPrivate()))) {
      assertThat(connect(proxy, token, "api.corp.test:PORT")).startsWith("HTTP/1.1 407");
    }
  }

  @Test
  void aPlainRequestGoesAloneWithoutTheGrantOrAForgedHost() throws IOException {
    served.clear();
    String answer =
        send(
            proxy,
            token(),
            "POST http://api.corp.test:PORT/a?b=c",
            "Host: forged.test\r\nContent-Length: "
                + LARGE
                + "\r\n\r\n"
                + "x".repeat(LARGE)
                + "GET http://other.test/ HTTP/1.1\r\n\r\n");
    assertThat(answer.length() - answer.indexOf("okx")).isEqualTo(LARGE + 2);
    assertThat(served).containsExactly("/a?b=c api.corp.test:" + site + " null");
  }

  @Test
  void itChainsToACorporateProxyWithItsPassword() throws Exception {
    int port = freePort();
    run(
        port,
        "tinyproxy",
        "-d",
        "-c",
        Files.writeString(
                directory.resolve("tinyproxy.conf"),
                "Listen 127.0.0.1\nPort " + port + "\nBasicAuth ada hunter2\n")
            .toString());
    Function<String, ProxyChooser> with =
        password -> {
          var corporate =
              Optional.of(CorporateProxy.parse("http://ada:" + password + "@127.0.0.1:" + port));
          return new ProxyChooser(() -> corporate, () -> corporate, List.of(".corp.test"));
        };
    EgressProxy chained = proxy(with.apply("hunter2"));
    assertThat(connect(chained, token(), "localhost:PORT"))
        .contains(Grants.CHAINED_HEADER)
        .endsWith("ok");
    assertThat(send(chained, token(), "GET http://localhost:PORT/", "\r\n"))
        .contains("tinyproxy")
        .endsWith("ok");
    assertThat(connect(chained, token(), "api.corp.test:PORT"))
        .doesNotContain(Grants.CHAINED_HEADER)
        .endsWith("ok");
    assertThat(connect(proxy(with.apply("wrongword")), token(), "localhost:PORT"))
        .containsPattern("corporate proxy, which refused \\(40[17]\\)")
        .doesNotContain("wrongword");
  }
}
