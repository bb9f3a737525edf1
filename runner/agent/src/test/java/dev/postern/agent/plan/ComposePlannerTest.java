package dev.postern.agent.plan;

import static dev.postern.agent.plan.TestCheckout.CLUSTER;
import static dev.postern.agent.plan.TestCheckout.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.ProjectFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of each kind of service, and that "postern init" writes the same down. */
class ComposePlannerTest {
  @TempDir Path root;
  private TestCheckout checkout;

  @BeforeEach
  void start() {
    checkout = new TestCheckout(root);
  }

  private String init(String... ignored) throws Exception {
    try (Stream<Path> all = Files.walk(root)) {
      return InitTemplate.of(
          root,
          all.filter(Files::isRegularFile)
              .map(file -> root.relativize(file).toString())
              .filter(name -> !List.of(ignored).contains(name))
              .toList());
    }
  }

  /** Returns the local plan, having checked that the file of "postern init" gives the same one. */
  private Settings settingsThatInitKeeps() throws Exception {
    Plan detected = checkout.plan("", PlanInputs.NONE);
    Plan written = checkout.plan(init(), PlanInputs.NONE);
    Settings.Builder same =
        written.settings().toBuilder()
            .clearRequirements()
            .clearExplore()
            .clearChanges()
            .clearRuntime()
            .clearCompose();
    if (same.getPrepare().isEmpty()) {
      same.clearPrepare();
    }
    assertThat(same.build()).isEqualTo(detected.settings());
    assertThat(written.settings().getRuntime()).startsWith(detected.runtime().family());
    return detected.settings();
  }

  @Test
  void aFileOfDatabasesServesAnApplicationOnLocalhost() throws Exception {
    checkout
        .node("", "'dev': 'next dev'", "next", "prisma")
        .file("prisma/schema.prisma", "url = env(\"DATABASE_URL\")")
        .file("prisma/migrations/1/migration.sql", "")
        .file(
            ".env.example",
            "DATABASE_URL=postgresql://USER:PASSWORD@HOST:5432/NAME?schema=public\nTITLE=\"a: #b\"\nMAIL=localhost:2025")
        .compose(
            """
            services:
              db: { image: "postgres:17", ports: ["127.0.0.1:5433:5432"], environment: { POSTGRES_PASSWORD: p@ss } }
              db_test: { image: "postgres:17", ports: ["5434:5432"] }
              admin: { image: adminer, environment: { KEY: "${UNSET:?}" } }
              store: { image: minio/minio, ports: ["9000:9000"] }
            """);
    Settings settings = settingsThatInitKeeps();

    assertThat(settings.getServicesList())
        .containsExactly(
            service(
                "{ name: db, image: 'postgres:17', port: 5432, published: [5433], env: { POSTGRES_PASSWORD: p@ss } }"));
    assertThat(settings.getEnvMap())
        .containsEntry(
            "DATABASE_URL", "postgresql://postgres:p%40ss@localhost:5432/postgres?schema=public")
        .containsEntry("TITLE", "a: #b");
    assertThat(settings.getPrepare())
        .isEqualTo("npx --no -- prisma generate && npx --no -- prisma migrate deploy");
    assertThat(init())
        .contains(
            "# compose.yaml, line 4: admin is left out",
            "# compose.yaml, line 5: store is left out: the local driver");
    assertThat(checkout.serviceNames()).containsExactly("db", "store");
  }

  @Test
  void djangoGetsItsDatabaseItsWorkerAndItsEntrypointsSteps() throws Exception {
    checkout
        .django("app")
        .file(
            "app/Dockerfile",
            "FROM python:3.13\nWORKDIR /srv\nCOPY . .\nENTRYPOINT [\"/srv/entry.sh\"]")
        .file("app/keys/public.pem", "")
        .file(
            "app/entry.sh",
            "#!/bin/sh\nif [ -n \"$RESET\" ]; then\n  python manage.py migrate shop zero\nfi\npython manage.py migrate\npython manage.py collectstatic\npython manage.py loaddata demo || echo no\nexec \"$@\"\n")
        .compose(
            """
            services:
              web:
                build: app
                image: shop
                command: gunicorn shop.wsgi --workers 2
                ports: ["8000:8000"]
                environment: { DB_HOST: db, KEY: /srv/keys/public.pem, MEDIA: /srv/media, PATH: /opt/bin, BASE: /shop }
                depends_on: [db, redis]
              jobs: { image: shop, entrypoint: celery -A shop worker, depends_on: [redis] }
              beat: { image: shop, command: celery -A shop beat }
              db: { image: postgres }
              redis: { image: redis }
            """);
    Settings settings = settingsThatInitKeeps();

    assertThat(settings.getEnvMap())
        .isEqualTo(
            Map.of(
                "DB_HOST",
                "db",
                "KEY",
                "./keys/public.pem",
                "BASE",
                "/shop",
                "PYTHON_VERSION",
                "3.13"));
    assertThat(settings.getPort()).isEqualTo(8000);
    assertThat(checkout.serviceNames()).containsExactly("db", "redis", "jobs");
    Service worker = settings.getServices(2);
    assertThat(worker.getStart()).isEqualTo(".venv/bin/python -m celery -A shop worker");
    assertThat(worker.getHealthcheckList()).containsExactly("true");
    assertThat(worker.hasSetup()).isFalse();
    assertThat(worker.getPrepare())
        .isEqualTo(
            ".venv/bin/python manage.py migrate && (.venv/bin/python manage.py loaddata demo || true)");
  }

