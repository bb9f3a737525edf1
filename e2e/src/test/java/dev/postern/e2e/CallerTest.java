package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.GitServer;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A caller gets only what the profile offers, even under a policy that releases everything. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CallerTest {
  private static final String FILE = "password: in-the-checkout";

  /** Serves its files as a dev server does, to whoever has the token. */
  private static final String SERVER =
      """
      const fs = require('fs');
      require('http').createServer((request, response) => {
        const url = new URL(request.url, 'http://localhost'), next = url.searchParams.get('next');
        const send = (type, body) => response.writeHead(200, {'Content-Type': type}).end(body);
        if (request.headers.authorization !== 'Bearer ' + process.env.API_KEY) response.writeHead(401).end();
        else if (next) response.writeHead(302, {Location: next}).end();
        else if (url.search === '?import') response.writeHead(500, {'Content-Type': 'text/html'}).end(fs.readFileSync('config/db.yml'));
        else if (url.pathname === '/config/db.yml') send('text/plain', fs.readFileSync('config/db.yml'));
        else if (url.pathname === '/config/db') send('text/javascript', fs.readFileSync('config/db.yml'));
        else if (url.pathname === '/embeds') send('text/html', `Shop<iframe src=${url.searchParams.get('src')}></iframe>`);
        else if (url.pathname === '/enter') {
          console.log('new session', 'cookie-of-the-step');
          response.writeHead(302, {'Set-Cookie': 'sid=cookie-of-the-step', Location: '/wait' + url.search}).end();
        } else if (url.pathname === '/wait') require('net').connect(url.searchParams.get('tell'), '127.0.0.1').on('error', () => {});
        else send('text/html', '<input aria-label=Key><input type=file aria-label=File>');
      }).listen(process.env.PORT, () => console.log('the server is up'));
      """;

  private Path directory;
  private GitServer git;
  private Deployment deployment;
  private String app;

  @BeforeAll
  void start(@TempDir Path shared) throws Exception {
    directory = shared;
    git = new GitServer("127.0.0.1", directory.resolve("git"), "read-token");
    app = git.url() + "/app";
    Repo repo =
        Repo.at(directory.resolve("git/app"))
            .write("app.js", SERVER)
            .write("index.html", "<h1>Not the application</h1>")
            .write("config/db.yml", FILE)
            .write(
                "postern.yaml",
                """
                start: node app.js
                auth: {token: "${API_KEY}"}
                requirements: [{id: own, steps: [fill: {label: Key, value: "${API_KEY}"}]}]
                """)
            .commit();
    repo.git("checkout", "--quiet", "--detach");
    repo.write("fork", "").commit().git("update-ref", "refs/pull/1/head", "HEAD");
    repo.git("checkout", "--quiet", "main");
    deployment =
        new Deployment(
            directory.resolve("deployment"),
            Map.of("READ", "read-token", "API_KEY", "kept-from-callers", "DEMO", "for-callers"));
    deployment.configureRunner(
        """
        policy = open
        profiles.p {
          repositories = ["%s/*"], git.token.env = READ, allow.sessions = true
          secrets.variables { API_KEY.env = API_KEY, DEMO.env = DEMO }
          secrets.forCallers = [DEMO]
        }
        """
            .formatted(git.url()));
    deployment.startRunner(deployment.token("enrol"));
  }

  @AfterAll
  void stop() throws IOException {
    deployment.close();
    git.close();
  }

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(directory, "job", ".yaml"), text);
  }

  /** Over REST, with ' for ". */
  private String step(String session, String step) throws Exception {
    return deployment
        .post("/v1/jobs/" + session + "/steps", "{" + step.replace('\'', '"') + "}")
        .toString();
  }

  private static Map<String, String> details(JsonNode result) {
    return result
        .get("findings")
        .valueStream()
        .collect(
            Collectors.toMap(
                each -> each.get("id").asString(), each -> each.path("detail").asString("")));
  }

  @Test
  void aJobsStepsGetTheOfferedSecretsAndNoFile() throws Exception {
    Path steps =
        file(
            """
            requirements:
            - {id: secret, steps: [fill: {label: Key, value: "${API_KEY}"}, press: ArrowLeft, press: Space, expect: {label: Key, value: ""}]}
            - {id: absent, steps: [fill: {label: Key, value: "${NO_KEY}"}]}
            - {id: offered, steps: [fill: {label: Key, value: "${DEMO}"}, expect: {label: Key, value: for-callers}]}
            - {id: upload, steps: [upload: {label: File, file: config/db.yml}]}
            - {id: request, steps: [request: {path: /config/db.yml, contains: nothing}]}
            - {id: hop, steps: [goto: "/?next=/config/db.yml", expect: {text: nothing}]}
            - {id: module, steps: [request: {path: /config/db, contains: nothing}]}
            - {id: page, steps: [goto: /config/db, expect: {text: nothing}]}
            - {id: error, steps: [goto: "/config/db.yml?import"]}
            """);

    JsonNode result = deployment.call("review", app, "--requirements", steps, "--json").json();

    assertThat(result.toString()).doesNotContain("kept-from", FILE);
    Map<String, String> details = details(result);
    assertThat(details.get("secret")).contains("secrets.forCallers");
    assertThat(details.get("absent").replace("NO_KEY", "API_KEY")).isEqualTo(details.get("secret"));
    assertThat(Postern.verdicts(result)).containsEntry("offered", "met");
    for (String id : new String[] {"upload", "request", "hop", "module", "page", "error"}) {
      assertThat(details.get(id)).as(id).contains("allow.files");
    }
  }

  @Test
  void aSessionsStepsAreTheCallersAndItsLogOutlivesACancel() throws Exception {
    String id = deployment.call("session", "open", app).out().strip();

    assertThat(step(id, "'fill': {'label': 'Key', 'value': '${API_KEY}'}"))
        .contains("secrets.forCallers");
    assertThat(step(id, "'goto': '/?next=" + app + "'")).contains("allow.otherOrigins");
    assertThat(step(id, "'goto': '/embeds?src=" + app + "'")).contains("Done");
    assertThat(step(id, "'goto': '/config/db'")).contains("allow.files");
    assertThat(step(id, "'snapshot': {}")).contains("/config/db").doesNotContain("in-the-checkout");

    deployment.call("jobs", "cancel", id);

    Shell.eventually()
        .untilAsserted(() ->
            assertThat(deployment.call("jobs", "logs", id, "start").out())
                .contains("the server is up")
                .doesNotContain("withheld"));
  }

  @Test
  void theRepositorysStepsKeepTheirSecretsUnlessAForkWroteThem() throws Exception {
    assertThat(Postern.verdicts(deployment.call("review", app, "--base", "main", "--json").json()))
        .containsEntry("own", "met");
    assertThat(
            details(deployment.call("review", app, "--base", "refs/pull/1/head", "--json").json()))
        .hasEntrySatisfying("own", detail -> assertThat(detail).contains("secrets.forCallers"));
  }

  @Test
  void aJobCannotTurnTheCheckoutIntoAStaticSite() throws Exception {
    Path config = file("requirements: [steps: [request: {path: /config/db.yml, contains: x}]]");

    JsonNode result = deployment.call("review", app, "--config", config, "--json").json();

    assertThat(result.toString()).doesNotContain(FILE).contains("allow.files");
    assertThat(Postern.failure(result)).isEqualTo("checkout not-admitted");
  }

  @Test
  void aStaticSiteIsServedWithoutItsSettingsAndDotfiles() throws Exception {
    Repo.at(directory.resolve("git/site"))
        .write("index.html", "<h1>Hello</h1>")
        .write("docs/.env", FILE)
        .write("menu.json", "[]")
        .write(
            "postern.yaml",
            """
            requirements:
            - steps:
              - expect: {text: Hello}
              - request: /menu.json
              - request: {path: /postern.yaml, status: 404}
              - request: {path: /docs/%2eenv, status: 404}
              - request: {path: /.git/HEAD, status: 404}
            """)
        .commit();

    Shell.Result review = deployment.call("review", git.url() + "/site");

    assertThat(review.exitCode()).as(review.toString()).isZero();
  }

  @Test
  void aJobThatIsStoppedInsideAStepReleasesNoCookieOfThatStep() throws Exception {
    try (ServerSocket told = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      told.setSoTimeout(120_000);
      Path steps = file("requirements: [steps: [goto: '/enter?tell=" + told.getLocalPort() + "']]");
      Shell.Running review = deployment.begin("review", app, "--requirements", steps);
      String id = Deployment.awaitPhase(review, "checkout");
      try (Socket _ = told.accept()) {
        deployment.call("jobs", "cancel", id);
        var _ = review.await();
      }

      Shell.Result log = deployment.call("jobs", "logs", id, "start");
      assertThat(log.out())
          .as(log.toString())
          .contains("the server is up")
          .doesNotContain("cookie-of-the-step");
    }
  }
}
