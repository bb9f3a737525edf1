package dev.postern.agent.plan;

import static dev.postern.agent.plan.TestCheckout.CLUSTER;
import static dev.postern.agent.plan.TestCheckout.inputs;
import static dev.postern.agent.plan.TestCheckout.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The services of a Compose file that do their work and exit. */
class ComposeTasksTest {
  private static final String DATABASE = "db: { image: postgres }";

  @TempDir Path root;
  private TestCheckout checkout;

  @BeforeEach
  void start() throws Exception {
    checkout = new TestCheckout(root).express("").file("m.js", "");
  }

  private void awaited(String task, String other) throws Exception {
    checkout.compose(
        """
        services:
          web: { build: ., depends_on: { task: { condition: service_completed_successfully } } }
          task: { %s }
          %s
        """
            .formatted(task, other));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", DATABASE})
  void anAwaitedTaskRunsWithItsOwnVariablesWhateverItIsCalled(String other) throws Exception {
    awaited("build: ., command: node m.js, environment: { KEY: 'a ${API_KEY}' }", other);

    assertThat(checkout.plan("", inputs(Map.of(), Set.of("API_KEY"))).settings().getServicesList())
        .last()
        .isEqualTo(
            service(
                "{ name: task, directory: '', start: node m.js, once: true, env: { KEY: 'a ${API_KEY}' } }"));
  }

  @Test
  void aTaskInADirectoryWithNoServerIsInstalledAndRunsBeforeTheServers() throws Exception {
    Files.delete(root.resolve("package.json"));
    checkout
        .vite("web")
        .express("api")
        .file("api/m.js", "")
        .file("schema/requirements.txt", "alembic")
        .compose(
            """
            services:
              web: { build: web, ports: ["5173:5173"], depends_on: [api] }
              api: { build: api, ports: ["3000:3000"], depends_on: [db] }
              seed: { build: api, command: node m.js, depends_on: [api] }
              migrate: { build: schema, command: alembic upgrade head, depends_on: [db] }
              db: { image: postgres }
            """);
    Plan plan = checkout.plan();

    assertThat(checkout.serviceNames()).containsExactly("db", "migrate", "api", "seed");
    assertThat(plan.settings().getServices(1).getSetup()).contains("requirements.txt");
    assertThat(plan.settings().getServices(1).getStart()).endsWith("-m alembic upgrade head");
    assertThat(plan.runtime().family()).isEqualTo("python");
  }

  @Test
  void aTaskThatSeedsFollowsTheDetectedMigrationAndOneThatMigratesReplacesIt() throws Exception {
    checkout.node("", "'start': 'node a.js', 'migrate': 'knex up', 'seed': 'node m.js'", "express");
    awaited("build: ., command: npm run seed", DATABASE);
    Settings seeds = checkout.settings();
    assertThat(seeds.getServices(1).getPrepare()).isEqualTo("npm run migrate");
    assertThat(seeds.hasPrepare()).isFalse();

    awaited("build: ., command: npm run migrate", DATABASE);
    Settings migrates = checkout.settings();
    assertThat(migrates.getServicesList()).noneMatch(Service::hasPrepare);
    assertThat(migrates.hasPrepare()).isFalse();
  }

  @Test
  void waitingAndPrintingAreLeftOutOfATask() throws Exception {
    awaited(
        "build: ., command: [sh, -c, 'until nc -z db 5432; do sleep 1; done; node m.js > /dev/null 2>&1 && echo ok']",
        DATABASE);

    assertThat(checkout.settings().getServices(1).getStart()).isEqualTo("node m.js");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "build: ., command: /usr/bin/own-tool",
        "build: ., command: [sh, -c, 'node m.js && /usr/bin/own-tool']",
        "build: sql",
        "build: ., command: node m.js, environment: { DATABASE_URL: 'host=127.0.0.1 port=55439' }",
        "build: ., command: node m.js, environment: { DATABASE_URL: 'postgres://db/a?host=127.0.0.1&port=55439' }",
        "build: ., command: node m.js, environment: { DATABASE_URL: 'postgres://db/a?host=db.corp.example' }",
        "image: flyway/flyway, depends_on: [db], environment: { FLYWAY_URL: 'jdbc:postgresql://db.corp.example/a' }"
      })
  void anAwaitedTaskThatCannotRunFailsTheJobUnlessPrepareReplacesIt(String task) throws Exception {
    checkout.file("sql/Dockerfile", "FROM alpine\nRUN apk add own-tool");
    awaited(task, DATABASE);

    assertThatThrownBy(checkout::plan).hasMessageContaining("task must complete");
    assertThat(checkout.plan("prepare: ''", CLUSTER).settings().getServicesList())
        .extracting(Service::getName)
        .containsExactly("db");
  }

  @Test
  void withNoDatabaseAmongTheServicesOnlyAFileIsMigrated() throws Exception {
    checkout.compose(
        """
        services:
          web: { build: ., command: [sh, -c, "npm run migrate && npm start"] }
          seed: { build: ., command: npm run seed }
        """);
    String scripts = "'start': 'node a.js', 'migrate': 'knex up', 'seed': 'node m.js'";

    Service seed = checkout.node("", scripts, "express", "sqlite3").settings().getServices(0);
    assertThat(seed.getPrepare()).isEqualTo("npm run migrate");
    assertThat(seed.getStart()).isEqualTo("npm run seed");

    Plan withDriver = checkout.node("", scripts, "express", "pg").plan();
    assertThat(withDriver.settings().getServicesList()).isEmpty();
    assertThat(withDriver.settings().hasPrepare()).isFalse();
    assertThat(withDriver.warnings()).hasSize(2).allMatch(each -> each.contains("has a driver"));
  }

  @Test
  void aTaskThatOnlySetsOwnersIsLeftOut() throws Exception {
    awaited("image: alpine, command: \"sh -c 'mkdir -p /data && chown -R 1001 /data'\"", DATABASE);
    assertThat(checkout.plan("", CLUSTER).settings().getServicesList())
        .extracting(Service::getName)
        .containsExactly("db");

    awaited("image: alpine, command: \"sh -c 'chown -R 1001 /data && ./check'\"", DATABASE);
    assertThat(checkout.plan("", CLUSTER).settings().getServicesList())
        .extracting(Service::getName)
        .contains("task");
  }
}
