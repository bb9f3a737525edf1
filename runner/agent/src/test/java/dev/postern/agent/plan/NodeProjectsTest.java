package dev.postern.agent.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeProjectsTest extends Checkouts {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      quoteCharacter = '~',
      textBlock =
          """
          'scripts': {'start': 'node dist/main.js', 'build': 'tsc'} # README # x # npm run build # npm run start
          'scripts': {'start': 'node dist/main.js', 'prestart': 'npm run build', 'build': 'tsc'} # README # x # ~~ # npm run start
          'scripts': {'start': 'node .', 'build': 'webpack'}, 'dependencies': {'webpack': '5'} # README.md # npm run build # npm install --include=dev && npm run build # npm run start
          'scripts': {'start': 'node .', 'build:docs': 'webpack'}, 'dependencies': {'webpack': '5'} # README.md # npm run build:docs # npm install --include=dev # npm run start
          'scripts': {'start': 'react-scripts start'}, 'dependencies': {'react-scripts': '^4.0.3'} # README # x # npm install --include=dev # postern-legacy-openssl npm run start
          'scripts': {'serve': 'vue-cli-service serve'}, 'dependencies': {'@vue/cli-service': '~5.0.0'} # README # x # npm install --include=dev # npm run serve -- --port "$PORT"
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'}, 'packageManager': 'pnpm@11.9.0+sha512.0f' # pnpm-lock.yaml # x # npx --yes pnpm@11.9.0 install --prod=false --frozen-lockfile # npx --yes pnpm@11.9.0 run start
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'}, 'engines': {'pnpm': '^11.9.0'} # pnpm-lock.yaml # x # npx --yes 'pnpm@^11.9.0' install --prod=false --frozen-lockfile # npx --yes 'pnpm@^11.9.0' run start
          'scripts': {'dev': 'nodemon .', 'start': 'node .'} # README # x # ~~ # npm run start
          'main': 'lib.js', 'bin': {'shop': './serve.js'}, 'dependencies': {'express': '5'} # serve.js # x # npm install --include=dev # node ./serve.js
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'} # Dockerfile # RUN npm ci --silent --force; # npm install --include=dev --force # npm run start
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'} # README.md # npm install --legacy-peer-deps # npm install --include=dev --legacy-peer-deps # npm run start
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'} # README.md # npm install -g shop --force # npm install --include=dev # npm run start
          'scripts': {'dev': 'docker compose up', 'start': 'node .'} # README # x # ~~ # npm run start
          'scripts': {'dev': 'nodemon .', 'start': 'node .'}, 'devDependencies': {'nodemon': '3', 'cypress': '13'} # README # x # CYPRESS_INSTALL_BINARY=0 npm install --include=dev # npm run dev
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'} # package-lock.json # 'lockfileVersion': 1, # npm ci --include=dev --legacy-peer-deps # npm run start
          'scripts': {'start': 'node .'}, 'dependencies': {'bcrypt': '5'} # pnpm-lock.yaml # lockfileVersion: 9.0 # npx --yes pnpm@9 install --prod=false --frozen-lockfile # npx --yes pnpm@9 run start
          'scripts': {'start': 'node .'}, 'dependencies': {'bcrypt': '5'}, 'pnpm': {'onlyBuiltDependencies': []} # pnpm-lock.yaml # lockfileVersion: 9.0 # pnpm install --prod=false --frozen-lockfile # pnpm run start
          'scripts': {'start': 'node .'}, 'dependencies': {'prisma': '7', '@prisma/client': '7'} # prisma/schema.prisma # x # npm install --include=dev && npx --no -- prisma generate # npm run start
          'scripts': {'start': 'node .'}, 'dependencies': {'dotenv': '16'} # .env.sample # x # npm install --include=dev && (test -e .env || cp .env.sample .env) # npm run start
          """)
  void aServerIsMadeReadyToStart(
      String manifest, String file, String text, String setup, String start) throws Exception {
    write("package.json", "{" + manifest + "}", file, text);
    assertThat(commands()).containsExactly("", setup, start);
  }

  @Test
  void aServerThatRunsOnBunGetsBunsRuntimeOrAnyOther() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'elysia': '1'}, 'scripts': {'dev': 'bun run --watch src/index.ts'}}");
    assertThat(commands()).containsExactly("", "bun install", "bun run dev");
    assertThat(runtime()).isEqualTo("bun-1");
    assertThat(plan("").runtime().choose("node-22", List.of("node-22"))).isEqualTo("node-22");
  }

  @Test
  void aBunServerWithNoScriptIsFoundByItsCode() throws Exception {
    write(
        "package.json",
        "{'devDependencies': {'@types/bun': '1'}}",
        "src/server.ts",
        "Bun.serve({})");
    assertThat(commands()).containsExactly("", "bun install", "bun ./src/server.ts");
  }

  @Test
  void aLockFileOfBunAloneLeavesTheProjectOnNode() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'vite': '8'}, 'scripts': {'dev': 'vite'}}",
        "bun.lockb",
        "");
    assertThat(detected().getSetup()).isEqualTo("(bun install || npm install --include=dev)");
    assertThat(detected().getStart()).startsWith("npm run dev -- --port");
    assertThat(runtime()).isEqualTo("node-22");
    write("package-lock.json", "");
    assertThat(detected().getSetup()).isEqualTo("npm ci --include=dev");
  }

  @Test
  void aClientThatTheServersImageBuildsIsBuiltAndNotStarted() throws Exception {
    write(
        "package.json", "{'dependencies': {'express': '5'}, 'scripts': {'start': 'node .'}}",
        "client/package.json",
            "{'dependencies': {'rollup': '4'}, 'scripts': {'build': 'rollup -c', 'dev': 'rollup -c -w'}}",
        "Dockerfile", "RUN cd client && npm ci && npm run build");
    assertThat(commands())
        .containsExactly(
            "",
            "(cd client && npm install --include=dev && npm run build) && npm install --include=dev",
            "npm run start");
  }

  @ParameterizedTest
  @CsvSource({"concurrently -k -n a npm:dev:api npm:dev:pages", "run-p dev:*"})
  void aServerAndTheFrontEndThatItsScriptAlsoStartsAreStartedApart(String script) throws Exception {
    String manifest =
        "{'dependencies': {'express': '5'}, 'scripts': {'dev': '%s', 'dev:api': 'node .', 'dev:pages': '%s'}}";
    write(
        "package.json",
        manifest.formatted(script, "npm start --prefix client"),
        "client/package.json",
        "{'dependencies': {'vite': '8'}, 'scripts': {'start': 'vite'}}",
        "client/index.html",
        "",
        "client/vite.config.js",
        "proxy: { '/api': 'http://localhost:5005' }");
    assertThat(detected().getDirectory()).isEqualTo("client");
    assertThat(detected().getServicesList())
        .map(back -> back.getStart() + " on " + back.getPort())
        .containsExactly("npm run dev:api on 0");

    write("package.json", manifest.formatted(script + " worker", "npm start --prefix client"));
    assertThat(detected().getStart()).isEqualTo("unset PORT; npm run dev");
    write("package.json", manifest.formatted(script, "cd client && vite build --watch"));
    assertThat(detected().getStart())
        .isEqualTo("(cd client && npx --no -- vite build) && npm run dev:api");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      quoteCharacter = '~',
      textBlock =
          """
          'dev': 'run-p api pages' # unset PORT; npm run pages # npm run api
          'dev': 'cross-env MODE=a concurrently -k npm:pages npm:api', 'predev': 'x' # unset PORT; MODE=a npm run pages # npm run predev && MODE=a npm run api
          'dev': 'npm run pages & wait-on tcp:4000 && npm run api' # unset PORT; npm run pages # npm run api
          'dev': 'npm run pages' # unset PORT; npm run dev # npm run api
          'client': 'npm run pages', 'lint': 'x' # unset PORT; npm run client # npm run api
          """)
  void aPackageWithBothHalvesHasItsBackEndAwaited(String scripts, String front, String back)
      throws Exception {
    write(
        "package.json",
        "{'dependencies': {'express': '5', 'html-webpack-plugin': '5'}, 'scripts': {'api': 'nodemon .', 'pages': 'webpack serve -c tools/dev.js', %s}, 'devDependencies': {'nodemon': '3'}}"
            .formatted(scripts),
        "tools/dev.js",
        "devServer: { proxy: { target: { port: 5005 } }, port: 4000 }");
    assertThat(commands()).containsExactly("", "npm install --include=dev", front);
    assertThat(detected().getPort()).isEqualTo(4000);
    assertThat(detected().getServicesList())
        .map(each -> each.getSetup() + "|" + each.getStart())
        .containsExactly("|" + back);
  }

  @Test
  void aServerThatOnlyServesTheFinishedBuildIsNoBackEnd() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'express': '5', 'vite': '8'}, 'scripts': {'dev': 'vite', 'start': 'node server.js'}}",
        "index.html",
        "");
    assertThat(detected().getServicesList()).isEmpty();
    write(
        "vite.config.js",
        "// '/api': 'http://localhost:8000'\nserver: { /* 'http://localhost:8001' */ proxy: { '/api/*': 'http://localhost:5005' } }");
    assertThat(detected().getServicesList())
        .map(each -> each.getStart() + " on " + each.getPort())
        .containsExactly("npm run start on 5005");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " # ",
      quoteCharacter = '~',
      textBlock =
          """
          'dev': 'run-p css api', 'css': 'sass --watch a.scss:a.css' # ~~ # npx --no -- sass a.scss:a.css && npm run api
          'dev': 'run-p css api', 'css': 'gulp watch' # ~~ # npm run dev
          'dev': 'run-p css api', 'css': 'rollup -cw' # ~~ # npx --no -- rollup -c && npm run api
          'dev': 'run-p css api', 'css': 'webpack' # ~~ # npm run dev
          'dev': 'run-p css api', 'css': 'cd styles && sass -w a.scss a.css' # ~~ # npm run dev
          'dev': 'run-p css api', 'css': 'tsc --noEmit --watch' # ~~ # npm run dev
          'dev': 'run-p css api', 'css': 'tsc -w' # ~~ # (npx --no -- tsc || test $? = 2) && npm run api
          'dev': 'run-s css api', 'css': 'sass a.scss a.css' # ~~ # npm run dev
          'start': 'npm run api', 'build:css': 'tailwindcss -o a.css' # ~ && npm run build:css~ # npm run start
          'start': 'npm run api', 'build': 'esbuild a.js --platform=node' # ~~ # npm run start
          'dev': 'node scripts/dev', 'start': 'node .', 'build': 'rollup -c' # ~ && npm run build~ # npm run start
          'dev': 'npm run db && npm run api', 'db': 'docker compose up -d', 'start': 'node .' # ~~ # npm run start
          'start': 'node .', 'build': 'browserify a.js -o package.js' # ~~ # npm run start
          'start': 'node .', 'build': 'node pack/build.js' # ~~ # npm run start
          'start:backend': 'npm run api' # ~~ # npm run start:backend
          'start': 'nodemon app.js' # ~~ # node app.js
          'start': 'npm run again', 'again': 'npm start' # ~~ # npm run start
          """)
  void aServersPagesAreBuiltBeforeItStarts(String scripts, String build, String start)
      throws Exception {
    write("package.js", "");
    write(
        "package.json",
        "{'dependencies': {'express': '5'}, 'scripts': {'api': 'node .', %s}}".formatted(scripts));
    assertThat(commands()).containsExactly("", "npm install --include=dev" + build, start);
  }

  @Test
  void aProgramWhoseMainFileIsCompiledIsBuilt() throws Exception {
    write(
        "package.json",
        "{'main': 'dist/index.js', 'scripts': {'start': 'node bin/shop', 'build': 'tsc'}}",
        "config.sample.js",
        "",
        "README.md",
        "Rename `config.sample.js` to `config.js`.");
    assertThat(detected().getSetup())
        .isEqualTo("(test -e config.js || cp config.sample.js config.js) && npm run build");
  }

  @Test
  void theHalvesOfAnNxWorkspaceAreFoundByTheirScripts() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'@nestjs/core': '11', '@angular/cli': '20'}, 'scripts': {'start': 'node dist/api', 'start:client': 'nx serve shop', 'start:server': 'nx run api:serve'}}");
    assertThat(detected().getStart()).isEqualTo("unset PORT; npm run start:client");
    assertThat(detected().getServices(0).getStart()).isEqualTo("npm run start:server");
  }

  @Test
  void aStaleLockFileIsAcceptedOnlyIfTheProjectsOwnInstallsAcceptIt() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'koa': '2'}, 'scripts': {'start': 'node .'}}",
        "package-lock.json",
        "",
        "README.md",
        "Run `npm install -g shop`.");
    assertThat(detected().getSetup()).isEqualTo("npm ci --include=dev");
    write("README.md", "npm install\r\nnpm start", "yarn.lock", "");
    assertThat(detected().getSetup())
        .isEqualTo("(npm ci --include=dev || npm install --include=dev)");
    for (String strict : List.of("RUN ['npm', 'ci']", "RUN npm \\\r\n ci", "RUN npm --silent ci")) {
      write(
          "Dockerfile.prod",
          "# RUN npm ci --force\n" + strict,
          "CONTRIBUTING.md",
          "Never run `npm install --force`.");
      assertThat(detected().getSetup()).as(strict).isEqualTo("npm ci --include=dev");
    }
    write("Dockerfile.prod", "", ".github/workflows/test.yml", "- run: npm ci");
    assertThat(detected().getSetup()).isEqualTo("npm ci --include=dev");
    write(".github/workflows/test.yml", "- run: npm ci --legacy-peer-deps");
    assertThat(detected().getSetup())
        .isEqualTo("(npm ci --include=dev || npm ci --include=dev --legacy-peer-deps)");
  }

  @Test
  void aWrittenPrepareRunsBeforeADetectedBackEnd() throws Exception {
    new TestCheckout(root).vite("client").express("server");
    var settings = plan("prepare: npm run tables").settings();
    assertThat(settings.getPrepare()).isEmpty();
    assertThat(settings.getServices(0).getPrepare())
        .startsWith("cd .. && ")
        .endsWith("\nnpm run tables");
  }

  @Test
  void aFrontEndThatOnlyItsServerServesIsBuiltUnlessThatServerBuildsIt() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'vite': '8', 'koa': '2'}, 'scripts': {'dev': 'tauri dev', 'start': 'node main.js', 'build': 'vite build'}}",
        "index.html",
        "");
    assertThat(commands())
        .containsExactly("", "npm install --include=dev && npm run build", "npm run start");
    write("main.js", "createServer({ server: { middlewareMode: true } })");
    assertThat(detected().getSetup()).isEqualTo("npm install --include=dev");
  }

  @Test
  void aPackageThatLoadsTheRootsVariablesGetsTheirExample() throws Exception {
    write(
        "apps/web/package.json",
        "{'dependencies': {'next': '16'}, 'scripts': {'dev': 'dotenv -e ../../.env -- next dev'}}",
        ".env.example",
        "");
    assertThat(detected().getSetup())
        .endsWith("(cd ../.. && (test -e .env || cp .env.example .env))");
  }

  @Test
  void aFrontEndWithABundlersOwnDevServerIsFoundBesideItsBackEnd() throws Exception {
    new TestCheckout(root)
        .django("")
        .node("shop-spa", "'start': 'webpack serve --port 4000'", "webpack");
    assertThat(detected().getDirectory()).isEmpty();
    write("shop-spa/public/index.html", "");
    assertThat(detected().getDirectory()).isEqualTo("shop-spa");
    assertThat(detected().getPort()).isEqualTo(4000);
    assertThat(detected().getServices(0).getStart()).contains("runserver");
  }

  @Test
  void bothHalvesMayLieUnderTheSources() throws Exception {
    new TestCheckout(root).vite("src/client").express("src/server");
    assertThat(detected().getDirectory()).isEqualTo("src/client");
    assertThat(detected().getServices(0).getDirectory()).isEqualTo("src/server");
  }

  @Test
  void ofSeveralBackEndsTheFrontEndGetsTheOneThatItsProxyNames() throws Exception {
    new TestCheckout(root)
        .vite("pages")
        .node("mail", "'dev': 'node . --port 8082'", "koa")
        .node("orders", "'dev': 'node . --port 8081'", "koa")
        .file("pages/vite.config.js", "proxy: { '/api': 'http://localhost:8081' }");
    assertThat(detected().getServicesList())
        .map(each -> each.getDirectory())
        .containsExactly("orders");
  }

  @Test
  void aWorkspaceWhoseBuildIsItselfCompiledIsCompiledFirst() throws Exception {
    write(
        "package.json",
        "{'scripts': {'start': 'node packages/a/dist/start.js', 'build': 'node packages/a/dist/pages.js', 'compile': 'cd packages/a && swc src', 'compile:slow': 'cd packages/a && tsc'}}",
        "packages/a/package.json",
        "{}");
    assertThat(detected().getSetup()).isEqualTo("npm run compile");
  }

  @Test
  void aLockFileThatNoInstallOfTheProjectInsistsOnMayBeStale() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'koa': '2'}, 'scripts': {'start': 'node .'}}",
        "yarn.lock",
        "",
        "Dockerfile",
        "RUN npm ci || npm install");
    assertThat(detected().getSetup()).endsWith("|| postern-yarn install --production=false)");
  }

  @Test
  void aBuildThatRunsAnotherPackagesScriptInstallsThatPackage() throws Exception {
    write(
        "package.json",
        "{'dependencies': {'express': '5'}, 'scripts': {'start': 'node .', 'build': 'npm --prefix pages run build'}}",
        "pages/package.json",
        "{'dependencies': {'rollup': '4'}, 'scripts': {'build': 'rollup -c'}}");
    assertThat(detected().getSetup())
        .isEqualTo(
            "npm install --include=dev && (cd pages && npm install --include=dev) && npm run build");
  }

  @Test
  void aServerWithNoScriptIsStartedAsItIsDeployed() throws Exception {
    write(
        "package.json",
        "{}",
        "lib/main.js",
        "",
        "Procfile",
        "worker: node jobs.js\r\nweb: node lib/main.js\r\n",
        "jobs.js",
        "");
    assertThat(detected().getStart()).isEqualTo("node lib/main.js");
  }

  @Test
  void theDirectoriesThatItsImageHasAreMade() throws Exception {
    write(
        "package.json",
        "{'scripts': {'start': 'node .'}}",
        "logs/.keep",
        "",
        "Dockerfile",
        "FROM node AS a\nWORKDIR /app\nRUN mkdir -p ./data logs dist /etc/x ../y $Z\nFROM node\nWORKDIR /app\nVOLUME /app/uploads");
    assertThat(detected().getSetup()).isEqualTo("mkdir -p data uploads");
    assertThat(plan("prepare: mkdir data").settings().getSetup()).isEmpty();
  }

  @Test
  void aFrontEndGetsItsExampleVariablesIfItsReadmeSaysSoAndTheyAreNoPlaceholders()
      throws Exception {
    write("package.json", "{'dependencies': {'next': '16'}}", ".env.example", "MOCKS=true");
    assertThat(detected().getSetup()).doesNotContain(".env");
    write("README.md", "Copy `.env.example` to `.env`.");
    assertThat(detected().getSetup()).endsWith("cp .env.example .env)");
    write(".env.example", "API=https://your-api.example");
    assertThat(detected().getSetup()).doesNotContain(".env");
  }

  @Test
  void aProjectForAnEarlierNodeIsNotRefusedByItsPackageManager() throws Exception {
    String manifest =
        "{'dependencies': {'koa': '2'}, 'scripts': {'start': 'node .'}, 'engines': {'node': '%s'}}";
    write("package.json", manifest.formatted("16.x"), ".npmrc", "engine-strict=true");
    assertThat(detected().getSetup()).startsWith("npm_config_engine_strict=false npm install");
    write("yarn.lock", "");
    assertThat(detected().getStart()).isEqualTo("yarn --ignore-engines run start");
    write("package.json", manifest.formatted(">=24"));
    assertThat(detected().getStart()).isEqualTo("yarn run start");
  }

  @Test
  void aStaticSiteIsBuiltIfItsPageNeedsThat() throws Exception {
    String setup = "npm install --include=dev && npm run build";
    write(
        "package.json",
        "{'devDependencies': {'gulp': '5'}, 'scripts': {'build': 'gulp'}}",
        "src/index.html",
        "",
        ".gitignore",
        "build/\r\n/dist\r\n");
    assertThat(commands()).containsExactly("", setup, "postern-static dist");
    write("index.html", "<script src=js/app.js></script>");
    assertThat(commands()).containsExactly("", setup, "postern-static .");
    write("js/app.js", "");
    assertThat(commands()).containsExactly("", "", "postern-static .");
  }

  @Test
  void aProductIsToldFromItsManualAndItsHomePage() throws Exception {
    for (String name : List.of("docs", "website", "shop-client", "admin")) {
      write("apps/" + name + "/package.json", "{'dependencies': {'next': '16'}}");
    }
    write(
        "apps/shop-server/package.json",
        "{'dependencies': {'h3': '1'}, 'scripts': {'dev': 'node .'}}");
    assertThat(detected().getDirectory()).isEqualTo("apps/shop-client");
    assertThat(detected().getServices(0).getDirectory()).isEqualTo("apps/shop-server");
  }

  @ParameterizedTest
  @CsvSource({
    "package.json, {\"name\": \"x\"}, false",
    "README.md, # Tea Shop: by post, true",
    "README.md, # Tools for Tea Shop, false"
  })
  void aReleasedImageOfBothHalvesGivesWayToTheCheckout(String file, String text, boolean own)
      throws Exception {
    write(
        "client/package.json",
        "{'dependencies': {'vite': '8'}, 'scripts': {'dev': 'vite'}}",
        "client/vite.config.js",
        "proxy: { '/api': 'http://localhost:5005' }",
        "server/package.json",
        "{'dependencies': {'koa': '2'}, 'scripts': {'dev': 'node .'}}",
        "compose.yaml",
        "services: { shop2: { image: corp/tea-shop, ports: [5173:5173] } }",
        file,
        text);
    assertThat(new TestCheckout(root).settings().getServicesList())
        .map(each -> each.getName() + ":" + each.getPort())
        .isEqualTo(own ? List.of("shop2:5005") : List.of("shop2:5173", "server:5005"));
  }

  @Test
  void aPackageIsABackEndByItsFrameworkAndNotByItsName() throws Exception {
    write(
        "client/package.json", "{'dependencies': {'vite': '8'}, 'scripts': {'dev': 'vite'}}",
        "server/package.json", "{'dependencies': {'sails': '1'}, 'scripts': {'start': 'node .'}}");
    assertThat(detected().getServicesList()).map(back -> back.getName()).containsExactly("server");
    write("server/package.json", "{'scripts': {'dev': 'node generate.js'}}");
    assertThat(detected().getServicesList()).isEmpty();
  }

  @Test
  void aVitePackageWithNoPageOfItsOwnGivesWayToTheRootsScript() throws Exception {
    write(
        "package.json", "{'scripts': {'dev': 'npm run dev --prefix core'}}",
        "ui/package.json", "{'dependencies': {'vite': '8'}, 'scripts': {'dev': 'vite'}}");
    assertThat(detected().getDirectory()).isEmpty();
    write("ui/index.html", "");
    assertThat(detected().getDirectory()).isEqualTo("ui");
  }
}
