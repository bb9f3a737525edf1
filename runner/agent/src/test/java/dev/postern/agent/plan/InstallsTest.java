package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.app.SetupSplit;
import dev.postern.document.Labels;
import dev.postern.proto.Settings;
import dev.postern.support.job.ProjectFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which installs a cache may stand in for, and which scripts start without npm. */
class InstallsTest extends Checkouts {
  private static final String KOA = "'dependencies': {'koa': '2'}, 'scripts': {'start': 'node .'}";
  private static final String FLASK = "from flask import Flask\napp = Flask(__name__)";

  private SetupSplit split(String settings) throws Exception {
    return Installs.of(
        ProjectFile.parse("test", settings), plan(settings).settings(), new ProjectFiles(root));
  }

  /** The reason why it cannot, or else what is left to run. */
  private String left(String settings) throws Exception {
    return switch (split(settings)) {
      case SetupSplit.Whole whole -> Labels.of(whole.reason());
      case SetupSplit.Separate parts -> "runs " + parts.builds();
    };
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      quoteCharacter = '~',
      textBlock =
          """
          'name': 'a' # README # x # runs []
          'name': 'a' # package-lock.json # 'lockfileVersion': 1, # runs []
          'name': 'a' # pnpm-lock.yaml # lockfileVersion: 6.0 # runs []
          'engines': {'pnpm': '^8'} # pnpm-lock.yaml # x # runs []
          'name': 'a' # yarn.lock # x # runs []
          'packageManager': 'yarn@4.1.0' # yarn.lock # __metadata: # runs []
          'name': 'a' # bun.lock # x # runs []
          'devDependencies': {'cypress': '13'} # README # x # runs []
          'devDependencies': {'a': 'https://cdn.example/a.tgz', 'c': '~1.2', 'd': 'npm:@e/f@1'} # README # x # runs []
          'devDependencies': {'b': 'user/b'} # README # x # unpinned
          'devDependencies': {'b': 'git+ssh://git@git.example/b#main'} # README # x # unpinned
          'devDependencies': {'b': 'https://git.example/b.git'} # README # x # unpinned
          'devDependencies': {'b': 'user/b'} # yarn.lock # x # runs []
          'devDependencies': {'b': 'user/b#0123456789abcdef0123456789abcdef01234567'} # README # x # runs []
          'dependencies': {'dotenv': '16'} # .env.sample # x # runs [(test -e .env || cp .env.sample .env)]
          'scripts': {'start': 'node dist/a.js', 'build': 'tsc'} # README # x # runs [npm run build]
          'devDependencies': {'prisma': '7', '@prisma/client': '7'} # prisma/schema.prisma # x # runs [npx --no -- prisma generate]
          'scripts': {'start': 'node .', 'postinstall': 'patch-package'} # README # x # install-scripts
          'scripts': {'start': 'node .', 'prepare': 'svelte-kit sync'} # README # x # install-scripts
          'name': 'a' # binding.gyp # x # install-scripts
          'devDependencies': {'a': 'file:vendor/a'} # README # x # local-packages
          'devDependencies': {'a': './a'} # README # x # local-packages
          'devDependencies': {'a': 'vendor/a-1.0.tgz'} # README # x # local-packages
          'overrides': {'a': {'b': 'file:b.tgz'}} # README # x # local-packages
          'name': 'a' # pnpm-workspace.yaml # injectWorkspacePackages: true # local-packages
          """)
  void aNodeInstallIsSkippedUnlessTheCommitsFilesGoIntoIt(
      String manifest, String file, String text, String expected) throws Exception {
    write("package.json", "{" + KOA + ", " + manifest + "}", file, text);
    assertThat(left("")).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      textBlock =
          """
          setup: npm ci --include=dev # runs []
          setup: npm ci --include=dev && make pages # runs [make pages]
          setup: npm ci # own-setup
          setup: make vendor && npm ci --include=dev # own-setup
          setup: cd web && npm ci --include=dev # own-setup
          setup: npm ci --include=dev; make # own-setup
          setup: npm ci --include=dev && A=1 && make # own-setup
          setup: npm ci --include=dev && mvn package # own-setup
          cache: { skipSetup: false } # own-setup
          """)
  void aWrittenSetupCountsOnlyInTheFormThatInitWrites(String settings, String expected)
      throws Exception {
    write("package.json", "{" + KOA + "}");
    assertThat(left(settings)).isEqualTo(expected);
  }

