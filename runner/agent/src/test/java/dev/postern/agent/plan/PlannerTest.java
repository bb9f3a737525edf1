package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import dev.postern.proto.Settings;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {
  @TempDir Path root;

  private Settings plan(String settings) throws Exception {
    return Planner.plan(ProjectFile.parse("test", settings), new ProjectFiles(root)).settings();
  }

  /** Names and contents, in turn. Single quotes stand for double ones. */
  private void write(String... files) throws IOException {
    for (int index = 0; index < files.length; index += 2) {
      Files.createDirectories(root.resolve(files[index]).getParent());
      Files.writeString(root.resolve(files[index]), files[index + 1].replace('\'', '"'));
    }
  }

  private static String manifest(String dependency, String scripts) {
    return "\uFEFF{'dependencies': {'" + dependency + "': '16'}, 'scripts': {" + scripts + "}}";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          vite | 'dev': 'vite' | README | npm install --include=dev | npm run dev -- --port "$PORT" --strictPort
          vite | 'dev': 'vite --port 4000' | package-lock.json | npm ci --include=dev | npm run dev
          vite | 'dev': 'vite --host' | pnpm-lock.yaml | pnpm install --prod=false --frozen-lockfile | pnpm run dev --port "$PORT" --strictPort
          next | 'start': 'next start', 'dev': 'next dev' | yarn.lock | postern-yarn install --production=false --frozen-lockfile | yarn run dev --port "$PORT"
          next | 'start': 'next start' | README | npm install --include=dev | npx --no -- next dev --port "$PORT"
          nuxt | 'dev': 'nuxi dev' | README | npm install --include=dev | npm run dev -- --port "$PORT"
          @angular/cli | 'start': 'ng serve' | README | npm install --include=dev | npm run start -- --port "$PORT"
          express | 'start': 'node ./bin/www' | README | npm install --include=dev | npm run start
          """)
  void setupAndStartOfANodeProjectAreDetected(
      String dependency, String scripts, String otherFile, String setup, String start)
      throws Exception {
    write("web/package.json", manifest(dependency, scripts), "web/" + otherFile, "");
    assertThat(plan(""))
        .extracting(Settings::getDirectory, Settings::getSetup, Settings::getStart)
        .containsExactly("web", setup, start);
    assertThat(plan("directory: web\nsetup: ''").getSetup()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          requirements.txt | Flask==3 | shop/__init__.py | def create_app(): | postern-pip -r requirements.txt | FLASK_APP=shop:create_app .venv/bin/python -m flask run
          requirements.txt | fastapi | src/api/main.py | api = FastAPI() | -r requirements.txt uvicorn | uvicorn api.main:api --app-dir src
          requirements.txt | streamlit | Hello.py | import streamlit as st | -r requirements.txt | streamlit run Hello.py
          uv.lock | x | manage.py | x | postern-uv-sync | manage.py runserver --noreload
          """)
  void aPythonProjectsEntryPointIsFound(
      String list, String needs, String file, String code, String setup, String start)
      throws Exception {
    write(list, needs, file, code);
    assertThat(plan("").getSetup()).contains(setup);
    assertThat(plan("").getStart()).contains(start);
  }

  @Test
  void aWrittenPrepareRunsWhereItsWriterMeant() throws Exception {
    write("web/package.json", "{'scripts': {'start': 'node .'}}");
    assertThat(plan("prepare: sh migrate.sh").getPrepare()).startsWith("cd .. && ");
    assertThat(plan("{ prepare: sh migrate.sh, directory: web }").getPrepare())
        .isEqualTo("sh migrate.sh");
  }

  @Test
  void aWorkspaceIsInstalledAtItsRootAndItsLibrariesAreBuilt() throws Exception {
    write(
        "package.json",
        "{}",
        "pnpm-workspace.yaml",
        "packages:\r\n  - apps/*\r\n  - 'packages/*'\r\n",
        "pnpm-lock.yaml",
        "",
        "apps/web/package.json",
        "{'dependencies': {'ui': '*', 'vite': '8'}, 'scripts': {'dev': 'vite'}}",
        "packages/ui/package.json",
        "{'name': 'ui', 'main': 'dist/index.js', 'scripts': {'build': 'tsc'}}");
    assertThat(plan("").getDirectory()).isEqualTo("apps/web");
    assertThat(plan("").getSetup())
        .isEqualTo(
            "(cd ../.. && pnpm install --prod=false --frozen-lockfile) && (cd ../../packages/ui && pnpm run build)");
  }

  @Test
  void aBackEndListensWhereItsFrontEndLooksForIt() throws Exception {
    write(
        "frontend/package.json",
        manifest("vite", "'dev': 'vite'"),
        "frontend/vite.config.ts",
        "proxy: {'/api': 'http://localhost:8123'}",
        "backend/requirements.txt",
        "flask",
        "backend/app.py",
        "app = Flask(__name__)");
    assertThat(plan("").getDirectory()).isEqualTo("frontend");
    assertThat(plan("").getServices(0))
        .extracting(Service::getDirectory, Service::getPort)
        .containsExactly("backend", 8123);
    assertThat(
            ProjectFile.parse("init", InitTemplate.of(root, new ProjectFiles(root).ownFiles()))
                .toBuilder()
                .clearRequirements()
                .clearExplore()
                .clearChanges()
                .clearRuntime()
                .build())
        .isEqualTo(plan(""));
  }

  @Test
  void whatCannotBeDetectedIsNamed() throws Exception {
    assertThatThrownBy(() -> plan("")).hasMessageContaining("no package.json");
    write("public/index.html", "");
    assertThat(plan("").getStart()).isEqualTo("postern-static public");
    write("one/package.json", manifest("next", ""), "two/package.json", manifest("next", ""));
    assertThatThrownBy(() -> plan("")).hasMessageContaining("set directory to one of: one, two");
    write("package.json", "{'scripts': ");
    assertThatThrownBy(() -> plan("")).hasMessageContaining("package.json cannot be read");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "node; >=24; node-24",
        "node; ^20 || ^22.12; node-22",
        "node; 18; node-22",
        "python; >=3.14; python-3.14",
        "python; ''; python-3.13"
      })
  void theRuntimeIsOneThatTheProjectAccepts(String family, String range, String expected)
      throws Exception {
    assertThat(
            new RuntimeRequirement(family, range)
                .choose("node-22", List.of("node-22", "node-24", "python-3.13", "python-3.14")))
        .isEqualTo(expected);
  }

  @Test
  void noLinkLeadsOutOfTheCheckout(@TempDir Path outside) throws Exception {
    Files.createSymbolicLink(
        root.resolve("package.json"),
        Files.writeString(outside.resolve("package.json"), "{\"scripts\": {\"dev\": \"x\"}}"));
    Files.createSymbolicLink(root.resolve("web"), outside);
    assertThatThrownBy(() -> plan("")).hasMessageContaining("no package.json");
    assertThatThrownBy(() -> plan("directory: web")).hasMessageContaining("no directory");
  }
}
