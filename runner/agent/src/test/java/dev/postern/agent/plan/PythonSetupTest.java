package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Settings;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PythonSetupTest extends Checkouts {
  @BeforeEach
  void writeADjangoProject() throws Exception {
    write("site/manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')");
  }

  private String setup() throws Exception {
    return plan("directory: site").settings().getSetup();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          django | runtime.txt | python-3.9.1 | 3.9
          django | Dockerfile | FROM node:20;FROM python:3.10-slim | 3.10
          django | Dockerfile | FROM python:3.12 |
          django | pyproject.toml | requires-python = '>=3.8' |
          django | pyproject.toml | requires-python = '>=3.8,<3.12' | 3.11
          Django==3.2.1 | README | x | 3.11
          Django>=3.2,<4.2 | README | x | 3.11
          Django==4.* | README | x |
          Django~=4.1 | README | x |
          django;Pillow==9.5.0 | .python-version | 3.12 | 3.11
          django;Pillow==9.5.0 | .python-version | 3.13 |
          django;Pillow==9.5.0 | pyproject.toml | requires-python = '>=3.12' |
          django;Pillow==9.5.0 | shop.py | print(f'Hi {user['name']}') |
          django;Pillow==9.5.0 | shop.py | def first[T](items): pass |
          django;numpy==1.24.4;numpy==2.3.0 | README | x |
          django | poetry.lock | name = 'lxml';version = '4.9.1' | 3.11
          django | Pipfile.lock | {'lxml': {'hashes': [], 'version': '==4.9.1'}} | 3.11
          """)
  void aProjectGetsTheEarlierPythonThatItWasWrittenFor(
      String list, String file, String text, String python) throws Exception {
    write(
        "site/requirements.txt",
        list.replace(";", "\r\n"),
        "site/" + file,
        text.replace(";", "\r\n"));
    assertThat(setup())
        .isEqualTo(
            "postern-pip "
                + (python == null ? "" : "--for " + python + " ")
                + "-r requirements.txt");
  }

  @Test
  void extrasWithAUsualNameAndThoseOfTheImageAreTried() throws Exception {
    write(
        "site/pyproject.toml",
        """
        [project.optional-dependencies]
        postgres = ['psycopg']
        search = ['whoosh']
        gpu = ['torch']
        test = ['pytest']
        [dependency-groups]
        main = ['django']
        """,
        "site/Dockerfile",
        "RUN pip install .[search,test,gone]");
    assertThat(setup())
        .isEqualTo("postern-pip --try-extra postgres --try-extra search --try-group main");
  }

  @Test
  void driversThatTheImageInstallsByNameAreTried() throws Exception {
    write(
        "site/requirements.txt",
        "django",
        "site/Dockerfile",
        "RUN pip install shop \\\r\n pymysql==1.1\r\n");
    assertThat(setup()).isEqualTo("postern-pip --try-package pymysql==1.1 -r requirements.txt");
  }

  @Test
  void tailwindsProgramComesFromNpmAtTheVersionOfTheSettings() throws Exception {
    write(
        "site/requirements.txt",
        "django\ndjango-tailwind-cli",
        "site/settings.py",
        "TAILWIND_CLI_VERSION = '4.1.3'");
    assertThat(setup()).contains("npm install --prefix .venv/tailwind", " @tailwindcss/cli@4.1.3 ");
  }

  @Test
  void aLibraryIsInstalledForTheProjectThatShowsIt() throws Exception {
    write("requirements.txt", "django", "setup.py", "", "polls/__init__.py", "");
    assertThat(setup()).doesNotContain("--project");
    write("site/settings.py", "INSTALLED_APPS = ['polls']");
    assertThat(setup()).contains("--project");
  }

  @Test
  void aPackageThatReadsItsOwnVersionIsInstalled() throws Exception {
    write(
        "site/requirements.txt",
        "django",
        "site/setup.py",
        "",
        "site/shop/__init__.py",
        "import importlib.metadata");
    assertThat(setup()).contains("--project");
  }

  @Test
  void translationsAreCompiledUnlessGitHasThemCompiled() throws Exception {
    write("site/requirements.txt", "django", "site/locale/de/LC_MESSAGES/django.po", "");
    assertThat(setup()).endsWith(" && postern-messages");
    write("site/locale/de/LC_MESSAGES/django.mo", "");
    assertThat(setup()).doesNotContain("postern-messages");
  }

  @Test
  void theThemeOfDjangoTailwindIsBuilt() throws Exception {
    write(
        "site/requirements.txt", "django\ndjango-tailwind",
        "site/theme/static_src/package.json",
            "{'scripts': {'build': 'postcss'}, 'devDependencies': {'postcss': '8'}}");
    assertThat(setup())
        .contains("(cd theme/static_src && npm install --include=dev && npm run build)");
  }

  @ParameterizedTest
  @CsvSource({
    "DEBUG = True, false",
    "DEBUG = False, true",
    "DEBUG = env(), true",
    "DJANGO_VITE = {}, true",
    "APPS = [\"debug_toolbar\"], true"
  })
  void settingsForADeploymentAreAdaptedToASandbox(String settings, boolean adapted)
      throws Exception {
    write("site/settings.py", settings);
    assertThat(detected().getStart().startsWith("postern-django ")).isEqualTo(adapted);
  }

  @Test
  void whatTheSettingsForDevelopmentNeedIsInstalled() throws Exception {
    write(
        "pyproject.toml",
        "[project]\ndependencies = ['django']\n[project.optional-dependencies]\ntest = ['tea']\ndocs = ['cup']",
        "sandbox/manage.py",
        "import django");
    assertThat(detected().getSetup()).isEqualTo("postern-pip --try-extra test");
    write("requirements/base.txt", "django", "requirements/devel.txt", "-r docs.txt");
    assertThat(detected().getSetup())
        .endsWith("-r requirements/base.txt -r requirements/devel.txt");
  }

  @Test
  void aListThatSetupLeavesOutIsKnown() throws Exception {
    write("requirements.txt", "django", "manage.py", "import django", "docs/requirements.txt", "");
    var given = Settings.getDefaultInstance();
    assertThat(Omissions.requirements(given, plan(""), new ProjectFiles(root))).isEmpty();
    write("requirements-shop.txt", "tea");
    assertThat(Omissions.requirements(given, plan(""), new ProjectFiles(root)))
        .contains("requirements-shop.txt");
  }
}
