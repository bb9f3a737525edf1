package dev.postern.agent.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.postern.proto.agent.Registries;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PythonInstallsTest extends Installs {
  private static final String PRINT = ".venv/bin/python -c 'import tea; print(tea.KIND)'";

  private String lockedHash = "";

  @BeforeEach
  void publishTea() throws IOException {
    lockedHash = publish("1.0", "green");
    var _ = publish("1.5", "white");
    var _ = publish("2.0", "black");
    mirror.put("tea/", link("1.0") + link("1.5") + link("2.0"));
    // For detection to find an application.
    write("manage.py", "import django");
  }

  private static String wheel(String version) {
    return "tea-" + version + "-py3-none-any.whl";
  }

  private static String link(String version) {
    return "<a href=\"../files/%s\">%1$s</a>".formatted(wheel(version));
  }

  private String publish(String version, String kind) throws IOException {
    String about = "tea-" + version + ".dist-info/";
    byte[] wheel =
        zip(
            "tea.py",
            "KIND = '" + kind + "'",
            about + "METADATA",
            "Metadata-Version: 2.1\nName: tea\nVersion: " + version + "\n",
            about + "WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            about + "RECORD",
            "");
    mirror.put("files/" + wheel(version), wheel);
    return Hashing.sha256().hashBytes(wheel).toString();
  }

  @Test
  void aPublicLockFileOfUvInstallsFromTheMirrorWithTheSameHashes() throws Exception {
    // On a machine without uv, this fetches it before the mirror is set.
    succeed("uv --version");
    use(Registries.newBuilder().setPypi(mirror.registry()));
    variables.put("UV_PYTHON_DOWNLOADS", "never");
    variables.put("UV_NO_CACHE", "1");
    write(
        "pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['tea']\n",
        "uv.lock",
        """
        version = 1
        requires-python = ">=3.9"

        [[package]]
        name = "shop"
        version = "1"
        source = { virtual = "." }
        dependencies = [{ name = "tea" }]

        [[package]]
        name = "tea"
        version = "1.0"
        source = { registry = "%s" }
        wheels = [{ url = "%1$s%s", hash = "sha256:%s" }]
        """
            .formatted(outside.url(), wheel("1.0"), lockedHash));

    assertThat(succeed(detected().getSetup() + " && " + PRINT)).endsWith("green\n");
    assertThat(outside.asked()).isEmpty();

    var _ = publish("1.0", "swapped");
    emptyStore();
    Result swapped = run("rm -r .venv && " + detected().getSetup());
    assertThat(swapped.code()).isNotZero();
    assertThat(swapped.output()).contains("Hash mismatch");
  }

  @Test
  void aPinnedReleaseThatDoesNotCompileIsNotReplacedByALaterOne() throws Exception {
    use(Registries.newBuilder().setPypi(mirror.registry()));
    mirror.put("tea/", "<a href=\"../files/tea-0.9.zip\">tea-0.9.zip</a>" + link("1.0"));
    mirror.put(
        "files/tea-0.9.zip",
        zip(
            "tea-0.9/pyproject.toml",
                "[build-system]\nrequires = []\nbuild-backend = 'fail'\nbackend-path = ['.']",
            "tea-0.9/fail.py",
                "def get_requires_for_build_wheel(*_, **__): raise SystemExit('no compiler')"));
    write(
        "requirements.txt",
        "-r more/drinks.txt\n",
        "more/drinks.txt",
        "Tea==0.9  # for the afternoon\n");

    Result setup = run(detected().getSetup());

    assertThat(setup.code()).isNotZero();
    assertThat(setup.output()).contains("no compiler");
  }

  @Test
  void djangoFromTheRealIndexMigratesSqliteAndAllowsLocalhost() throws Exception {
    write(
        "requirements.txt",
        "Django\n",
        "manage.py",
        """
        import os, sys
        from django.core.management import execute_from_command_line
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
        if "runserver" in sys.argv:
            from django.conf import settings
            from django.db import connection
            print(settings.ALLOWED_HOSTS, connection.introspection.table_names())
        else:
            execute_from_command_line(sys.argv)
        """,
        "settings.py",
        """
        import os
        SECRET_KEY = "for a test"
        ALLOWED_HOSTS = ["shop.example"]
        INSTALLED_APPS = ["django.contrib.sessions", "till"]
        DATABASES = {"default": {"ENGINE": os.getenv("SHOP_ENGINE", "django.db.backends.sqlite3"), "NAME": "shop.db"}}
        """,
        "till/management/commands/shell.py",
        "raise SystemExit(255)");
    assertThat(setUpAndStart())
        .contains("['shop.example', 'localhost', '127.0.0.1']", "'django_session'");

    // That backend fails at any query.
    variables.put("SHOP_ENGINE", "django.db.backends.dummy");
    assertThat(succeed("postern-sqlite .venv/bin/python manage.py")).doesNotContain("migrations");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          pyproject.toml | [tool.poetry.dependencies];python = "^3.9";tea = "^1.0";gone = { version = "*", python = "<3" } | README | x | white
          pyproject.toml | [project];dependencies = ["tea"] | poetry.lock | [[package]];name = "tea";version = "1.0" | green
          Pipfile | [packages];tea = "*" | Pipfile.lock | {"default": {"tea": {"version": "==1.0"}, "gone": {"version": "==1", "markers": "os_name == 'nt'"}}} | green
          """)
  void poetryAndPipenvProjectsGetTheirVersionsFromTheMirror(
      String file, String declared, String lock, String locked, String kind) throws Exception {
    use(Registries.newBuilder().setPypi(mirror.registry()));
    write(file, declared.replace(';', '\n'), lock, locked.replace(';', '\n'));
    assertThat(succeed(detected().getSetup() + " && " + PRINT)).endsWith(kind + "\n");
  }

  @Test
  void anExtraIsInstalledIfItCanBe() throws Exception {
    use(Registries.newBuilder().setPypi(mirror.registry()));
    write(
        "pyproject.toml",
        "[project]\nname = 'shop'\n[project.optional-dependencies]\nmysql = ['gone']\nweb = ['shop[hot]']\nhot = ['tea<2']");
    assertThat(succeed(detected().getSetup() + " && " + PRINT))
        .contains("named mysql could not be installed")
        .endsWith("white\n");
  }

  @Test
  void translationsAreCompiledWithoutThoseThatAreFuzzy() throws Exception {
    write(
        "de/LC_MESSAGES/shop.po",
        """
        #, fuzzy
        msgid ""
        msgstr "Content-Type: text/plain; charset=UTF-8\\n"

        #, fuzzy
        msgid "cup"
        msgstr "Kanne"

        msgid "tea"
        msgid_plural "teas"
        msgstr[0] "Tee"
        msgstr[1] ""
        "Tees"
        """);
    String translate =
        "import gettext; t = gettext.translation('shop', '.', ['de']); print(t.gettext('cup'), t.ngettext('tea', 'teas', 2))";
    assertThat(succeed("postern-messages && python3 -c \"" + translate + "\""))
        .isEqualTo("cup Tees\n");
  }

  @Test
  void aListThatNamesTheDefaultIndexInstallsFromTheMirror() throws Exception {
    use(Registries.newBuilder().setPypi(mirror.registry().toBuilder().setUrl(mirror.url())));
    // Were the line kept, pip would go no further than this proxy.
    variables.put("https_proxy", outside.url());
    String index =
        succeed("python3 -c 'from pip._internal.models.index import PyPI; print(PyPI.simple_url)'");
    write("requirements.txt", "-i " + index.strip() + "\r\ntea==1.5\r\n");
    assertThat(succeed(detected().getSetup() + " && " + PRINT)).endsWith("white\n");
    assertThat(succeed("ls -A")).doesNotContain(".postern-");
  }

  @Test
  void aModuleThatPythonDroppedIsRestoredUnlessTheProjectAsksForAPythonWithoutIt()
      throws Exception {
    write(
        "requirements.txt", "", "shop.py", "import os, pkg_resources\n", ".python-version", "3.12");
    // Before 3.12, a new environment has the module.
    String setup = "postern-pip -r requirements.txt && .venv/bin/python shop.py";
    succeed(
        "python3 -m venv .venv && .venv/bin/pip uninstall -y setuptools && mkdir path"
            + " && printf '#!/bin/sh\\n' >path/python3 && chmod +x path/python3");
    assertThat(run("PATH=$PWD/path:$PATH " + setup).output())
        .contains("No module named 'pkg_resources'");

    write(".python-version", "3.9");
    assertThat(succeed("PATH=$PWD/path:$PATH " + setup)).contains("lacks pkg_resources");
  }

  @Test
  void aProjectsConsoleScriptIsInstalled() throws Exception {
    write(
        "shop/pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\n[project.scripts]\nshop = 'till:main'\n",
        "shop/till.py",
        "import wsgiref\ndef main():\n  print('serving')\ndef more(server):\n  server.serve_forever()\n");
    Files.delete(source.resolve("manage.py"));
    assertThat(setUpAndStart()).isEqualTo("serving\n");
  }

  @Test
  void djangoWithDebugOffServesItsStaticFilesAndStillMissesAMissingOne() throws Exception {
    write(
        "requirements.txt",
        "Django\n",
        "static/tea.css",
        "green",
        "urls.py",
        "urlpatterns = []",
        "settings.py",
        """
        SECRET_KEY, ROOT_URLCONF, STATIC_URL, STATIC_ROOT = "for a test", "urls", "/static/", "collected"
        DEBUG = False
        INSTALLED_APPS, STATICFILES_DIRS = ["django.contrib.staticfiles"], ["static"]
        STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}}
        """,
        "manage.py",
        """
        import os, sys, wsgiref.util
        from django.core.management import execute_from_command_line
        from django.core.management.commands import runserver
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")

        def ask(command, **options):
            from django.templatetags.static import static
            request = {"PATH_INFO": static("tea.css")}
            wsgiref.util.setup_testing_defaults(request)
            print(request["PATH_INFO"], b"".join(command.get_handler(**options)(request, lambda *_: None)))
            static("gone.css")

        runserver.Command.run = ask
        execute_from_command_line(sys.argv)
        """);
    succeed(detected().getSetup());
    assertThat(run("PORT=8000; " + detected().getStart()).output())
        .contains("/static/tea.css b'green'", "Missing staticfiles manifest entry for 'gone.css'");
  }
}
