package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.net.httpserver.HttpServer;
import dev.postern.agent.Place;
import dev.postern.agent.Surroundings;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.network.Network;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.document.Labels;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Steps and built-in checks in a real Chromium. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InspectionTest {
  private static final String SECRET = "s3cr3t (value)";
  private static final Map<String, String> PAGES =
      Map.of(
          "/",
          """
          <h1>Shop</h1><p hidden>Tucked away</p><ul><li>Tea<li>Green tea</ul>
          <button onclick="setTimeout(() => this.textContent = 'Done', 300)">Go</button><button disabled>Stuck</button>
          <form action="/found"><input placeholder="Find" name="q" data-testid="query"></form>
          <script>if (localStorage.seen) document.body.append('Again'); localStorage.seen = 1</script>\
          """,
          "/throws",
          "<script>fetch('/').then(() => { throw new Error('boom') })</script>",
          "/spins",
          "<button onclick='setTimeout(() => { for (;;); }, 50)'>Spin</button>",
          "/long",
          "x".repeat(295) + SECRET,
          "/secret",
          "<body style='margin:0'><p style='margin:0;height:100px'>Key: "
              + SECRET
              + "</p><input style='display:block;height:100px' value='"
              + SECRET
              + "'>"
              + "<input type=password style='display:block;height:100px'><div class=account style='height:100px'></div>",
          "/login",
          """
          <input type=password><script>document.cookie = 'made=set-by-a-script; max-age=1';
          fetch('/', { headers: { Authorization: 'Basic ' + btoa('me:in-a-header') } })</script>\
          """);

  @TempDir static Path root;
  private HttpServer server;
  private Chromium chromium;
  private Path files;
  private final SeenSecrets seen = new SeenSecrets();

  @BeforeAll
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          exchange.getResponseHeaders().add("Content-Type", "text/html");
          exchange.getResponseHeaders().add("Location", "/");
          exchange
              .getResponseHeaders()
              .add("Set-Cookie", "gone=s%3Aexpired-at-once; HttpOnly; Max-Age=0");
          exchange.sendResponseHeaders(
              Map.of("/broken", 500, "/moved", 302, "/absent", 404).getOrDefault(path, 200), 0);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write(PAGES.getOrDefault(path, "").getBytes(UTF_8));
          }
        });
    server.start();
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.put("TMPDIR", root.toString());
    var surroundings =
        new Surroundings(
            String.valueOf(root.getFileName()),
            Place.PROCESS,
            new SandboxLayout(root),
            environment);
    chromium =
        Chromium.launch(
            surroundings,
            Network.open(surroundings, Assignment.getDefaultInstance(), _ -> {}),
            false);
  }

  @AfterAll
  void stop() throws Exception {
    chromium.use(browser -> browser.close());
    server.stop(0);
  }

  @CanIgnoreReturnValue
  private List<Finding> inspect(String... stepLists) throws Exception {
    files = Files.createTempDirectory(root, "files");
    Journal journal = new Journal(files);
    List<Finding> findings = new ArrayList<>();
    var site =
        new Site(
            HostAndPort.fromParts("localhost", server.getAddress().getPort()),
            false,
            Map.of("WORD", "green tea", "KEY", SECRET),
            List.of(SECRET),
            seen,
            List.of(".account"));
    var inspection =
        new Inspection(
            site, journal, journal.begin(Phase.PHASE_REVIEW), Optional::empty, findings::add);
    String yaml =
        Stream.of(stepLists)
            .map(steps -> "- steps: [" + steps + "]\n")
            .collect(Collectors.joining("", "requirements:\n", ""));
    chromium.use(browser -> inspection.run(browser, ProjectFile.parse("test", yaml)));
    return findings;
  }

  @Test
  void trueRequirementsAreMetEachInAFreshContext() throws Exception {
    List<Finding> findings =
        inspect(
            "click: {role: button, name: go}, expect: {text: Done}, goto: /, expect: {text: Again}",
            "goto: /, expect: {text: Again, visible: false}, expect: {text: Tucked away, visible: false}",
            "expect: {selector: li, text: tea, count: 2}, expect: {role: listitem, text: Tea, exact: true, count: 1}",
            "fill: {placeholder: Find, value: '${WORD}'}, press: {key: Enter, testId: query}, expect: {url: '/found?q=green tea'}",
            "request: {path: /moved, status: 302}, request: {path: /moved, contains: Shop}, request: {method: post, path: /broken, status: 500}");

    assertThat(findings)
        .hasSize(7)
        .allSatisfy(finding ->
            assertThat(finding.getVerdict()).as(finding.toString()).isEqualTo(Verdict.VERDICT_MET));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          expect: {text: Coffee}               | unmet      | text "Coffee", but there is none. The page / shows: Shop Tea
          expect: {text: Tucked away}          | unmet      | every match is hidden
          expect: {text: Shop, visible: false} | unmet      | but found 1
          expect: {selector: li, count: 3}     | unmet      | Expected 3 with selector "li", but found 2
          expect: {url: /cart}                 | unmet      | Expected the address /cart, but it is /.
          click: {role: button}                | unmet      | but 2 match
          click: {text: Stuck}                 | unmet      | stayed disabled
          request: /absent                     | unmet      | but it answered 404
          request: {path: /, contains: "${KEY}"} | unmet    | to contain "${KEY}"
          click: {role: buton}                 | unverified | did you mean "button"?
          expect: {selector: "li[", count: 0}  | unverified | li[
          expect: {selector: "li:nope", visible: false} | unverified | li:nope
          press: Entre                         | unverified | Unknown key
          expect: {text: "${ABSENT}"}          | unverified | no variable ABSENT
          goto: "file:///etc/passwd"           | unverified | only http and https
          request: "http://127.0.0.1:1/"       | unverified | does not let steps leave
          """)
  void aStepThatDoesNotHoldSaysWhatWasThere(String step, String verdict, String detail)
      throws Exception {
    Finding finding = inspect("goto: /, " + step).getFirst();

    assertThat(finding.getDetail()).contains(detail);
    assertThat(Labels.of(finding.getVerdict())).isEqualTo(verdict);
    assertThat(finding.getStep()).isEqualTo(2);
    assertThat(finding.getEvidenceList()).containsExactly("requirement-1-" + verdict + ".png");
  }

  @Test
  void errorPagesAndUncaughtExceptionsBlockEvenWhenEveryStepHolds() throws Exception {
    assertThat(inspect("goto: /broken", "goto: /throws"))
        .extracting(Finding::getVerdict, Finding::getDetail)
        .containsExactly(
            tuple(Verdict.VERDICT_MET, "Its step held."),
            tuple(Verdict.VERDICT_MET, "Its step held."),
            tuple(Verdict.VERDICT_UNMET, "The page /broken answered 500."),
            tuple(Verdict.VERDICT_UNMET, "On /throws: Error: boom"));
  }

  @Test
  void aPageThatSpinsIsAFindingAndTheNextRequirementStillRuns() throws Exception {
    List<Finding> findings =
        inspect("goto: /spins, click: {text: Spin}, expect: {text: Spun}", "expect: {text: Shop}");

    assertThat(findings.getFirst().getDetail()).contains("stopped responding");
    assertThat(findings.get(1).getVerdict()).isEqualTo(Verdict.VERDICT_MET);
  }

  @Test
  void secretsAreCoveredInScreenshotsAndNeverCutInTwo() throws Exception {
    List<Finding> findings =
        inspect("goto: /secret, screenshot: covered", "request: {path: /long, contains: absent}");

    var image = ImageIO.read(files.resolve("covered.png").toFile());
    assertThat(Stream.of(50, 150, 250, 350, 600).map(y -> image.getRGB(20, y) & 0xffffff))
        .containsExactly(0x444c56, 0x444c56, 0x444c56, 0x444c56, 0xffffff);
    assertThat(findings.get(1).getDetail()).endsWith("xxx…");
    assertThat(files.resolve("covered.png.txt")).content().contains("Key: ");
  }

  @Test
  void credentialsThatPassThroughTheBrowserAreRemembered() throws Exception {
    inspect("goto: /login, fill: {selector: input, value: typed}");

    assertThat(seen.all())
        .contains(
            "typed", "set-by-a-script", "in-a-header", "s%3Aexpired-at-once", "s:expired-at-once");
  }
}
