package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Service;
import org.junit.jupiter.api.Test;

class GoProjectsTest extends Checkouts {
  private static final String MODULE = "module git.example/shop\n\ngo 1.24.1\n";
  private static final String PROGRAM = "package main\nfunc main() {}\n";
  private static final String SERVER =
      "package main\nfunc main() { http.ListenAndServe(':4000', nil) }\n";
  private static final String VITE =
      "{'devDependencies': {'vite': '8'}, 'scripts': {'dev': 'vite', 'build': 'vite build'}}";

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
    assertThat(detected().getStart()).isEqualTo("go run ./cmd/shop-server");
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
        PROGRAM,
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

    write("web/dist/index.html", "a committed build");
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
    write("cmd/start.go", "package cmd\nvar start = &cobra.Command{Use: 'start'}");
    assertThat(detected().getStart()).isEqualTo("go run . start");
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
        SERVER + "//go:embed version.txt\n",
        "justfile",
        "go generate\ngo build -tags fts5,sqlite_math_functions\nPRAGMA foreign_keys;");
    String build = "go build -o /dev/null -tags sqlite_fts5,sqlite_math_functions .";
    assertThat(detected().getSetup()).isEqualTo("go generate ./... && " + build);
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

    write("web/vite.config.js", "proxy: { '/api': 'http://localhost:4000' }");
    assertThat(detected().getDirectory()).isEqualTo("web");
    write(
        "web/vite.config.js", "",
        "Dockerfile", "FROM node\nCOPY web /src\nFROM nginx\nCOPY --from=0 /src/dist /html");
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
}
