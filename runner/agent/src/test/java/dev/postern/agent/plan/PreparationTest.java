package dev.postern.agent.plan;

import static dev.postern.agent.plan.TestCheckout.CLUSTER;
import static dev.postern.agent.plan.TestCheckout.inputs;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreparationTest {
  private static final String DATABASE =
      "services: [{ name: db, image: postgres, env: { POSTGRES_PASSWORD: '${DB_PASSWORD}' } }]\n";

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          knex          | 'a': 'b'                                    | knexfile.js          | npx --no -- knex migrate:latest
          knex          | 'migrate': 'knex up', 'seed': 'knex seed'   | knexfile.js          | npm run migrate && npm run seed
          knex          | 'migrate': 'knex up', 'seed': 'docker exec' | knexfile.js          | npm run migrate
          sequelize-cli | 'migrate': 'node dist/migrate.js'           | .sequelizerc         | npx --no -- sequelize-cli db:migrate
          drizzle-kit   | 'db:migrate': 'drizzle-kit generate'        | drizzle.config.ts    | npx --no -- drizzle-kit push --force
          prisma        | 'db:migrate': 'prisma migrate dev'          | prisma/schema.prisma | npx --no -- prisma generate && npx --no -- prisma db push
          typeorm       | 'a': 'b'                                    | src/data-source.js   | npx --no -- typeorm migration:run -d src/data-source.js
          knex          | 'dev': 'knex migrate:latest && node .'      | knexfile.js          | ~~
          pg            | 'seed': 'node seed.js'                      | seed.js              | ~~
          """)
  void aNodeProjectsMigrationsAreFound(String library, String scripts, String file, String prepare)
      throws Exception {
    TestCheckout checkout =
        new TestCheckout(root)
            .node("", "'start': 'node .', " + scripts, "express", library)
            .file(file, "new DataSource({ migrations })");
    assertThat(checkout.plan(DATABASE, CLUSTER).settings().getPrepare()).isEqualTo(prepare);
  }

  @ParameterizedTest
  @CsvSource({
    "fastapi, app = FastAPI(), alembic.ini, .venv/bin/python -m alembic upgrade head",
    "flask, app = Flask(__name__), migrations/alembic.ini, FLASK_APP=main:app .venv/bin/python -m flask db upgrade"
  })
  void aPythonProjectsMigrationsAreFound(String framework, String code, String file, String prepare)
      throws Exception {
    TestCheckout checkout =
        new TestCheckout(root)
            .file("requirements.txt", framework)
            .file("main.py", code)
            .file(file, "");
    assertThat(checkout.plan(DATABASE, CLUSTER).settings().getPrepare()).isEqualTo(prepare);
  }

  @Test
  void nothingIsDetectedWithoutADatabaseOrBesideAGivenCommand() throws Exception {
    TestCheckout checkout = new TestCheckout(root).django("site");
    assertThat(
            checkout
                .plan("services: [{ name: cache, image: redis }]", CLUSTER)
                .settings()
                .hasPrepare())
        .isFalse();
    assertThat(checkout.plan(DATABASE + "prepare: ''", CLUSTER).settings().getPrepare()).isEmpty();
    assertThat(
            checkout
                .plan(DATABASE + "setup: pip install django\nstart: x\ndirectory: site", CLUSTER)
                .settings()
                .getPrepare())
        .isEqualTo("python3 manage.py migrate --noinput");
    assertThat(checkout.plan(DATABASE + "setup: make", CLUSTER).settings().getPrepare())
        .isEqualTo("cd site && .venv/bin/python manage.py migrate --noinput");
  }

  @ParameterizedTest
  @CsvSource({
    "DATABASE_URL, , false",
    "STORE, , false",
    "PGPASSWORD, , false",
    "VAULT_TOKEN, , false",
    "DB_PASSWORD, , true",
    "STRIPE_API_KEY, , true",
    "STORE, postgres://u:p@shared.example/shop, false",
    "STORE, postgres://u:p@localhost:6000/shop, false",
    "STORE, jdbc:postgresql://db:5432/shop, true",
    "DB_HOST, shared.example, false",
    "DB_HOST, db, true",
    "DB_PORT, 6000, false",
    "DB_DSN, user=u host=shared.example, false",
    "DJANGO_SETTINGS_MODULE, shop.staging, false",
    "API_URL, https://api.example, true"
  })
  void aDatabaseThatMayBeSharedIsNeverMigrated(String name, String value, boolean migrates)
      throws Exception {
    PlanInputs inputs =
        value == null ? inputs(Map.of(), Set.of(name)) : inputs(Map.of(name, value), Set.of());
    Plan plan = new TestCheckout(root).django("").plan(DATABASE, inputs);
    assertThat(plan.settings().hasPrepare()).isEqualTo(migrates);
    assertThat(String.join("", plan.warnings()).contains(name + " could lead"))
        .isEqualTo(!migrates);
  }

  @Test
  void theRepositorysOwnVariablesAndOneShotServicesAreHeldToTheSameRule() throws Exception {
    TestCheckout checkout =
        new TestCheckout(root)
            .django("")
            .compose(
                """
                services:
                  db: { image: postgres }
                  schema: { image: flyway/flyway, depends_on: [db], environment: { FLYWAY_URL: "${JDBC_URL:-jdbc:postgresql://db/a}" } }
                """);
    assertThat(checkout.serviceNames()).containsExactly("db", "schema");
    assertThat(
            checkout.plan("", inputs(Map.of(), Set.of("JDBC_URL"))).settings().getServicesCount())
        .isOne();
    assertThat(checkout.settings().hasPrepare()).isTrue();
    assertThat(
            checkout
                .file(".env", "DATABASE_URL=postgres://shared.example/a")
                .settings()
                .hasPrepare())
        .isFalse();
  }
}