  @Test
  void aMembersScriptCountsAndAnUnrelatedPackagesDoesNot() throws Exception {
    String scripted = "{'name': 'lib', 'scripts': {'prepare': 'tsc'}}";
    write("package.json", "{'workspaces': ['apps/*']}", "apps/web/package.json", "{" + KOA + "}");
    write("examples/old/package.json", scripted);
    assertThat(left("directory: apps/web")).isEqualTo("runs []");

    write("apps/lib/package.json", scripted);
    assertThat(left("directory: apps/web")).isEqualTo("install-scripts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      quoteCharacter = '~',
      textBlock =
          """
          requirements.txt # flask==3.0 # runs []
          requirements.txt # flask|-r lists/base.txt # runs []
          requirements.txt # flask|-r lists/absent.txt # local-packages
          requirements.txt # flask|a @ git+https://git.example/a@main # unpinned
          requirements.txt # flask|a @ git+https://git.example/a@0123456789abcdef0123456789abcdef01234567 # runs []
          pyproject.toml # [tool.poetry.dependencies]|flask = '3'|a = {git = 'https://git.example/a'} # unpinned
          requirements.txt # flask|-e . # local-packages
          requirements.txt # flask|vendor/a.whl # local-packages
          requirements.txt # flask|a @ file:///a # local-packages
          pyproject.toml # [project]|dependencies = ['flask'] # runs []
          pyproject.toml # [project]|dependencies = ['flask']|[tool.uv] # runs []
          pyproject.toml # [project]|dependencies = ['flask']|[tool.uv]|[build-system] # local-packages
          pyproject.toml # [tool.poetry.dependencies]|flask = '3'|a = {path = 'a'} # local-packages
          setup.py # setup(install_requires=['flask']) # install-scripts
          """)
  void aPythonInstallIsSkippedUnlessTheCommitsFilesGoIntoIt(
      String file, String text, String expected) throws Exception {
    write("app.py", FLASK, "lists/base.txt", "requests", file, text.replace("|", "\r\n"));
    assertThat(left("")).isEqualTo(expected);
  }

  @Test
  void anIncludedListIsAnInputWhateverItsName() throws Exception {
    write("app.py", FLASK, "requirements.txt", "flask\n-r lists/a.txt");
    write("lists/a.txt", "--constraint=b.txt\n-r a.txt", "lists/b.txt", "flask<3");
    String before = split("").inputs();
    write("lists/unused.txt", "x", "app.py", FLASK + "\n");
    assertThat(split("").inputs()).isEqualTo(before);

    write("lists/b.txt", "flask<4");
    assertThat(split("").inputs()).isNotEqualTo(before);
  }

  @Test
  void aCompiledLanguageAlwaysBuilds() throws Exception {
    write(
        "go.mod",
        "module a",
        "main.go",
        "package main\nfunc main() { http.ListenAndServe(':80', nil) }");
    assertThat(left("start: go run .")).isEqualTo("build");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      quoteCharacter = '~',
      textBlock =
          """
          'name': 'a b', 'version': '1.0', 'scripts': {'start': 'node .'} # x # postern-npm-run 'a b' 1.0 start 'node .'
          'scripts': {'dev': 'vite'} # x # postern-npm-run '' '' dev vite --port "$PORT" --strictPort
          'scripts': {'start': 'node .'}, 'engines': {'node': '>=20'} # x # npm_package_engines_node='>=20' postern-npm-run '' '' start 'node .'
          'scripts': {'start': 'node .', 'prestart': 'tsc'} # x # npm run start
          'scripts': {'start': 'node $ENTRY'} # x # npm run start
          'scripts': {'start': 'node a && node b'} # x # npm run start
          'scripts': {'start': 'node .'}, 'config': {'port': 1} # x # npm run start
          'scripts': {'start': 'node .'} # .npmrc # npm run start
          """)
  void npmIsLeftOutWhereItWouldOnlyPassTheScriptOn(String manifest, String file, String start)
      throws Exception {
    write("package.json", "{" + manifest + "}", file, "title=Tea");
    Plan plan = NpmScripts.direct(Settings.getDefaultInstance(), plan(""), new ProjectFiles(root));
    assertThat(plan.settings().getStart()).isEqualTo(start);
  }
}