  @Test
  void aDjangoSiteBelowItsDependenciesRunsOnceAndNotAsItsAssetBuilder() throws Exception {
    checkout
        .file("requirements.txt", "django\ncelery")
        .file("src/manage.py", "import django")
        .file(
            "Dockerfile",
            "FROM node:22 AS assets\nFROM python:3.13.2-slim AS app\nWORKDIR /app\nCOPY . .\nWORKDIR /app/src")
        .compose(
            """
            services:
              js: { build: { context: ., target: assets }, command: yarn build }
              web: { build: ., ports: ["8000:8000"], depends_on: [db] }
              worker: { build: ., command: celery -A shop worker }
              db: { image: postgres }
            """);
    Settings settings = settingsThatInitKeeps();

    assertThat(checkout.serviceNames()).containsExactly("db", "worker");
    assertThat(settings.getDirectory()).isEqualTo("src");
    assertThat(settings.getEnvMap()).containsEntry("PYTHON_VERSION", "3.13.2");
    assertThat(settings.getServices(1).getStart()).startsWith("../.venv/bin/python -m celery");
  }

  @Test
  void aLongerRuleLeadsBackToTheApplicationAndAnExactOneIsNoPrefix() throws Exception {
    checkout
        .vite("web")
        .node("api", "'start': 'node a.js'", "express")
        .file(
            "nginx.conf",
            """
            location /api/ { proxy_pass http://api:4000; }
            location /api/auth/ { proxy_pass http://web:3000; }
            location = /health { proxy_pass http://api:4000/status; }
            """)
        .compose(
            """
            services:
              proxy: { image: nginx, volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf"] }
              web: { build: web }
              api: { build: api }
            """);

    assertThat(settingsThatInitKeeps().getRoutesMap())
        .isEqualTo(Map.of("/api/", "api", "/api/auth/", "localhost"));
  }

  @Test
  void traefiksLabelsBecomeRoutes() throws Exception {
    checkout
        .vite("web")
        .node("api", "'start': 'node a.js'", "express")
        .compose(
            """
            services:
              proxy: { image: "traefik:v3", ports: ["80:80"] }
              web:
                build: web
                labels: { traefik.http.routers.web.rule: "Host(`localhost`)" }
              api:
                build: api
                labels:
                  - traefik.http.routers.api.rule=Host(`${DOMAIN?}`) && (PathPrefix(`/api`) || PathPrefix(`/docs/`)) && !PathPrefix(`/no`)
                  - traefik.http.middlewares.short.stripPrefix.prefixes=/docs
                  - traefik.http.services.api.loadbalancer.server.port=4000
            """);
    Settings settings = settingsThatInitKeeps();

    assertThat(settings.getRoutesMap()).isEqualTo(Map.of("/api", "api", "/docs/", "api/"));
    assertThat(settings.getServices(0).getPort()).isEqualTo(4000);
  }

  @Test
  void aCaddyfilesRulesBecomeRoutes() throws Exception {
    checkout
        .vite("web")
        .node("api", "'start': 'node a.js'", "express")
        .file(
            "Caddyfile",
            """
            :80 {
              reverse_proxy /ws api:4000
              handle /api/* {
                reverse_proxy http://api:4000
              }
              handle_path /files/* {
                reverse_proxy api:4000
              }
              # reverse_proxy /off api:4000
              reverse_proxy web:5173
            }
            """)
        .compose(
            """
            services:
              proxy: { image: caddy, volumes: ["./Caddyfile:/etc/caddy/Caddyfile"] }
              web: { build: web }
              api: { build: api }
            """);

    assertThat(settingsThatInitKeeps().getRoutesMap())
        .isEqualTo(Map.of("/ws", "api", "/api/", "api", "/files/", "api/"));
  }

