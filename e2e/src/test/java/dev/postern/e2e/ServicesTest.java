package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Services, prepare and routes on the local driver, with the machine's own servers. */
class ServicesTest {
  private static final Path FIXTURES = Shell.CHECKOUT.resolve("e2e/src/test/resources/services");

  @TempDir Path directory;

  private Repo app(String settings) throws Exception {
    return Repo.app(directory.resolve("app"), settings)
        .write("commands.js", Files.readString(FIXTURES.resolve("commands.js")))
        .write("api.js", Files.readString(FIXTURES.resolve("api.js")));
  }

  private Shell.Result review(Repo app, Object... more) throws Exception {
    Object[] options = Stream.concat(Stream.of("--out", out()), Stream.of(more)).toArray();
    return Postern.in(directory.resolve("home")).run("review", app.path(), options);
  }

  private Path out() {
    return directory.resolve("out");
  }

  private JsonNode result() {
    return Shell.JSON.readTree(out().resolve("result.json"));
  }

  private Path log(String name) {
    return out().resolve("artifacts").resolve(name);
  }

  @Test
  void theUsualServersAreReachedByNameAndGetOnlyTheSecretsThatTheyName() throws Exception {
    // Stands for the developer's own database, on the port that the service has too.
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Repo app =
          app("""
          services:
            - name: db
              image: postgres:17
              port: %d
              published: [15432]
              env: { POSTGRES_USER: shop, POSTGRES_PASSWORD: "${DB_PASSWORD}", POSTGRES_DB: teas }
              command: [postgres, -c, max_connections=23]
              volumes: ["schema.sql:/docker-entrypoint-initdb.d/1.sql"]
            - name: my_sql
              image: mysql:8.4
              env: { MYSQL_ROOT_PASSWORD: root, MYSQL_DATABASE: teas, MYSQL_USER: shop, MYSQL_PASSWORD: "it's" }
              command: [--mysql-native-password=ON]
              volumes: ["sql:/docker-entrypoint-initdb.d"]
            - { name: cache, aliases: [shop-cache], image: "valkey/valkey:8", command: [valkey-server, --requirepass, open] }
          env:
            URL: "postgres://shop:${DB_PASSWORD}@db:%1$d/teas"
            SHOW_teas: psql "$URL" -Atc "select string_agg(name, ',' order by name) || ' ' || current_setting('max_connections') from teas"
            SHOW_published: psql "postgres://shop:$DB_PASSWORD@localhost:15432/teas" -Atc "select count(*) || ' teas' from teas"
            SHOW_wrong: psql postgres://shop:wrong@db:%1$d/teas -c ''
            SHOW_seen: >-
              psql "$URL" -qAtc "create temp table seen (line text); copy seen from program 'env; cat ../../app/*.sh /proc/*/environ | tr -cd [:alnum:]-';
              select count(*) filter (where line like '%%walrus%%') || ' of ' || (count(*) > 5) from seen"
            SHOW_mysql: mariadb --no-defaults -h my_sql -u shop "-pit's" teas -Ne 'select name from teas'
            SHOW_cache: redis-cli -h shop-cache -a open --no-auth-warning incrby visits 41
          prepare: psql "$URL" -c "insert into teas values ('Oolong'), ('assam')"
          start: node commands.js
          requirements:
            - { id: teas, steps: [goto: /teas, expect: { text: "assam,Oolong,Sencha 23" }] }
            - { id: published, steps: [goto: /published, expect: { text: 3 teas }] }
            - { id: wrong, steps: [goto: /wrong, expect: { text: password authentication failed }] }
            - { id: seen, steps: [goto: /seen, expect: { text: 0 of true }] }
            - { id: mysql, steps: [goto: /mysql, expect: { text: Sencha }] }
            - { id: cache, steps: [goto: /cache, expect: { text: "41" }] }
          """
                  .formatted(own.getLocalPort()))
              .write(
                  "schema.sql",
                  "create table teas (name text); insert into teas values ('Sencha');")
              .write("sql/1.sql", "create table teas (name text);\r\n")
              .write("sql/2.sql", "insert into teas values ('Sencha');");
      Path secrets =
          Files.writeString(directory.resolve("env"), "DB_PASSWORD=otter-pelt\nOTHER=walrus-tusk");

      Shell.Result review = review(app, "--env-file", secrets);

      assertThat(review.exitCode()).as(review.toString()).isZero();
      assertThat(log("service-db.log")).content().contains("ready to accept connections");
      assertThat(log("service-cache.log")).content().contains("Ready to accept connections");
      assertThat(log("start.log")).content().doesNotContain("to accept connections", "otter");
      assertThat(Shell.processesWith("max_connections=23")).isEmpty();
    }
  }

  private Repo appWithTask(String script) throws Exception {
    return app("requirements: [{ steps: [goto: /made, expect: { text: 10 letters }] }]")
        .write("package.json", "{ \"scripts\": { \"start\": \"node commands.js\" } }")
        .write("tools/package.json", "{}")
        .write("tools/make.js", script)
        .write(
            "compose.yaml",
            """
            services:
              web:
                build: .
                environment: { SHOW_made: cat made.txt, THEME: "${THEME}" }
                depends_on: { make: { condition: service_completed_successfully } }
              make: { build: tools, command: node make.js, environment: { KEY: "${API_KEY}" } }
            """);
  }

  @Test
  void anAwaitedTaskRunsFirstWithItsSecretAndItsFailureIsTheJobs() throws Exception {
    Path secrets = Files.writeString(directory.resolve("env"), "API_KEY=otter-pelt");
    Repo app =
        appWithTask(
            "require('fs').writeFileSync('../made.txt', process.env.KEY.length + ' letters')");

    Shell.Result passed = review(app, "--env-file", secrets);
    assertThat(passed.exitCode()).as(passed.toString()).isZero();

    Shell.Result failed =
        review(app.write("tools/make.js", "process.exit(3)"), "--env-file", secrets);
    assertThat(failed.exitCode()).isNotZero();
    assertThat(result().toString())
        .contains("prepare-failed", "The service make exited with", "are empty: THEME");
  }

  @Test
  void withNoIsolationAVariableGetsTheServicesAddress() throws Exception {
    Repo app =
        app(
            """
            services: [{ name: db, image: postgres, port: %d, env: { POSTGRES_PASSWORD: test } }]
            env: { URL: "postgres://postgres:test@db:%1$d/postgres", SHOW_sum: psql "$URL" -Atc 'select 6 * 7' }
            start: node commands.js
            requirements: [steps: [goto: /sum, expect: { text: "42" }]]
            """
                .formatted(Shell.freePort()));

    Shell.Result review = review(app, "--no-isolation");

    assertThat(review.exitCode()).as(review.toString()).isZero();
  }

  @Test
  void aServiceThatEndsDuringTheReviewIsTheFailureAndNotTheBranchsPage() throws Exception {
    Repo app =
        app(
            """
            services: [{ name: cache, image: redis }]
            env: { SHOW_stop: redis-cli -h cache shutdown nosave; echo stopped, SHOW_ping: redis-cli -h cache ping }
            start: node commands.js
            requirements: [steps: [goto: /stop, goto: /ping, { expect: { text: PONG }, timeout: 1s }]]
            """);

    Shell.Result review = review(app);

    assertThat(Postern.failure(result())).as(review.toString()).isEqualTo("review service-failed");
    assertThat(review.out())
        .contains("The service cache (redis) exited with code 0 while the job ran");
    assertThat(Postern.verdicts(result())).doesNotContainValue("unmet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          services: [{ name: db, image: postgres }]                   | start service-failed      | Set POSTGRES_PASSWORD
          services: [{ name: mail, image: mail.example/catcher }]     | setup service-unavailable | mail has the image mail.example/catcher
          services: [{ name: c, image: redis, volumes: ["out:/x"] }]  | setup invalid-config      | the repository has no file or directory out
          services: [{ name: db, image: postgres, env: { POSTGRES_PASSWORD: a }, volumes: ["index.html:/docker-entrypoint-initdb.d/1.sql"] }] | start service-failed | exited with code 3
          services: [{ name: db, image: mysql, env: { MYSQL_ROOT_PASSWORD: a }, volumes: ["index.html:/docker-entrypoint-initdb.d/1.sql"] }] | start service-failed | exited with code 1
          prepare: echo no such column; exit 3                        | start prepare-failed      | no such column
          """)
  void aFailureNamesItsCause(String settings, String failure, String said) throws Exception {
    Repo app = app(settings);
    Files.createSymbolicLink(app.path().resolve("out"), Path.of("/etc"));

    Shell.Result review = review(app.commit());

    assertThat(Postern.failure(result())).as(review.toString()).isEqualTo(failure);
    assertThat(review.out()).contains(said);
  }

  @Test
  void routesLeadRequestsAndWebSocketsToServices() throws Exception {
    Repo app =
        app("""
        services:
          - { name: seed, start: echo seeded >>order, once: true }
          - { name: api, start: node api.js, port: 3000, env: { WHO: api }, prepare: echo api >>order }
          - { name: admin, start: node api.js, port: 3001, env: { WHO: admin }, healthcheck: [curl, -f, "http://admin:3001/"] }
        routes: { /api: api, /api/admin/: admin/v2/, /api/help: localhost }
        prepare: echo app >>order; test "$(cat order | xargs)" = "seeded api app"
        requirements:
          - steps:
              - expect: { text: "api got POST /api/teas?a=1 with 300000 bytes" }
              - expect: { text: admin got GET /v2/users with 0 bytes }
              - expect: { text: api heard /api/live }
              - goto: /api/help
              - expect: { role: heading, name: Shop }
              - goto: /apiary
              - expect: { role: heading, name: Shop }
        """)
            .write(
                "index.html",
                """
                <h1>Shop</h1>
                <script type="module">
                const show = text => document.body.append(Object.assign(document.createElement('p'), { textContent: text }));
                show(await (await fetch('/api/teas?a=1', { method: 'POST', body: 'x'.repeat(300000) })).text());
                show(await (await fetch('/api/admin/users')).text());
                const socket = new WebSocket(`ws://${location.host}/api/live`);
                socket.onopen = () => socket.send('hello');
                socket.onmessage = event => show(event.data);
                </script>
                """);

    Shell.Result review = review(app);

    assertThat(review.exitCode()).as(review.toString()).isZero();
    assertThat(Postern.verdicts(result())).doesNotContainKey("builtin.port");
  }
}
