package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GoProjectsTest extends Checkouts {
  private static final String MODULE = "module git.example/shop\n\ngo 1.24.1\n";
  private static final String PROGRAM = "package main\nfunc main() {}\n";
  private static final String SERVER =
      "package main\nfunc main() { http.ListenAndServe(':4000', nil) }\n";
  private static final String VITE =
      "{'devDependencies': {'vite': '8'}, 'scripts': {'dev': 'vite', 'build': 'vite build'}}";

  private static String importing(String name) {
    return "package main\nimport 'git.example/shop/" + name + "'\nfunc main() {}\n";
  }

  @Test
  void theMainPackageAtTheRootIsCompiledBySetupAndRun() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER);
    assertThat(commands()).containsExactly("", "go build -o /dev/null .", "go run .");
    assertThat(runtime()).isEqualTo("go-1.26");
  }

  @Test
  void theServerIsChosenAmongSeveralPrograms() throws Exception {
    write(
        "go.mod", MODULE,
        "generate.go", "//go:build ignore\n\n" + PROGRAM,
        "cmd/admin/main.go", PROGRAM,
        "cmd/migrate/main.go", SERVER,
        "cmd/till/main.go", SERVER);
    assertThat(detected().getStart()).isEqualTo("go run ./cmd/till");
    write("cmd/shop-server/main.go", PROGRAM);
    assertThat(detected().getStart()).isEqualTo("go run ./cmd/till");
    write(
        "cmd/shop-server/main.go",
        importing("pages"),
        "pages/serve.go",
        "http.ListenAndServe(address, nil)");
    assertThat(detected().getStart()).isEqualTo("go run ./cmd/shop-server");
    write("Makefile", "GO ?= go\nbuild:\n\t@$(GO) build -o bin/till cmd/till/*.go\n");
    assertThat(detected().getStart()).isEqualTo("go run ./cmd/till");
  }

  @Test
  void aProgramThatServesNothingIsNoApplication() throws Exception {
    write("go.mod", MODULE, "main.go", PROGRAM, "examples/demo/main.go", SERVER);
    assertThatThrownBy(this::detected).hasMessageContaining("No start command");
  }

  @Test
  void aProgramWithSubcommandsIsToldToServe() throws Exception {
    write(
        "go.mod",
        MODULE + "require git.example/go-chi/chi/v5 v5.0.0\n",
        "main.go",
        importing("cmd"),
        "cmd/root.go",
        "var rootCmd = &cobra.Command{\n\tUse:   'server',\n}");
    assertThat(detected().getStart()).isEqualTo("go run .");
    write("cmd/serve.go", "var serveCmd = &cobra.Command{\n\tUse:   'serve',\n}");
    assertThat(detected().getStart()).isEqualTo("go run . serve");
  }

  @Test
  void aWorkspacesModulesAreLookedAt() throws Exception {
    write(
        "go.work",
        "go 1.24\nuse (\n\t./go/shop\n)\n",
        "go/shop/go.mod",
        MODULE,
        "go/shop/main.go",
        SERVER);
    assertThat(detected().getDirectory()).isEqualTo("go/shop");
  }

  @Test
  void aPackageJsonThatOnlyBuildsAssetsDoesNotWin() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER, "package.json", VITE);
    assertThat(commands())
        .containsExactly(
            "",
            "npm install --include=dev && npm run build && go build -o /dev/null .",
            "go run .");
  }

  @Test
  void aFrontEndGetsTheServerAsAServiceUnlessTheServerEmbedsIt() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER, "web/package.json", VITE, "web/index.html", "");
    assertThat(detected().getDirectory()).isEqualTo("web");
    assertThat(detected().getServices(0))
        .extracting(Service::getStart, Service::getPort)
        .containsExactly("go run .", 4000);
    assertThat(runtime()).isEqualTo("go-1.26");

    write("assets.go", "package main\n//go:embed all:web/dist\nvar assets embed.FS\n");
    assertThat(commands())
        .containsExactly(
            "",
            "(cd web && npm install --include=dev && npm run build) && go build -o /dev/null .",
            "go run .");

    write("web/dist/index.html", "a placeholder");
    assertThat(detected().getSetup()).contains("npm run build");
    write("web/dist/assets/index.js", "a committed build");
    assertThat(commands()).containsExactly("", "go build -o /dev/null .", "go run .");
  }

  @Test
  void templatesThatGitLeavesOutAreGenerated() throws Exception {
    write(
        "go.mod",
        MODULE + "require git.example/a-h/templ v0.3.1\n",
        "main.go",
        SERVER,
        "page.templ",
        "");
    assertThat(detected().getSetup())
        .startsWith("go run git.example/a-h/templ/cmd/templ@v0.3.1 generate && ");
    write("page_templ.go", "package main");
    assertThat(detected().getSetup()).startsWith("go build");
  }

  @Test
  void anExampleOfTheEnvFileIsCopiedForAServerThatLoadsOne() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER, ".env.example", "");
    assertThat(detected().getSetup()).doesNotContain(".env");
    write("go.mod", MODULE + "require git.example/godotenv v1.5.1\n");
    assertThat(detected().getSetup()).endsWith(" && (test -e .env || cp .env.example .env)");
  }

  @Test
  void theSubcommandOfTheProjectsImageIsUsedIfTheProgramHasIt() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER, "Dockerfile", "CMD ['/shop', 'start']");
    assertThat(detected().getStart()).isEqualTo("go run .");
    write("start.go", "package main\nvar start = &cobra.Command{Use: 'start'}");
    assertThat(detected().getStart()).isEqualTo("go run . start");
    write(
        "start.go",
        "package main\nregister('serve')",
        "Dockerfile",
        "ENTRYPOINT ['shop']\nCMD ['serve']");
    assertThat(detected().getStart()).isEqualTo("go run . serve");
  }

  @Test
  void aDatabasesAddressIsNotTheProgramsPort() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER.replace("':4000'", "flag") + "// 'localhost:6379'");
    assertThat(detected().hasPort()).isFalse();
  }

  @Test
  void theBuildTakesItsTagsAndItsGeneratedFilesFromTheProjectsRecipes() throws Exception {
    write(
        "go.mod",
        MODULE,
        "main.go",
        SERVER + "//go:embed version.txt\n//go:generate go run version.go\n",
        "justfile",
        "go generate\ngo build -tags fts5,sqlite_math_functions\nPRAGMA foreign_keys;");
    String build = "go build -o /dev/null -tags sqlite_fts5,sqlite_math_functions .";
    assertThat(detected().getSetup()).isEqualTo("go generate ./ && " + build);
    write("version.txt", "1");
    assertThat(detected().getSetup()).isEqualTo(build);
  }

  @Test
  void aFrontEndThatTheImageServesFromTheServerIsBuiltAndPutInPlace() throws Exception {
    write(
        "go.mod", MODULE,
        "main.go", SERVER,
        "web/package.json", VITE,
        "web/index.html", "",
        "Dockerfile",
            "FROM node AS pages\nWORKDIR /src\nCOPY web/package.json .\nCOPY web/ ./\n"
                + "FROM scratch\nWORKDIR /shop\nCOPY --from=pages /src/dist /shop/public/");
    assertThat(commands())
        .containsExactly(
            "",
            "(cd web && npm install --include=dev && npm run build) && mkdir -p public && cp -R web/dist/. public && go build -o /dev/null .",
            "go run .");

    write("Dockerfile", "FROM node\nCOPY web /src\nFROM nginx\nCOPY --from=0 /src/dist /html");
    assertThat(detected().getDirectory()).isEqualTo("web");
  }

  @Test
  void assetsWithNoBuildScriptAreBuiltAsTheImageBuildsThem() throws Exception {
    write(
        "go.mod",
        MODULE,
        "main.go",
        SERVER,
        "package.json",
        "{'devDependencies': {'gulp': '4'}}",
        "Dockerfile",
        "RUN npm install gulp\r\nRUN npm ci && ./node_modules/.bin/gulp styles\r\n");
    assertThat(detected().getSetup()).contains(" && npx --no -- gulp styles && go build");
  }

  @Test
  void theTagsAndLinkerSettingsThatChooseAmongItsOwnCodeAreKept() throws Exception {
    write(
        "go.mod",
        MODULE,
        "main.go",
        SERVER,
        "store.go",
        "//go:build sqlite\n\npackage main\n",
        "Makefile",
        """
        TAGS = sqlite osusergo
        FLAGS := -X main.mode=prod -X main.version=1 -X main.id=$(shell date)
        all:
        \tgo build -tags '$(TAGS)' -ldflags '$(FLAGS)'
        """);
    assertThat(detected().getStart())
        .isEqualTo("go run -tags sqlite -ldflags '-X main.mode=prod' .");
  }

  @Test
  void theTagWithoutWhichItHasNoPagesIsFoundInTheSource() throws Exception {
    write(
        "go.mod", MODULE,
        "main.go", SERVER,
        "pages.go", "//go:build embed\n\npackage main\n//go:embed web/dist\n",
        "web/package.json", VITE,
        "web/index.html", "");
    assertThat(detected().getSetup())
        .endsWith("npm run build) && go build -o /dev/null -tags embed .");
  }

  @Test
  void aModuleFromBeforeGoInsistedOnItsSumsMayCompleteThem() throws Exception {
    write("go.mod", "module shop\ngo 1.13\nrequire git.example/till v1.0.0\n", "main.go", SERVER);
    assertThat(detected().getSetup()).isEqualTo("go build -o /dev/null -mod=mod .");
  }

  @Test
  void aProgramThatLooksBesideItselfIsRunInTheCheckout() throws Exception {
    write("go.mod", MODULE, "main.go", SERVER + "os.Executable()");
    assertThat(commands())
        .containsExactly("", "go build -o ./.server .", "go build -o ./.server . && ./.server");
  }

  @Test
  void aProgramIsRunBesideTheFilesThatItOpens() throws Exception {
    write("go.mod", MODULE, "server/main.go", SERVER + "load('shop.toml')", "server/shop.toml", "");
    assertThat(detected().getStart()).isEqualTo("cd server && go run .");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          docker/entry.sh | exec /opt/shop server run --log=/var/log | server run
          README.md | Then type `./shop server run` | server run
          Procfile | web: bin/shop server -c shop.yml --data /data | server -c shop.yml
          """)
  void theArgumentsComeFromWhereTheProjectCallsIt(String file, String text, String arguments)
      throws Exception {
    write(
        "go.mod",
        MODULE,
        "main.go",
        SERVER + "&cli.Command{Name: 'server'}\n{Name: 'run'}",
        "shop.yml",
        "",
        "Dockerfile",
        "ENTRYPOINT ['/entry.sh']",
        file,
        text);
    assertThat(detected().getStart()).isEqualTo("go run . " + arguments);
  }

  @Test
  void itGetsADataPathAConfigurationAndAPortThatASandboxAllows() throws Exception {
    write(
        "go.mod",
        MODULE,
        "main.go",
        SERVER + "flag.Arg(0)\nload('shop.yml')",
        "shop.example.yml",
        "",
        "Dockerfile",
        "COPY shop.example.yml /shop.yml\nENTRYPOINT ['/shop', '/data/shop.db']");
    assertThat(detected().getStart())
        .isEqualTo("(test -e shop.yml || cp shop.example.yml shop.yml) && go run . shop.db");
    write("main.go", SERVER + "flag.Int('port', 80, '')");
    assertThat(detected().getStart()).isEqualTo("go run . --port \"$PORT\"");
  }

  @Test
  void aPackageThatGitLacksIsGeneratedAtTheVersionThatTheProjectNames() throws Exception {
    write(
        "go.mod",
        MODULE,
        "main.go",
        importing("queries") + "http.ListenAndServe(address, nil)",
        "Taskfile.yml",
        "tasks:\n  tools: go install git.example/cmd/sqlc@v1.2.3\n  build:\n    deps: [tools]\n    cmds: [sqlc generate, protoc x.proto]\n");
    assertThat(detected().getSetup())
        .isEqualTo("go run git.example/cmd/sqlc@v1.2.3 generate && go build -o /dev/null .");
    write("queries/queries.go", "package queries");
    assertThat(detected().getSetup()).isEqualTo("go build -o /dev/null .");
  }
}