  @Test
  void aProxysRulesBecomeRoutesToTheBackEnd() throws Exception {
    checkout
        .vite("shop-ui")
        .node("shop-server", "'start': 'node a.js', 'migrate': 'node m.js'", "express")
        .file(
            "db/Dockerfile",
            "ARG V=8\nFROM mysql:$V\nENV MYSQL_DATABASE shop\nCOPY *.sql /docker-entrypoint-initdb.d/")
        .file("db/schema.sql", "")
        .file(
            "nginx.conf",
            """
            upstream back { server api:3000; }
            server {
              location / { proxy_pass http://web:5173; }
              location /api/ { if ($a) { return 204; } proxy_pass http://back/; }
              location /ws { proxy_pass http://api:3000; }
              location /old { rewrite ^/old/(.*)$ /v1/$1 break; proxy_pass http://api:3000; }
              # location /off { proxy_pass http://api:3000; }
            }
            """)
        .compose(
            """
            services:
              proxy: { image: nginx, ports: ["8080:80"], volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf"], depends_on: [web, api] }
              web: { build: shop-ui, environment: [NODE_ENV=production] }
              api:
                image: node:22
                working_dir: /code
                volumes: ["./shop-server:/code"]
                command: sh -c "npm ci && npm run migrate && npm start"
                ports: ["3001:3000"]
                environment: { ORIGIN: "http://localhost:8080", PAGES: "http://host.docker.internal:8080/a" }
                depends_on: [db]
              db: { build: db }
            """);
    Settings settings = settingsThatInitKeeps();

    assertThat(settings.getDirectory()).isEqualTo("shop-ui");
    assertThat(settings.getPort()).isEqualTo(8080);
    assertThat(settings.getEnvMap()).isEmpty();
    assertThat(settings.getRoutesMap())
        .isEqualTo(Map.of("/api/", "api/", "/ws", "api", "/old/", "api/v1/"));
    assertThat(settings.getServices(0))
        .isEqualTo(
            service(
                "{ name: db, image: 'mysql:8', port: 3306, env: { MYSQL_DATABASE: shop }, volumes: ['db/schema.sql:/docker-entrypoint-initdb.d/schema.sql'] }"));
    assertThat(settings.getServices(1).toBuilder().clearDependsOn().build())
        .isEqualTo(
            service(
                """
                { name: api, directory: shop-server, setup: npm install --include=dev, prepare: npm run migrate, start: npm run start,
                  port: 3000, published: [3001], env: { ORIGIN: 'http://localhost:8080', PAGES: 'http://localhost:8080/a' } }
                """));
  }

