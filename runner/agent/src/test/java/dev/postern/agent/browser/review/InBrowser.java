package dev.postern.agent.browser.review;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.postern.agent.app.Listeners;
import dev.postern.agent.app.RunningApp;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.CoveredElements;
import dev.postern.agent.browser.access.SeenSecrets;
import dev.postern.agent.browser.access.StepAccess;
import dev.postern.agent.browser.access.Variables;
import dev.postern.agent.browser.launch.Chromium;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.masking.Redactor;
import dev.postern.agent.network.Network;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A real Chromium, and two origins that serve the same pages: the application's, and another. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("browser")
public abstract class InBrowser {
  public static final String SECRET = "s3cr3t (value)";

  @TempDir public static Path root;

  /** Each request to the other origin, with its headers and its body. */
  public final List<String> elsewhere = new CopyOnWriteArrayList<>();

  public final Map<String, Path> inputs = new HashMap<>();
  public SeenSecrets seen;
  public Path files;
  public Chromium chromium;
  public String printed = "";
  private HttpServer application;
  private HttpServer other;

  /** What to answer. Headers come in pairs. */
  public record Reply(int status, String body, List<String> headers) {
    public Reply(int status, String body, String... headers) {
      this(status, body, List.of(headers));
    }
  }

  protected abstract Reply reply(String path, HttpExchange exchange, String body);

  /** Those that the profile lists. */
  protected List<String> otherOrigins() {
    return List.of(filled("OTHER"));
  }

  protected int otherPort() {
    return other.getAddress().getPort();
  }

  /** The policy's selectors. */
  protected List<String> covered() {
    return List.of();
  }

  @BeforeAll
  void start() throws IOException {
    application = serve(new ArrayList<>());
    other = serve(elsewhere);
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.put("TMPDIR", root.toString());
    var sandbox =
        new SandboxContext(
            String.valueOf(root.getFileName()),
            SandboxKind.PROCESS,
            new SandboxLayout(root),
            environment);
    chromium =
        Chromium.launch(
            sandbox, Network.open(sandbox, Assignment.getDefaultInstance(), _ -> {}), false);
  }

  private HttpServer serve(List<String> heard) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          heard.add(
              exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().entrySet()
                  + " "
                  + body);
          Reply reply = reply(exchange.getRequestURI().getPath(), exchange, body);
          exchange.getResponseHeaders().set("Content-Type", "text/html; charset=utf-8");
          for (int index = 0; index < reply.headers().size(); index += 2) {
            exchange
                .getResponseHeaders()
                .set(reply.headers().get(index), filled(reply.headers().get(index + 1)));
          }
          exchange.sendResponseHeaders(reply.status(), 0);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write(filled(reply.body()).getBytes(UTF_8));
          }
        });
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
    return server;
  }

  private String filled(String text) {
    return text.replace("OTHER", "http://127.0.0.1:" + otherPort())
        .replace("OWN", "http://localhost:" + application.getAddress().getPort());
  }

  @AfterAll
  void stop() throws Exception {
    chromium.use(browser -> browser.close());
    application.stop(0);
    other.stop(0);
  }

  /** Each argument is one requirement's steps, or a whole entry of the list. */
  @CanIgnoreReturnValue
  public List<Finding> review(String... stepLists) throws Exception {
    return reviewWith("checks: {accessibility: off}", stepLists);
  }

  @CanIgnoreReturnValue
  public List<Finding> reviewWith(String settings, String... stepLists) throws Exception {
    files = Files.createTempDirectory(root, "files");
    elsewhere.clear();
    Journal journal = new Journal(files);
    seen = new SeenSecrets(journal::markLogs);
    List<Finding> findings = new ArrayList<>();
    var redactor =
        new Redactor(
            Assignment.newBuilder().putSecrets("KEY", SECRET).addUnmasked("card-number").build(),
            seen::all);
    var app =
        AppUnderTest.of(
            "localhost",
            Listeners.plain(application.getAddress().getPort()),
            new StepAccess(
                new Variables(Map.of("WORD", "green tea", "KEY", SECRET, "QUOTED", "a \"b\""), ""),
                Map.of(),
                false,
                otherOrigins(),
                List.of(),
                Optional.empty()),
            redactor,
            seen,
            new CoveredElements(covered(), seen, redactor));
    String yaml =
        filled(
            Stream.of(stepLists)
                .map(steps -> steps.startsWith("- ") ? steps + "\n" : "- steps: [" + steps + "]\n")
                .collect(Collectors.joining("", settings + "\nrequirements:\n", "")));
    RunningApp fakeApplication =
        new RunningApp() {
          @Override
          public Optional<Integer> exitCode() {
            return Optional.empty();
          }

          @Override
          public Shim.Printed capture(String command, String origin, Duration limit, int maxBytes) {
            return new Shim.Printed(Optional.of(0), ByteString.copyFromUtf8(printed));
          }
        };
    chromium.warmSpare();
    new BrowserReview(
            app,
            ProjectFile.parse("test", yaml),
            inputs,
            journal,
            journal.begin(Phase.PHASE_REVIEW),
            fakeApplication,
            Optional.empty(),
            Optional.empty())
        .run(chromium, findings::add);
    return findings;
  }

  public static void assertAllMet(List<Finding> findings) {
    assertThat(findings)
        .filteredOn(Finding::getBlocking)
        .isNotEmpty()
        .allSatisfy(finding ->
            assertThat(finding.getVerdict()).as(finding.toString()).isEqualTo(Verdict.VERDICT_MET));
  }

  /** The detail of each finding that is unmet, by its id. */
  public static Map<String, String> unmet(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.getVerdict() == Verdict.VERDICT_UNMET)
        .collect(Collectors.toMap(Finding::getId, Finding::getDetail));
  }
}
