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
          'scripts': {'start': 'node .', 'build': 'webpack'}, 'dependencies': {'webpack': '5'} # README.md # npm run build:docs # npm install --include=dev # npm run start
          'scripts': {'start': 'react-scripts start'}, 'dependencies': {'react-scripts': '^4.0.3'} # README # x # npm install --include=dev # postern-legacy-openssl npm run start
          'scripts': {'serve': 'vue-cli-service serve'}, 'dependencies': {'@vue/cli-service': '~5.0.0'} # README # x # npm install --include=dev # npm run serve -- --port "$PORT"
          'scripts': {'start': 'node .'}, 'dependencies': {'koa': '2'}, 'packageManager': 'pnpm@11.9.0+sha512.0f' # pnpm-lock.yaml # x # npx --yes pnpm@11.9.0 install --prod=false --frozen-lockfile # npx --yes pnpm@11.9.0 run start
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
        "package.json", manifest.formatted(script, "npm start --prefix client"),
        "client/package.json", "{'dependencies': {'vite': '8'}, 'scripts': {'start': 'vite'}}",
        "client/vite.config.js", "proxy: { '/api': 'http://localhost:5005' }");
    assertThat(detected().getDirectory()).isEqualTo("client");
    assertThat(detected().getServicesList())
        .map(back -> back.getStart() + " on " + back.getPort())
        .containsExactly("npm run dev:api on 5005");

    write("package.json", manifest.formatted(script + " worker", "npm start --prefix client"));
    assertThat(detected().getStart()).isEqualTo("npm run dev");
    write("package.json", manifest.formatted(script, "cd client && vite build --watch"));
    assertThat(detected().getStart()).isEqualTo("npm run dev");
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
