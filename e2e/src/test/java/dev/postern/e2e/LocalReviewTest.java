package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** postern review with no gateway, as a developer runs it. */
@Tag("second-lane")
class LocalReviewTest {
  @TempDir Path directory;
  private Postern postern;

  /** An odd length of sleep, by which the test finds its own processes. */
  private final String nap = "sleep " + (100_000 + new Random().nextInt(900_000));

  @BeforeEach
  void install() {
    postern = Postern.in(directory.resolve("a home"));
  }

  @AfterEach
  void nothingIsLeft() throws IOException {
    assertThat(Shell.processesWith(nap)).isEmpty();
    assertThat(Shell.processesWith(directory.toString())).isEmpty();
    assertThat(postern.home().resolve("tmp")).isEmptyDirectory();
    if (Files.exists(postern.home().resolve("running"))) {
      assertThat(postern.home().resolve("running")).isEmptyDirectory();
    }
  }

  @Test
  void theExamplePassesAndStaysInTheHistory() throws Exception {
    Path out = directory.resolve("out");

    Shell.Result review =
        postern.run("review", Shell.CHECKOUT.resolve("examples/tea-shop"), "--json", "--out", out);

    assertThat(review.exitCode()).as(review.toString()).isZero();
    JsonNode result = review.json();
    assertThat(Postern.verdicts(result))
        .containsOnlyKeys(
            "cart",
            "search",
            "api",
            "builtin.server-error",
            "builtin.uncaught-exception",
            "builtin.error-overlay",
            "builtin.blank-page",
            "builtin.failed-requests",
            "builtin.console-errors",
            "builtin.accessibility");
    assertThat(result.has("failure")).isFalse();
    assertThat(result.at("/findings/0/evidence/0").asString()).isEqualTo("cart.png");
    List<String> phases =
        List.of(
            "provision", "checkout", "setup", "start", "browser", "review", "upload", "cleanup");
    assertThat(result.get("phases").findValuesAsString("name")).isEqualTo(phases);
    assertThat(review.err()).containsSubsequence(phases);
    assertThat(out.resolve("result.json")).hasContent(review.out());
    assertThat(out.resolve("report.html"))
        .content()
        .contains("data:image/png;base64,", "The cart adds up", "GET /api/items");
    for (JsonNode artifact : result.get("artifacts")) {
      assertThat(out.resolve("artifacts/" + artifact.get("name").asString()))
          .hasDigest("SHA-256", artifact.get("sha256").asString());
    }

    String id = result.get("id").asString();
    assertThat(postern.run("jobs", "list").out()).containsPattern(id + " +passed .*tea-shop");
    assertThat(postern.run("jobs", "logs", id, "start").out()).contains("GET /api/items");
  }

  @Test
  void aDirectoryIsReviewedAsItIsWithItsSecretsMaskedAndTheUsersFilesHidden() throws Exception {
    Path userFile = Files.writeString(directory.resolve("diary"), "private words");
    Repo app =
        Repo.app(directory.resolve("app"), "")
            .write(".gitignore", "ignored\n")
            .write("ignored", "")
            .write("index.html", "<h1>Edited &lt;script&gt;</h1>")
            .write(
                "postern.yaml",
                """
                setup: test ! -e ignored; echo "$PASSWORD"; printf %%s "$PASSWORD" | base64; cat '%s' || true; env
                start: (setsid %s &); node server.js
                requirements:
                  - { id: edited, steps: [expect: { text: Edited }] }
                  - { id: absent, blocking: false, text: <b>bold</b>, steps: [expect: { text: "${PASSWORD}" }] }
                """
                    .formatted(userFile, nap));
    Path secrets =
        Files.writeString(directory.resolve(".env"), "export PASSWORD='correct horse'\r\n");
    Path out = directory.resolve("out");

    Shell.Result review =
        postern
            .with("OF_THE_USER", "yes")
            .run("review", app.path(), "--env-file", secrets, "--out", out);

    assertThat(review.exitCode()).as(review.toString()).isZero();
    assertThat(review.out())
        .containsPattern("met +edited")
        .containsPattern("unmet +absent")
        .contains("The page / shows: Edited <script>");
    assertThat(out.resolve("report.html"))
        .content()
        .doesNotContain("<script>", "<b>", "correct horse");
    String log = Files.readString(out.resolve("artifacts/setup.log"));
    assertThat(log).contains("\n***\n***\n", "PASSWORD=***").doesNotContain("OF_THE_USER");
    assumeTrue(!review.err().contains("no isolation"), "bubblewrap does not work here");
    assertThat(log).doesNotContain("private words");
  }

