package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerAssetsTest extends Checkouts {
  private static final String SERVER =
      "package main\nfunc main() { http.ListenAndServe(address, nil) }\n";
  private static final String VITE =
      "{'name': 'pages', 'devDependencies': {'vite': '8'}, 'scripts': {'dev': 'vite', 'lint': 'eslint', 'build': 'vite build', 'build:shop': 'vite build'}}";
  private static final String INSTALL = "npm install --include=dev";
  private static final String COMPILE = " && go build -o /dev/null .";

  private void writeShop(String... more) throws IOException {
    write(
        "go.mod",
        "module shop\n",
        "main.go",
        SERVER,
        "web/package.json",
        VITE,
        "web/index.html",
        "");
    write(more);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          Makefile | UI := web~build: pages~\tgo build~pages:~\t@cd $(UI) && yarn && yarn lint && MODE=a yarn build:shop~\trm -rf public~\tcp -r $(UI)/dist public
          Makefile | test:~\tgo test~ui-build:~\tMODE=a npm --prefix web run build:shop~\tmkdir -p public~\tmv web/dist/* $(CURDIR)/public
          Makefile | .ONESHELL:~all:~\tcd web~\texport MODE=a~\tnpm run build:shop~\tcp -r dist ../public
          justfile | ui := 'web'~build:~    cd {{ui}} && MODE=a pnpm build:shop~    cp -r web/dist/. public/
          Taskfile.yml | tasks:~  ui:~    dir: web~    cmds: [MODE=a bun run build:shop]~  build:~    cmds: [{task: ui}, cp -r web/dist public]
          .goreleaser.yml | before:~  hooks:~    - {dir: web, cmd: MODE=a npm run build:shop}~    - cp -r web/dist public
          build.sh | # Builds it~pages() {~  (cd web; MODE=a npm run build:shop 2>&1)~}~if true; then pages; else npm -C web run build; fi~cp -r web/dist public
          docker/prod/Dockerfile | FROM node AS a~WORKDIR /a~ENV MODE=a URL=https://shop.example~COPY web .~RUN <<END~npm ci~npm run build:shop~END~FROM golang~WORKDIR /b~COPY . .~COPY --from=a /a/dist public
          """)
  void everyKindOfRecipeIsFollowed(String file, String text) throws Exception {
    for (String lineEnd : new String[] {"\n", "\r\n"}) {
      writeShop(file, (text + "~").replace("~", lineEnd));
      assertThat(detected().getSetup())
          .isEqualTo(
              "(cd web && "
                  + INSTALL
                  + " && MODE=a npm run build:shop) && mkdir -p public && cp -R web/dist/. public"
                  + COMPILE);
    }
  }

  @Test
  void aFrontEndThatTheServerDoesNotServeKeepsItsDevServer() throws Exception {
    writeShop("Makefile", "build:\n\tgo build\n\tcd web && npm run build\n");
    assertThat(detected().getDirectory()).isEqualTo("web");
    write(
        "main.go",
        SERVER + "http.Dir('./web/dist')",
        "site/package.json",
        VITE,
        "site/index.html",
        "");
    assertThat(commands())
        .containsExactly("", "(cd web && " + INSTALL + " && npm run build)" + COMPILE, "go run .");
  }

  @Test
  void anEmbeddedDirectoryIsFilledWithNoRecipe() throws Exception {
    writeShop(
        "main.go",
        SERVER + "//go:embed all:assets/dist\n",
        "assets/dist/.keep",
        "",
        "web/vite.config.js",
        "outDir: 'out'");
    assertThat(detected().getSetup())
        .endsWith(
            "npm run build) && mkdir -p assets/dist && cp -R web/out/. assets/dist" + COMPILE);
    write("web/vite.config.js", "outDir: '../assets/dist'");
    assertThat(detected().getSetup()).endsWith("npm run build)" + COMPILE);
    write("web/package.json", VITE.replace("'build': 'vite build', ", ""));
    assertThat(detected().getSetup()).endsWith("npm run build:shop)" + COMPILE);
  }

  @Test
  void aWorkspaceThatOnlyBuildsThePagesOfAServerBelowItIsNotStarted() throws Exception {
    write(
        "package.json", "{'workspaces': ['web'], 'scripts': {'dev': 'npm run dev -w web'}}",
        "web/package.json", VITE,
        "web/index.html", "",
        "backend/go.mod", "module shop\n",
        "backend/main.go", SERVER + "//go:embed dist\n");
    assertThat(detected().getDirectory()).isEqualTo("backend");
    assertThat(detected().getSetup()).endsWith("cp -R ../web/dist/. dist" + COMPILE);
  }

  @Test
  void aStyleCompilerThatTheMachineLacksComesFromNpm() throws Exception {
    write(
        "go.mod", "module shop\n",
        "main.go", SERVER,
        "in.css", "@import 'tailwindcss';",
        "Makefile", "css:\n\t./bin/tailwindcss -i in.css -o out.css\n");
    assertThat(detected().getSetup())
        .endsWith(
            "tailwindcss@4 @tailwindcss/cli@4 && node_modules/.bin/tailwindcss -i in.css -o out.css"
                + COMPILE);
    write("out.css", "");
    assertThat(detected().getSetup()).startsWith("go build");
  }

  @ParameterizedTest
  @CsvSource({"outDir: '../static/bundles'", "manifest: true"})
  void aPythonServerGetsTheBundlesThatItsPagesName(String setting) throws Exception {
    write(
        "requirements.txt",
        "flask",
        "app.py",
        "from flask import Flask\napp = Flask(__name__)",
        "frontend/package.json",
        VITE,
        "frontend/vite.config.js",
        setting);
    assertThat(detected().getSetup())
        .startsWith("(cd frontend && " + INSTALL + " && npm run build) && ");
  }

  @Test
  void aRecipeThatNeverEndsOrLeavesTheCheckoutGivesNoCommands() throws Exception {
    write(
        "go.mod", "module shop\n",
        "main.go", SERVER + "//go:embed dist\n",
        "build.sh",
            "f() {\n f; f; f; f\n}\nf\nsh build.sh\ncp -r /etc dist\ncp -r ../.. dist\ncp 'a;b' dist\n)) fi 'é\0",
        "Makefile", "A = $(A)$(A)$(A)$(A)\nall: all\n\t$(MAKE) all $(A)\n\tcd / && npm run build\n",
        "Taskfile.yml", "[");
    assertThat(detected().getSetup()).isEqualTo("go build -o /dev/null .");
  }

  @Test
  void aToolRunsWithoutTheOptionsThatAScriptKeepsInAnArray() throws Exception {
    writeShop("build.sh", "cd web\nnpx vite build '${more[@]}'\ncp -r dist ../public\n");
    assertThat(detected().getSetup()).contains("npx --no -- vite build)");
  }

  @Test
  void theBranchsCodeIsReviewedAsItsImageWouldHaveIt() throws Exception {
    writeShop(
        "web/dist/index.html",
        "<script src=old.js></script>",
        "public/index.html",
        "",
        "Dockerfile",
        "FROM node AS a\nWORKDIR /a\nCOPY web .\nRUN npm run build\nFROM golang\nWORKDIR /b\nCOPY --from=a /a/dist public\nCOPY . .");
    assertThat(detected().getSetup()).contains("npm run build", "cp -Rn web/dist/. public");
  }

  @Test
  void aStyleSheetThatNamesAPathOfTheImageIsNotBuilt() throws Exception {
    writeShop(
        "build.sh",
        "tailwindcss -i in.css -o public/out.css\n",
        "in.css",
        "@import 'tailwindcss';");
    assertThat(detected().getServices(0).getSetup()).contains("public/out.css");
    write("in.css", "@import 'tailwindcss' source('/app');");
    assertThat(detected().getServices(0).getSetup()).doesNotContain("public/out.css");
  }
}
