package dev.postern.agent.plan;

import static dev.postern.agent.plan.TestCheckout.CLUSTER;
import static dev.postern.agent.plan.TestCheckout.inputs;
import static dev.postern.agent.plan.TestCheckout.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compose files are read as the Compose specification says. */
class ComposeSyntaxTest {
  private static final String DATABASE = "services:\n  db:\n    image: postgres:17\n";

  @TempDir Path outer;
  private TestCheckout checkout;

  @BeforeEach
  void writeAnApplication() throws IOException {
    checkout = new TestCheckout(outer.resolve("checkout")).express("");
  }

  private Service first() throws Exception {
    return checkout.settings().getServices(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          $SET-${SET}x                     | a-ax
          <${UNSET}>                       | <>
          ${EMPTY:-d}${EMPTY-e}${UNSET-f}  | df
          ${EMPTY:+a}${EMPTY+b}${UNSET+c}  | b
          ${UNSET:-${EMPTY:-${SET}}}z      | az
          ${UNSET:-{json}}                 | {json}
          ${SET:-${UNSET:?unused}}         | a
          <${EMPTY?}>                      | <>
          $$SET $ $1 $${UNSET}             | $SET $ $1 ${UNSET}
          ${DERIVED} ${QUOTED} ${ESCAPED}  | a/b $SET $SET
          ${PATH:-none}                    | none
          """)
  void variablesAreInterpolated(String template, String expected) throws Exception {
    checkout
        .file(
            ".env",
            "SET=a\r\nEMPTY=\r\nDERIVED=${SET}/b # why\r\nQUOTED='$SET'\r\nESCAPED: \"\\$SET\"")
        .compose(DATABASE + "    environment:\n      V: '" + template + "'");
    assertThat(first().getEnvMap()).containsEntry("V", expected);
    assertThat(String.join("", checkout.plan().warnings()).contains("are empty: UNSET."))
        .isEqualTo(template.equals("<${UNSET}>"));
  }

  @Test
  void aSecretIsOnlyNamedAndTheJobsVariablesWin() throws Exception {
    checkout
        .file(".env", "TAG=15\nPASSWORD=mine\nMODE=file")
        .compose(
            """
            services:
              db:
                image: postgres:${TAG}
                environment: [POSTGRES_PASSWORD=$PASSWORD, MODE, NOWHERE, "SHELL_TEXT=$${PASSWORD} $${TAG}"]
                healthcheck: { test: "check $PASSWORD" }
              web:
                build: .
                environment: { URL: "postgres://u:${PASSWORD:-x}@db", MODE: own, TAG: own, KEPT: own }
            """);
    Settings settings =
        checkout
            .plan("env: { MODE: given }", inputs(Map.of("TAG", "16"), Set.of("PASSWORD")))
            .settings();

    assertThat(settings.getServices(0))
        .isEqualTo(
            service(
                "{ name: db, image: 'postgres:16', port: 5432, env: { POSTGRES_PASSWORD: '${PASSWORD}', MODE: given, SHELL_TEXT: '$${PASSWORD} $${TAG}' } }"));
    assertThat(settings.getEnvMap())
        .isEqualTo(Map.of("URL", "postgres://u:${PASSWORD}@db", "MODE", "given", "KEPT", "own"));
  }

  @Test
  void environmentWinsOverEnvFilesAndALaterFileOverAnEarlierOne() throws Exception {
    checkout
        .file("a.env", "A=1\nB=1\nC=1")
        .file("b.env.example", "B=2\nC=2\nD=${A}")
        .compose(
            DATABASE
                + """
                    env_file: [a.env, { path: b.env }, { path: none.env, required: false }]
                    environment:
                      C: ${UNSET:-3}
                      E: True
                """);
    assertThat(first().getEnvMap())
        .isEqualTo(Map.of("A", "1", "B", "2", "C", "3", "D", "1", "E", "true"));
    assertThat(checkout.plan().notes())
        .containsExactly("There is no b.env, so b.env.example is read in its place.");
  }

  @Test
  void theFirstUsualNameIsReadWithItsOverrideFile() throws Exception {
    checkout
        .file("docker-compose.yml", "services: { other: { image: redis } }")
        .file("init.sql", "")
        .file(
            "compose.yml",
            """
            x-base: &base { image: "postgres:17", environment: [A=1, B=1] }
            services:
              db:
                <<: *base
                command: [postgres, -c, fsync=off]
                ports: ["5433:5432"]
                volumes: [/one, "./init.sql:/two"]
                container_name: main
              gone: { image: redis }
            """)
        .file(
            "compose.override.yaml",
            """
            services:
              db:
                environment: { B: 2 }
                command: [postgres]
                ports: !override ["5434:5432"]
                volumes: [/two]
                container_name: !reset null
              gone: !reset
            """);
    assertThat(checkout.settings().getServicesList())
        .containsExactly(
            service(
                "{ name: db, image: 'postgres:17', port: 5432, published: [5434], env: { A: 1, B: 2 }, command: [postgres], volumes: [/one, /two] }"));
    assertThat(
            checkout
                .plan("compose: docker-compose.yml", CLUSTER)
                .settings()
                .getServices(0)
                .getName())
        .isEqualTo("other");
    assertThat(checkout.plan("compose: false", CLUSTER).settings().getServicesList()).isEmpty();
    assertThat(
            checkout
                .plan("services: [{ name: own, image: redis }]", CLUSTER)
                .settings()
                .getServicesList())
        .extracting(Service::getName)
        .containsExactly("own");
  }

  @Test
  void extendedAndIncludedFilesKeepTheirOwnDirectories() throws Exception {
    checkout
        .file("base/init.sql", "")
        .file(
            "base/common.yaml",
            "services: { sql: { image: mysql, volumes: ['./init.sql:/init.sql'], environment: [A=1] } }")
        .file("cache/.env", "TAG=8")
        .file("cache/compose.yaml", "services: { cache: { image: 'redis:$TAG' } }")
        .compose(
            """
            include: [cache/compose.yaml]
            services:
              db: { extends: { file: base/common.yaml, service: sql }, environment: { B: 2 } }
            """);
    assertThat(checkout.settings().getServicesList())
        .containsExactly(
            service("{ name: cache, image: 'redis:8', port: 6379 }"),
            service(
                "{ name: db, image: mysql, port: 3306, env: { A: 1, B: 2 }, volumes: ['base/init.sql:/init.sql'] }"));
  }

  @Test
  void servicesStartInTheOrderOfTheirDependencies() throws Exception {
    checkout.compose(
        """
        services:
          web:
            build: .
            links: ["db:database"]
            depends_on: { load: { condition: service_completed_successfully }, extra: { required: false } }
          load:
            image: tools.example/loader
            entrypoint: sh -c 'load "a b"' && ignored
            depends_on: { db: { condition: service_healthy } }
          db:
            image: postgres
            hostname: sql
            networks: { default: { aliases: [store] } }
            healthcheck: { test: [CMD-SHELL, "pg_isready -U $$POSTGRES_USER"] }
          extra: { image: redis, profiles: [cache] }
        """);
    Settings settings = checkout.settings();
    assertThat(checkout.serviceNames()).containsExactly("db", "load");
    assertThat(settings.getServices(0).getAliasesList())
        .containsExactly("sql", "store", "database");
    assertThat(settings.getServices(0).getHealthcheckList())
        .containsExactly("sh", "-c", "pg_isready -U $POSTGRES_USER");
    assertThat(settings.getServices(1).getOnce()).isTrue();
    assertThat(settings.getServices(1).getDependsOnList()).containsExactly("db");
    assertThat(settings.getServices(1).getEntrypointList())
        .containsExactly("sh", "-c", "load \"a b\"");
    assertThat(
            checkout
                .plan("env: { COMPOSE_PROFILES: cache }", CLUSTER)
                .settings()
                .getServicesCount())
        .isEqualTo(3);
  }

  @Test
  void mountsBecomeCopiesAndEmptyDirectories() throws Exception {
    checkout
        .file("sql/1.sql", "")
        .file("data/.gitkeep", "")
        .file("password.txt", "")
        .compose(
            DATABASE
                + """
                    volumes:
                      - ./data:/var/lib/postgresql/data
                      - ${PWD}/sql/:/docker-entrypoint-initdb.d/:ro
                      - { type: bind, source: ./missing, target: /backups }
                      - ./missing.conf:/etc/my.conf
                      - ~/logs:/var/log
                      - /etc/localtime:/etc/localtime:ro
                      - named:/named
                    tmpfs: /scratch:size=1m
                    secrets: [password]
                secrets: { password: { file: password.txt } }
                """);
    assertThat(first().getVolumesList())
        .containsExactly(
            "sql:/docker-entrypoint-initdb.d",
            "/backups",
            "/var/log",
            "/named",
            "/scratch",
            "password.txt:/run/secrets/password");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          env_file: ../outside.env                        | line 4: env_file names ../outside.env, which is outside the repository
          env_file: /etc/hostname                         | line 4: env_file names /etc/hostname, which is outside
          env_file: ~/.env                                | line 4: env_file names ~/.env, which is outside
          env_file: link.env                              | line 4: env_file names link.env, which the repository does not have
          extends: {file: ../outside.env, service: a}     | line 4: extends names ../outside.env, which is outside
          extends: {file: link.env, service: a}           | line 4: the repository has no file link.env
          extends: db                                     | line 4: extends goes in a circle
          volumes: ['../outside.env:/a.conf']             | line 4: db mounts ../outside.env, which is not a file of the repository
          volumes: ['/var/run/docker.sock:/d.sock']       | line 4: db mounts the host's docker.sock
          depends_on: [db]                                | line 2: depends_on goes in a circle: db, db
          depends_on: [nothing]                           | line 2: db depends on nothing, which is not a service
          environment: {A: '${B:?set B}'}                 | line 4: B has no value (set B)
          environment: {A: '${B'}                         | line 4: ${ must start
          environment: [A: 1]                             | line 4: expected NAME=value
          command: echo 'a                                | line 4: a quote is never closed
          ports: ['70000:5432']                           | line 4: a port must be a number
          healthcheck: {test: [pg_isready]}               | line 4: a test that is a list starts with CMD
          image: again                                    | line 4: image is given twice
          """)
  void anErrorNamesItsFileAndLine(String line, String message) throws Exception {
    Files.createSymbolicLink(
        checkout.root().resolve("link.env"),
        Files.writeString(outer.resolve("outside.env"), "A=1"));
    checkout.compose(DATABASE + "    " + line);
    assertThatThrownBy(checkout::plan)
        .hasMessageStartingWith("compose.yaml, " + message)
        .hasMessageContaining("compose: false");
  }

  @ParameterizedTest
  @CsvSource({
    "https://git.example/a.git, outside the repository",
    "git@git.example:a.git, outside the repository",
    "compose.yaml, 'include goes in a circle: compose.yaml, compose.yaml'"
  })
  void anIncludeStaysInTheRepository(String path, String message) throws Exception {
    checkout.compose("include: ['" + path + "']");
    assertThatThrownBy(checkout::plan).hasMessageContaining(message);
  }

  @Test
  @Timeout(20)
  void whatGrowsWithoutBoundsIsRefused() throws Exception {
    StringBuilder aliases = new StringBuilder("x-0: &a0 [a, a]\n");
    StringBuilder variables = new StringBuilder("V0=ab\n");
    for (int level = 1; level < 25; level++) {
      aliases.append("x-%d: &a%<d [*a%d, *a%<d]\n".formatted(level, level - 1));
      variables.append("V%d=$V%d$V%<d\n".formatted(level, level - 1));
      checkout.file(level + ".yaml", "include: [%d.yaml, %<d.yaml]".formatted(level + 1));
    }
    assertThatThrownBy(checkout.compose(aliases + DATABASE)::plan)
        .hasMessageContaining("200,000 values");
    assertThatThrownBy(checkout.compose("include: [1.yaml]")::plan)
        .hasMessageContaining("more than 8 deep");
    checkout
        .file("wide.yaml", "include: [" + "leaf.yaml, ".repeat(5000) + "]")
        .file("leaf.yaml", DATABASE);
    assertThatThrownBy(checkout.compose("include: [wide.yaml]")::plan)
        .hasMessageContaining("more than 32 Compose files");
    checkout.compose(DATABASE + "    command: '" + "${A:-".repeat(20) + "}".repeat(20) + "'");
    assertThatThrownBy(checkout::plan).hasMessageContaining("more than 16 deep");
    checkout.compose(DATABASE).file(".env", variables.toString());
    assertThatThrownBy(checkout::plan)
        .hasMessageContaining(".env, line 17: a value is longer than 100 KiB");
  }
}