  @Test
  void withoutBubblewrapNothingRunsUntilIsolationIsTurnedOff() throws Exception {
    Path bin = Files.createDirectory(directory.resolve("bin"));
    Files.createSymbolicLink(bin.resolve("bwrap"), Path.of("/bin/false"));
    Repo app = Repo.app(directory.resolve("app"), "start: (setsid " + nap + " &); node server.js");

    Postern without =
        postern.with("PATH", bin + ":" + System.getenv("PATH")).with("POSTERN_NO_ISOLATION", "");

    Shell.Result refused = without.run("review", app.url());
    assertThat(refused.exitCode()).as(refused.toString()).isEqualTo(2);
    assertThat(refused.err())
        .contains("cannot be isolated", "Install bubblewrap", "--no-isolation");

    Shell.Result review =
        without.run("review", app.url(), "--no-isolation", "--policy", "strict", "--json");

    assertThat(review.exitCode()).as(review.toString()).isZero();
    assertThat(review.err()).contains("There is no isolation");
    assertThat(review.json().get("isolation").asString()).isEqualTo("none");
    assertThat(review.json().get("artifacts"))
        .isNotEmpty()
        .allSatisfy(artifact ->
            assertThat(artifact.propertyNames()).containsExactly("id", "kind", "decision"));
  }

  @Test
  void controlCCancelsAndCleansUp() throws Exception {
    Repo app = Repo.app(directory.resolve("app"), "setup: (setsid " + nap + " &); " + nap);
    // A process in the background of a script ignores SIGINT, and so would this one's children.
    Shell.Running review =
        new Postern(Path.of("env"), postern.home(), Map.of())
            .start("--default-signal=INT", "setsid", Postern.BUILT, "review", app.url(), "--json");
    Shell.eventually().until(() -> Shell.processesWith(nap).size() >= 3);

    Shell.run(directory, "bash", "-c", "kill -INT -- -" + review.process().pid());

    Shell.Result result = review.await();
    assertThat(result.exitCode()).isEqualTo(130);
    assertThat(Postern.failure(result.json())).isEqualTo("setup cancelled");
  }

