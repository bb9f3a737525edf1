package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Python project is started as its own files say. */
class PythonInstructionsTest extends Checkouts {
  private static final String TORNADO = "import tornado.web\ndef main():\n  app.listen(8888)\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          .flaskenv | FLASK_APP=till.py | till
          README.md | flask --app till run | till
          README.md | export FLASK_APP='till:make()' | till:make
          Procfile | web: gunicorn -b 0.0.0.0:80 till:make | till:make
          Dockerfile | FROM python;CMD ['gunicorn', 'till:make()'] | till:make
          README.md | FLASK_APP=gone.py | shop/mail:app
          README.md | FLASK_APP=../till.py | shop/mail:app
          start.sh | # gunicorn till:make | shop/mail:app
          """)
  void flaskImportsWhatTheProjectNames(String file, String text, String target) throws Exception {
    write(
        "requirements.txt",
        "flask",
        "shop/mail.py",
        "app = Flask(__name__)",
        "till.py",
        "def make(): pass",
        file,
        text.replace(";", "\r\n"));
    assertThat(detected().getStart()).startsWith("FLASK_APP=" + target + " ");
  }

  @Test
  void aFlaskModuleAtTheTopThatImportsTheApplicationMayAddItsPages() throws Exception {
    write(
        "requirements.txt", "flask",
        "shop/base.py", "application = Flask(__name__)",
        "app.py", "from shop.base import application");
    assertThat(detected().getStart()).startsWith("FLASK_APP=app ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          fastapi | uvicorn shop.site:whole --reload | uvicorn | -m uvicorn shop.site:whole --app-dir src --port "$PORT"
          starlette | gunicorn -k uvicorn.workers.UvicornWorker shop.site:whole | uvicorn | -m uvicorn shop.site:whole --app-dir src --port "$PORT"
          falcon | gunicorn --chdir src 'shop.site:whole()' | gunicorn | -m gunicorn --threads 8 --bind "127.0.0.1:$PORT" --pythonpath src 'shop.site:whole()'
          """)
  void aServerImportsWhatTheProcfileGivesIt(
      String framework, String web, String server, String start) throws Exception {
    write(
        "requirements.txt",
        framework,
        "src/shop/api.py",
        "app = FastAPI()",
        "src/shop/site.py",
        "whole = wrap(app)",
        "Procfile",
        "web: " + web);
    assertThat(commands())
        .containsExactly(
            "", "postern-pip -r requirements.txt " + server, ".venv/bin/python " + start);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CMD ['python', '/srv/till.py', '--data', '/data', '--quiet'] | till.py --quiet
          ENTRYPOINT ['./enter.sh'];CMD ['python3', '-u', 'till.py', '-l', '0.0.0.0:5001'] | till.py -l 127.0.0.1:5001
          CMD python till.py --port $PORT --key $KEY | till.py --port "$PORT"
          CMD python till.py --port 80 --name=$(id) && reboot | till.py
          """)
  void aProgramGetsThoseArgumentsOfItsImageThatSuitASandbox(String lines, String start)
      throws Exception {
    write(
        "requirements.txt",
        "tornado",
        "shop/web.py",
        TORNADO,
        "till.py",
        "import shop\nif __name__ == '__main__':\n  shop.go()",
        "Dockerfile",
        "FROM alpine\n" + lines.replace(';', '\n'));
    assertThat(detected().getStart()).isEqualTo(".venv/bin/python " + start);
  }

  @Test
  void theProgramThatIsDeployedRunsInPlaceOfAnImport() throws Exception {
    String source =
        "import uvicorn\napp = FastAPI()\nif __name__ == '__main__':\n  uvicorn.run(app";
    write(
        "requirements.txt", "fastapi", "main.py", source + ")", "Procfile", "web: python main.py");
    assertThat(commands())
        .containsExactly("", "postern-pip -r requirements.txt", ".venv/bin/python main.py");
    write("main.py", source + ", port=80)");
    assertThat(detected().getStart()).contains("-m uvicorn main:app");
  }

  @ParameterizedTest
  @CsvSource({"$ shop -w, shop -w", "The shop server is small., shop", "shop start, shop"})
  void aReadmesCommandShowsHowToServe(String readme, String start) throws Exception {
    write(
        "pyproject.toml",
        "[project.scripts]\nshop = 'shop.cli:main'",
        "shop/cli.py",
        TORNADO + "words = ['-w', 'server']",
        "README.md",
        readme);
    assertThat(detected().getStart()).isEqualTo(".venv/bin/" + start);
  }

  @Test
  void aLauncherIsNamedAfterItsPackage() throws Exception {
    write(
        "requirements.txt", "tornado",
        "shop/__init__.py", TORNADO,
        "Shop.py", "import shop\nif __name__ == '__main__':\n  shop.go()");
    assertThat(detected().getStart()).isEqualTo(".venv/bin/python Shop.py");
  }

  @Test
  void pyramidIsServedFromItsConfiguration() throws Exception {
    write(
        "setup.py",
        "install_requires=['pyramid']",
        "development.ini",
        "pyramid.includes =\n[server:main]");
    assertThat(commands())
        .containsExactly("", "postern-pip --project", ".venv/bin/pserve development.ini");
  }

  @Test
  void djangoWithNoScriptTakesTheSettingsOfItsWsgiModule() throws Exception {
    write(
        "deploy/packages.txt", "django",
        "README.md", "pip install -r docs.txt\npip install -U -r deploy/packages.txt",
        "shop/wsgi.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')");
    assertThat(detected().getSetup()).isEqualTo("postern-pip -r deploy/packages.txt");
    assertThat(detected().getStart())
        .contains(":-shop.settings}", ".venv/bin/django-admin runserver");
  }

  @Test
  void streamlitIsInstalledWhereTheListLeavesThatToItsHosting() throws Exception {
    write("requirements.txt", "pandas", "streamlit_app.py", "import streamlit");
    assertThat(detected().getSetup()).endsWith(".txt streamlit");
  }

  @Test
  void settingsThatAreNamedFromAboveTheScriptAreKept() throws Exception {
    write(
        "requirements.txt", "django",
        "shop/manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.site.settings')",
        "shop/site/settings.py", "");
    assertThat(detected().getStart()).doesNotContain("DJANGO_SETTINGS_MODULE");
  }

  @Test
  void aFrozenListsUnusedFrameworkIsPassedOver() throws Exception {
    write(
        "requirements.txt", "flask\nstreamlit",
        "app.py", "import streamlit",
        "ui/Start.py", "import streamlit",
        "README.md", "`streamlit run ui/Start.py`");
    assertThat(detected().getStart()).contains("streamlit run ui/Start.py ");
  }
}
