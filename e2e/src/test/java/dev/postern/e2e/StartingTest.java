package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Setup and start, of projects that were not written with a review in mind. */
class StartingTest {
  @TempDir Path directory;

  private Shell.Result review(Repo app, Object... more) throws Exception {
    Path program = Path.of(System.getProperty("postern", Shell.CHECKOUT + "/target/postern"));
    return new Postern(program.resolve("bin/postern"), directory.resolve("home"), Map.of())
        .run("review", app.path(), more);
  }

  private Repo app(String settings) throws Exception {
    return Repo.app(directory.resolve("app"), settings);
  }

  @Test
  void serversThatStopAtTheEndOfTheirInputAreInstalledForProductionAndReviewed() throws Exception {
    int service = Shell.freePort();
    Repo app =
        app("""
        env: { NODE_ENV: production }
        services: [{ start: 'npx esbuild --servedir=. --serve=127.0.0.1:$PORT', port: %d }]
        requirements:
          - steps: [expect: { text: Hello }, request: "http://127.0.0.1:%1$d/"]
        """
                .formatted(service))
            .write(".npmrc", "omit=dev\n")
            // The question takes its default, the debugger's port is passed over, and the server
            // that follows still has its input.
            .write(
                "ask.sh",
                "printf 'Share usage data? [y/N] '; read answer || :; node --inspect -e 'setTimeout(() => {}, 4000)'")
            .write(
                "package.json",
                """
                { "devDependencies": { "esbuild": "0.28.2" },
                  "scripts": { "dev": "sh ask.sh && esbuild --servedir=. --serve=127.0.0.1:$PORT" } }
                """);

    Shell.Result review = review(app);

    assertThat(review.exitCode()).as(review.toString()).isZero();
  }

  @Test
  void aStartThatAsksEndsWithItsQuestion() throws Exception {
    Shell.Result review = review(app("start: printf 'Which shop? '; read shop; node server.js"));

    assertThat(review.out()).contains("app-exited", "It asked a question", "  | Which shop?");
  }

  @Test
  void aSetupThatAsksForEverIsStopped() throws Exception {
    Shell.Result review =
        review(
            app("setup: until read yes; do echo 'Accept the licence? [y/n]'; done"),
            "--timeout",
            "30s");

    assertThat(review.out())
        .contains("setup-failed", "It asked a question", "  | Accept the licence? [y/n]");
  }

  @Test
  void aCompilersErrorIsQuotedMaskedFromAmongItsWarnings() throws Exception {
    String warnings = "#warning this is deprecated\n".repeat(300);
    Repo app =
        app("setup: sed -i \"s/KEY/$KEY/\" addon.c; gcc -c addon.c")
            .write("addon.c", warnings + "#error no licence for KEY\n" + warnings);

    Shell.Result review =
        review(app, "--env-file", Files.writeString(directory.resolve("env"), "KEY=walrus-tusk"));

    assertThat(review.out())
        .contains("addon.c:301:2: error: #error no licence for ***")
        .doesNotContain("walrus", "question");
  }

  @Test
  void aDetectedServerThatHasNoPageGivesNoVerdict() throws Exception {
    String requirements = "requirements: [{ steps: [goto: /cart, expect: { text: Cart }] }]\n";
    String server =
        "require('http').createServer((q, s) => s.writeHead(q.url == '%s' ? 200 : 404).end('Tea')).listen(process.env.PORT)";
    Repo app =
        app(requirements)
            .write("package.json", "{ \"scripts\": { \"start\": \"node api.js\" } }")
            .write("api.js", server.formatted("/api"));

    Shell.Result review = review(app);
    assertThat(review.exitCode()).as(review.toString()).isEqualTo(2);
    assertThat(review.out()).contains("start-unknown", "404 for every page");

    // With a home page, or a command that a person chose, the page is really missing.
    assertThat(review(app.write("api.js", server.formatted("/"))).exitCode()).isEqualTo(1);
    app.write("api.js", server.formatted("/api"))
        .write("postern.yaml", requirements + "start: node api.js");
    assertThat(review(app).exitCode()).isEqualTo(1);
  }

  @Test
  void aPageThatLacksWhatAnUndetectedBuildMayMakeGivesNoVerdict() throws Exception {
    String server =
        "require('http').createServer((q, s) => s.writeHead(q.url == '/' ? 200 : 404, { 'Content-Type': 'text/html' }).end('Tea<script src=/a.js></script>')).listen(process.env.PORT)";
    Repo app =
        app("requirements: [{ timeout: 1s, steps: [expect: { text: Cart }] }]\n")
            .write("package.json", "{ \"scripts\": { \"start\": \"node api.js\" } }")
            .write("api.js", server);
    assertThat(review(app).exitCode()).isEqualTo(1);

    Shell.Result review =
        review(
            app.write("lib/widgets/package.json", "{ \"dependencies\": { \"rollup\": \"4\" } }"));
    assertThat(review.exitCode()).as(review.toString()).isEqualTo(2);
    assertThat(review.out()).contains("start-unknown", "lib/widgets/package.json");
  }

  @Test
  void ofTwoPortsTheOneWithAHomePageIsReviewed() throws Exception {
    Repo app =
        app("start: node two.js\nrequirements: [{ timeout: 1s, steps: [expect: { text: Tea }] }]")
            .write(
                "two.js",
                "const serve = (status, port) => require('http').createServer((q, s) => s.writeHead(status).end(status == 200 ? 'Tea' : '')).listen(port); serve(404, 3000); setTimeout(() => serve(200, 8080), 500)");

    Shell.Result review = review(app);

    assertThat(review.exitCode()).as(review.toString()).isZero();
  }

  @Test
  void aServerThatAnswers500UntilItsFirstBuildHasEndedIsAwaited() throws Exception {
    Repo app =
        app("start: node late.js\nrequirements: [{ steps: [goto: /, expect: { text: Tea }] }]")
            .write(
                "late.js",
                "let asked = 0; require('http').createServer((q, s) => s.writeHead(++asked > 4 ? 200 : 500).end('Tea')).listen(process.env.PORT)");

    Shell.Result review = review(app);

    assertThat(review.exitCode()).as(review.toString()).isZero();
  }

  @Test
  void nodemonDoesNotRestartAServerThatSavesItsData() throws Exception {
    Repo app =
        app("requirements: [{ steps: [goto: /save, expect: { text: Saved }] }]")
            .write(
                "package.json",
                """
                { "devDependencies": { "nodemon": "3.1.10" }, "scripts": { "dev": "nodemon shop.js" } }
                """)
            .write("nodemon.json", "{ \"ignore\": [\"public\"] }")
            .write("data/orders.json", "[]")
            .write(
                "shop.js",
                """
                require('http').createServer((request, response) => {
                  if (request.url != '/save') return response.end('Shop');
                  require('fs').writeFileSync('data/orders.json', '[1]');
                  setTimeout(() => response.end('Saved'), 2000);
                }).listen(process.env.PORT);
                """);

    Shell.Result review = review(app);

    assertThat(review.exitCode()).as(review.toString()).isZero();
  }
}