  @Test
  void aKilledCommandTakesItsSandboxAlongAndTheNextOneTidiesUp() throws Exception {
    Repo app = Repo.app(directory.resolve("app"), "setup: " + nap);
    Shell.Running review = postern.start("review", app.url());
    Shell.eventually().until(() -> !Shell.processesWith(nap).isEmpty());

    review.kill();

    Shell.eventually().untilAsserted(() -> assertThat(Shell.processesWith(nap)).isEmpty());
    Shell.run(postern.home().resolve("running"), "sh", "-c", "touch -d '1 minute ago' *");
    Shell.Result next = postern.run("review", "file:///no/such/repository", "--json");
    assertThat(next.exitCode()).isEqualTo(2);
    assertThat(Postern.failure(next.json())).isEqualTo("checkout repository-not-found");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          review                                            | give either SOURCE
          reveiw .                                          | Did you mean
          review no-such-directory                          | no such directory
          review . --timeout 5                              | duration with a unit
          review . --config absent.yaml                     | absent.yaml: no such file
          review . --config typo.yaml                       | typo.yaml, line 2: unknown key "strat"; did you mean "start"?
          review . --requirements port.yaml                 | takes the key requirements alone
          review . --env-file typo.yaml                     | typo.yaml, line 1: expected NAME=value
          review . --policy typo.yaml                       | typo.yaml, line 1: unknown key "port"
          review . --out typo.yaml                          | is a file, not a directory
          review . --ref=--upload-pack=x                    | --ref is not the name of a branch
          review https://me:hunter2@git.example/x           | may not carry a user name or password
          review . --gateway http://127.0.0.1:1             | POSTERN_TOKEN
          runner serve --config port.yaml                   | unknown key "port"
          gateway token create --tenant a/b --kind api      | the tenant must be
          """)
  void wrongUsageExitsWith64AndSaysWhy(String arguments, String message) throws Exception {
    Files.createDirectories(postern.home());
    Files.writeString(postern.home().resolve("typo.yaml"), "port: 1\nstrat: x\n");
    Files.writeString(postern.home().resolve("port.yaml"), "port: 1\n");

    Shell.Result result = postern.run((Object[]) arguments.split(" "));

    assertThat(result.exitCode()).as(result.err()).isEqualTo(64);
    assertThat(result.err()).contains(message).doesNotContain("hunter2", "Exception");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aBatchReviewsEveryKindOfSourceAndSumsUp() throws Exception {
    Path apps = Files.createDirectory(directory.resolve("apps"));
    Repo.at(apps.resolve("site"))
        .write("index.html", "<h1>Hello</h1>")
        .commit()
        .git("archive", "--prefix=site-main/", "--output=../packed.zip", "HEAD");
    Files.writeString(apps.resolve("tree.json"), "\uFEFF{\"index.html\": \"<h1>a < b</h1>\"}");
    Files.writeString(apps.resolve("escapes.json"), "{\"../outside\": \"\"}");

    Path requirements =
        Files.writeString(
            directory.resolve("wanted.yaml"),
            "requirements: [{ id: greets, steps: [expect: { text: Hello }] }]");
    Shell.Result batch =
        postern.run(
            "batch",
            apps,
            "--parallel",
            2,
            "--requirements",
            requirements,
            "--out",
            "reports",
            "--junit",
            "ci/junit.xml");

    assertThat(batch.exitCode()).as(batch.toString()).isEqualTo(2);
    assertThat(batch.out())
        .containsPattern("escapes.json +error .*leads out of the project")
        .containsPattern("packed.zip +passed")
        .containsPattern("tree.json +failed .*greets: Step 1")
        .contains("2 passed, 1 failed, 1 error.");
    assertThat(postern.home().resolve("reports/site/report.html")).exists();
    var junit =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(postern.home().resolve("ci/junit.xml").toFile());
    assertThat(junit.getElementsByTagName("testsuite").getLength()).isEqualTo(4);
    assertThat(junit.getElementsByTagName("failure").item(0).getTextContent())
        .endsWith("shows: a < b");
  }

  @Test
  void whatInitWritesOpensAndACommandSignsIn() throws Exception {
    Repo app =
        Repo.at(directory.resolve("app"))
            .write("package.json", "{}")
            .write(
                "server.js",
                "require('http').createServer((request, response) => response.end(`Hello ${request.headers.cookie}`)).listen(process.env.PORT)");
    assertThat(postern.run("init", app.path()).out()).contains("start: node server.js");
    assertThat(postern.run("init", app.path()).exitCode()).isEqualTo(64);
    assertThat(postern.run("init", "--schema").out())
        .isEqualTo(Files.readString(Shell.CHECKOUT.resolve("docs/postern.schema.json")));
    try (Shell.Running open = postern.start("open", app.path())) {
      Shell.eventually().until(() -> open.err().contains("Ctrl-C"));
      assertThat(
              Shell.run(
                  directory,
                  "node",
                  "-e",
                  "fetch(process.argv[1]).then(answer => answer.text()).then(console.log)",
                  Files.readString(open.outFile()).strip()))
          .isEqualTo("Hello undefined");
    }

    app.write(
        "postern.yaml",
        """
        auth:
          command: |
            echo "minting for $POSTERN_ORIGIN" >&2
            printf '{"cookies": [{"name": "sid", "value": "minted-%s"}]}' "$PORT"
        requirements: [steps: [expect: { text: Hello sid=minted }, expect: { text: Goodbye }]]
        """);
    JsonNode finding = postern.run("review", app.path(), "--json").json().at("/findings/0");
    assertThat(finding.get("detail").asString()).endsWith("Hello sid=***");
    assertThat(finding.get("step").asInt()).isEqualTo(2);
  }
}
