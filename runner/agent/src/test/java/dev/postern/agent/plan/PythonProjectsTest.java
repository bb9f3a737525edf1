package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PythonProjectsTest extends Checkouts {
  private static final String MANAGE =
      "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')";
  private static final String TORNADO = "import tornado.web\ndef main():\n  app.listen(8888)\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          Pipfile | flask = '*' | README | x | postern-pip
          setup.py | install_requires=['flask'] | README | x | postern-pip
          pyproject.toml | dependencies = ['flask'] | pdm.lock | x | postern-pip
          requirements/base.txt | flask | requirements/local.txt | -r base.txt | postern-pip -r requirements/local.txt
          requirements.txt | flask | requirements-dev.txt | Flask-DebugToolbar | postern-pip -r requirements.txt -r requirements-dev.txt
          requirements.txt | flask | requirements-dev.txt | pytest | postern-pip -r requirements.txt
          """)
  void dependenciesAreFoundInTheirUsualPlaces(
      String file, String text, String other, String otherText, String setup) throws Exception {
    write(file, text, other, otherText, "app.py", "app = Flask(__name__)");
    assertThat(detected().getSetup()).endsWith(setup);
  }

  @Test
  void aFlaskPackagesOwnManageScriptIsNoDjangoProject() throws Exception {
    write(
        "requirements.txt", "flask",
        "shop/manage.py", "import click",
        "shop/app.py", "app = Flask(__name__)",
        "compose.yaml", "services: { shop: { image: shop/shop } }");
    assertThat(detected().getStart()).contains("FLASK_APP=shop/app:app .venv/bin/python -m flask");
  }

  @Test
  void poetrysRangeOfPythonsChoosesTheRuntime() throws Exception {
    write(
        "pyproject.toml",
        "[tool.poetry.dependencies]\npython = '^3.14'\ndjango = '*'",
        "manage.py",
        "");
    assertThat(runtime()).isEqualTo("python-3.14");
  }

  @Test
  void aDjangoProjectBelowItsRequirementsRunsWhereItsScriptIs() throws Exception {
    write("requirements.txt", "Django", "site/manage.py", MANAGE, "site/shop/settings.py", "");
    assertThat(detected().getSetup()).endsWith("-r requirements.txt");
    assertThat(detected().getStart())
        .startsWith("cd ./site && ../.venv/bin/python manage.py runserver");
    assertThat(plan("directory: site").settings().getSetup()).startsWith("(cd .. && postern-pip");
  }

  @Test
  void settingsForDevelopmentAreNamedWhereTheScriptNamesAnEmptyPackage() throws Exception {
    write("manage.py", MANAGE, "shop/settings/__init__.py", "", "shop/settings/dev.py", "");
    assertThat(detected().getStart()).contains("${DJANGO_SETTINGS_MODULE:-shop.settings.dev}");
    write("shop/settings/__init__.py", "from .dev import *");
    assertThat(detected().getStart()).doesNotContain("DJANGO_SETTINGS_MODULE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "[] | false",
        "['*'] | false",
        "['shop.example', 'localhost'] | false",
        "['shop.example'] | true",
        "env.list('HOSTS') | true"
      })
  void localhostIsAllowedWhereTheSettingsMayNotAllowIt(String hosts, boolean added)
      throws Exception {
    write("manage.py", MANAGE, "shop/settings.py", "ALLOWED_HOSTS = " + hosts);
    assertThat(detected().getStart().startsWith("postern-django ")).isEqualTo(added);
  }

  @Test
  void onlySqliteIsMigrated() throws Exception {
    write("manage.py", MANAGE, "shop/settings.py", "'ENGINE': 'django.db.backends.sqlite3'");
    assertThat(detected().getStart()).contains("manage.py migrate");
    write("shop/settings.py", "env.db(default='sqlite:///shop.db')");
    assertThat(detected().getStart())
        .contains("postern-sqlite .venv/bin/python manage.py && ")
        .doesNotContain("manage.py migrate");
    write("shop/settings.py", "'ENGINE': 'django.db.backends.postgresql'");
    assertThat(detected().getStart()).doesNotContain("migrate");
  }

  @Test
  void aFlaskProjectsManageScriptIsNotDjangos() throws Exception {
    write(
        "requirements.txt",
        "Flask\nFlask-Migrate",
        "manage.py",
        "app = create_app()",
        "migrations/env.py",
        "");
    assertThat(detected().getStart())
        .contains(
            "postern-sqlite .venv/bin/python -m flask",
            "FLASK_APP=manage:app .venv/bin/python -m flask run");
  }

  @Test
  void aFlaskScriptThatCreatesItsTablesIsRunAsAScript() throws Exception {
    write(
        "requirements.txt",
        "flask",
        "app.py",
        "app = Flask(__name__)\nif __name__ == '__main__':\n  db.create_all()\n  app.run()");
    assertThat(detected().getStart()).isEqualTo(".venv/bin/python app.py");
  }

  @ParameterizedTest
  @CsvSource({
    "app/main.py, from app.routes import all, app.main:app --port",
    "app/main.py, from .routes import all, app.main:app --port",
    "app/main.py, from routes import all, main:app --app-dir app",
    "src/main.py, from src.routes import all, src.main:app --port",
    "src/shop/main.py, from .routes import all, shop.main:app --app-dir src"
  })
  void fastApiIsImportedAsItsOwnImportsExpect(String file, String imports, String target)
      throws Exception {
    write("requirements.txt", "fastapi", file, imports + "\napp = FastAPI()");
    assertThat(detected().getStart()).contains("uvicorn " + target);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          pyproject.toml | [project.scripts];shop-admin = 'shop.admin:main';shop = 'shop.cli:main'
          pyproject.toml | [tool.poetry.dependencies];[tool.poetry.scripts];shop = 'shop.cli:main'
          setup.py | entry_points={'console_scripts': ['shop=shop.cli:main']}
          setup.cfg | [options.entry_points];console_scripts =;  shop = shop.cli:main
          """)
  void aConsoleScriptThatServesIsInstalledAndRun(String file, String text) throws Exception {
    write(file, text.replace(";", "\r\n"), "shop/cli.py", TORNADO, "shop/admin.py", "");
    assertThat(commands()).containsExactly("", "postern-pip --project", ".venv/bin/shop");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          shop/__main__.py | commands.add_parser('serve') | -m shop serve
          shop/__main__.py | @cli.command();@click.option('--port');def web(port): pass | -m shop web
          shop/__main__.py | @click.command();def web(): pass | -m shop
          shop/__main__.py | cli = typer.Typer();@cli.command();def serve(): pass | -m shop
          shop/__main__.py | self.command = '';def serve(): pass | -m shop
          server.py | main() | server.py
          till.py | if __name__ == '__main__': main() | till.py
          """)
  void aProgramWithNoKnownFrameworkIsToldToServeOnlyIfItHasSubcommands(
      String file, String text, String start) throws Exception {
    write("requirements.txt", "tornado", file, TORNADO + text.replace(';', '\n'));
    assertThat(detected().getStart()).isEqualTo(".venv/bin/python " + start);
  }

  @Test
  void aProgramThatServesNothingOutsideItsExamplesIsNoApplication() throws Exception {
    write(
        "pyproject.toml", "[project.scripts]\nshop = 'shop.cli:main'",
        "shop/cli.py", "import textual\napp.run()",
        "examples/server.py", TORNADO);
    assertThatThrownBy(this::detected).hasMessageContaining("No start command");
  }

  @Test
  void aFactoryThatNeedsAnArgumentIsLeftToTheProgramThatCallsIt() throws Exception {
    write(
        "requirements.txt", "flask",
        "shop/web.py", "from flask import Flask\ndef create_app(settings): pass",
        "run.py", "from shop.web import create_app\nif __name__ == '__main__':\n  app.run()");
    assertThat(detected().getStart()).isEqualTo(".venv/bin/python run.py");
    write("shop/web.py", "def create_app(settings=None): pass");
    assertThat(detected().getStart())
        .contains("FLASK_APP=shop/web:create_app .venv/bin/python -m flask");
  }

  @Test
  void aConfigurationIsCopiedFromTheExampleThatTheReadmeNames() throws Exception {
    write(
        "requirements.txt", "flask",
        "app.py", "app = Flask(__name__)",
        "config.example.py", "",
        "nginx.conf.example", "",
        "README.md",
            """
            cp config.example.py config.py\r
            cp nginx.conf.example nginx.conf
            cp config.example.py ../config.py
            cp gone.example settings.py
            Optional: cp config.example.py more_config.py
            """);
    assertThat(detected().getSetup())
        .isEqualTo(
            "(test -e config.py || cp config.example.py config.py) && postern-pip -r requirements.txt");
    write("config.py", "");
    assertThat(detected().getSetup()).doesNotContain("cp ");
  }

  @Test
  void aFlaskObjectWithNoRoutesIsLeftToTheProgramThatAddsThem() throws Exception {
    String made = "from flask import Flask\napp = Flask(__name__)\n";
    write(
        "requirements.txt", "flask",
        "shop/__init__.py", made,
        "shop/main.py", "def main():\n  app.register_blueprint(pages)\n  app.run()",
        "till.py", "from shop.main import main\nif __name__ == '__main__':\n  main()");
    assertThat(detected().getStart()).isEqualTo(".venv/bin/python till.py");
    write("shop/__init__.py", made + "api.init_app(app)");
    assertThat(detected().getStart()).contains("FLASK_APP=shop:app");
    write("shop/__init__.py", made + "from shop import views");
    assertThat(detected().getStart()).contains("FLASK_APP=shop:app .venv/bin/python -m flask");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          EXPOSE 80;CMD ['celery', 'shop'] | .venv/bin/celery shop
          EXPOSE 80;CMD python3 -m shop --port=8000 | .venv/bin/python -m shop --port=8000
          CMD ['celery', 'shop'] |
          EXPOSE 80;CMD ['./entrypoint.sh'] |
          EXPOSE 80;CMD ['shop', '/data'] |
          EXPOSE 80;CMD shop && reboot |
          """)
  void theImagesOwnCommandIsTheLastResort(String lines, String start) throws Exception {
    write(
        "requirements/default.txt",
        "celery",
        "Dockerfile",
        "FROM python:3\n" + lines.replace(';', '\n'));
    if (start == null) {
      assertThatThrownBy(this::detected).hasMessageContaining("No start command");
    } else {
      assertThat(commands()).containsExactly("", "postern-pip -r requirements/default.txt", start);
    }
  }
}