  @Test
  void serversThatWantOnePortAreMovedAndTheirUrlsFollow() throws Exception {
    checkout
        .vite("web")
        .file("api/requirements.txt", "fastapi")
        .file("api/main.py", "app = FastAPI()")
        .compose(
            """
            services:
              web: { build: web, ports: ["80:80"], environment: { API: "http://api/v1", SELF: "http://localhost" } }
              api: { build: api, ports: ["8000:80"], environment: { PAGES: "http://web" } }
            """);
    Settings settings = settingsThatInitKeeps();
    assertThat(settings.getEnvMap())
        .isEqualTo(Map.of("API", "http://api:8000/v1", "SELF", "http://localhost:5173"));
    assertThat(settings.getServices(0).getEnvMap())
        .isEqualTo(Map.of("PAGES", "http://localhost:5173"));
    assertThat(checkout.plan().runtime().family()).isEqualTo("python");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "services: { web: { build: ., ports: ['80:80'], environment: [NODE_ENV=production, 'API=${API}'] } }",
        "services: { web: { build: ., env_file: .env } }",
        "services: { web: { build: ., env_file: missing.env } }",
        "services: { web: { image: registry.example/site, privileged: true } }",
        "services: { site: { image: nginx, volumes: ['./dist:/usr/share/nginx/html'] } }",
        "services: { db: { image: postgres } }",
        "services: [not, valid",
        ""
      })
  void aFrontEndThatNeedsNothingRunsAsWithoutTheFile(String text) throws Exception {
    Settings without = checkout.vite("").settings();
    checkout
        .file(
            text.contains(" .env") ? ".env.example" : "README", "VITE_API=https://your-api.example")
        .compose(text);
    assertThat(settingsThatInitKeeps()).isEqualTo(without);
  }

  @Test
  void theCheckoutRunsInPlaceOfItsReleasedImage() throws Exception {
    checkout
        .express("")
        .compose(
            """
            services:
              app: { image: registry.example/shop, environment: { STORE: "redis://cache" }, depends_on: [cache] }
              cache: { image: valkey/valkey, user: root, command: --port 6380 }
            """);
    assertThat(settingsThatInitKeeps().getEnvMap()).containsEntry("STORE", "redis://cache");
    assertThat(checkout.settings().getServicesList())
        .extracting(Service::getPort)
        .containsExactly(6380);
    assertThat(checkout.plan().notes())
        .singleElement()
        .asString()
        .contains("user of cache is ignored");
  }

  @Test
  void aBackEndsReleasedImageIsReplacedTooAndAMissingDotEnvIsOnlyNoted() throws Exception {
    checkout
        .vite("web")
        .express("services/orders")
        .compose(
            """
            services:
              web: { build: web, env_file: .env, depends_on: [orders] }
              orders: { image: registry.example/shop-orders, ports: ["4000:4000"] }
            """);
    assertThat(settingsThatInitKeeps().getServices(0))
        .extracting(Service::getImage, Service::getDirectory, Service::getPort)
        .containsExactly("", "services/orders", 4000);
    assertThat(checkout.plan().notes()).singleElement().asString().contains("there is no .env");
  }

  @Test
  void whatTheApplicationNeedsAndCannotHaveIsAnError() throws Exception {
    String web = "services:\n  web: { build: ., depends_on: [a, db] }\n  db: { image: postgres }\n";
    checkout
        .express("")
        .file("other/Dockerfile", "FROM ruby")
        .file("sql/Dockerfile", "FROM mysql\nRUN install plugin");
    Map.of(
            "{ image: vpn, cap_add: [NET_ADMIN] }", "line 4: a asks for cap_add",
            "{ image: postgres }", "listens on port 5432, as",
            "{ build: other }", "the application depends on a, which cannot run",
            "{ build: sql }", "the Dockerfile of a runs commands on mysql")
        .forEach((definition, message) ->
            assertThatThrownBy(() -> checkout.compose(web + "  a: " + definition).plan())
                .hasMessageContaining(message));
    checkout.compose(web.replace("a, db", "db") + "  a: { image: vpn, privileged: true }");
    assertThat(checkout.serviceNames()).containsExactly("db");
  }

  @Test
  void listedServicesReplaceThoseOfANamedFile() throws Exception {
    checkout
        .express("")
        .compose(
            "services: { db: { image: postgres, privileged: true }, cache: { image: redis, depends_on: [db] } }");
    assertThat(
            checkout
                .plan("{ compose: compose.yaml, services: [{ name: db, image: mysql }] }", CLUSTER)
                .settings()
                .getServicesList())
        .extracting(Service::getImage)
        .containsExactly("mysql", "redis");
    assertThatThrownBy(() -> checkout.plan("compose: other.yaml", CLUSTER))
        .hasMessageContaining("no file \"other.yaml\"");
  }

  @Test
  void aBackEndIsDetectedAndNamedBesideListedImages() throws Exception {
    checkout.vite("web").django("api");
    Settings settings =
        checkout.plan("services: [{ name: db, image: postgres }]", CLUSTER).settings();
    assertThat(settings.getServices(1))
        .extracting(Service::getName, Service::getPrepare)
        .containsExactly("api", ".venv/bin/python manage.py migrate --noinput");
    assertThat(checkout.plan("routes: { /api: api }", CLUSTER).settings().getRoutesCount()).isOne();
    assertThatThrownBy(() -> checkout.plan("routes: { /api: apo }", CLUSTER))
        .hasMessageContaining("routes./api names an unknown service");
  }

  @Test
  void springsOwnComposeSupportIsReplacedByVariables() throws Exception {
    checkout
        .file("pom.xml", "<project><artifactId>spring-boot-docker-compose</artifactId></project>")
        .compose(
            "services: { sql: { image: postgres, ports: ['5432'], environment: [POSTGRES_USER=me, POSTGRES_PASSWORD=p] } }");
    assertThat(checkout.plan("start: mvn spring-boot:run", CLUSTER).settings().getEnvMap())
        .containsEntry("SPRING_DOCKER_COMPOSE_ENABLED", "false")
        .containsEntry("SPRING_DATASOURCE_URL", "jdbc:postgresql://localhost:5432/me")
        .containsEntry("SPRING_DATASOURCE_PASSWORD", "p");
  }

  @Test
  void initCopiesNothingFromAFileThatGitIgnores() throws Exception {
    checkout
        .express("")
        .file(".env", "PASSWORD=hunter2")
        .file(".env.example", "PASSWORD=example")
        .compose(
            "services: { db: { image: postgres, env_file: [.env, { path: link.env, required: false }] } }");
    Files.createSymbolicLink(root.resolve("link.env"), Path.of(".env"));
    String text = init(".env");
    assertThat(text).doesNotContain("hunter2");
    assertThat(ProjectFile.parse("init", text).getServices(0).getEnvMap())
        .containsEntry("PASSWORD", "example");
  }
}
