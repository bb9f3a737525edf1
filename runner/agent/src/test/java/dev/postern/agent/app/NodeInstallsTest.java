package dev.postern.agent.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.postern.proto.agent.Registries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeInstallsTest extends Installs {
  private static final String TARBALL = "@shop/tea/-/tea-1.0.0.tgz";
  private static final String MANIFEST =
      """
      {"name": "shop", "license": "MIT", "dependencies": {"@shop/tea": "^1.0.0"},
       "scripts": {"start": "%s -e \\"console.log(require('@shop/tea'))\\""}}
      """;

  private String integrity = "";

  @BeforeEach
  void publishTea() throws Exception {
    integrity = publish("green");
  }

  private String publish(String kind) throws Exception {
    Path files = Files.createDirectories(workspace.resolve("package"));
    Files.writeString(
        files.resolve("package.json"), "{\"name\": \"@shop/tea\", \"version\": \"1.0.0\"}");
    Files.writeString(files.resolve("index.js"), "module.exports = '" + kind + " tea'");
    succeed("cd .. && tar czf tea.tgz package");
    byte[] tarball = Files.readAllBytes(workspace.resolve("tea.tgz"));
    String hash =
        "sha512-"
            + Base64.getEncoder().encodeToString(Hashing.sha512().hashBytes(tarball).asBytes());
    mirror.put(TARBALL, tarball);
    mirror.put(
        "@shop/tea",
        """
        {"name": "@shop/tea", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
          {"name": "@shop/tea", "version": "1.0.0", "dist": {"tarball": "%s", "integrity": "%s"}}}}
        """
            .formatted(mirror.secureUrl() + TARBALL, hash));
    return hash;
  }

  /** The mirror has only tea, so a package manager is fetched before the mirror is set. */
  private void install(String manager) throws Exception {
    succeed("npm install --no-audit --no-fund --prefix ../tools " + manager);
    variables.put(
        "PATH", workspace.resolve("tools/node_modules/.bin") + ":" + System.getenv("PATH"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"5.4", "'6.0'"})
  void aLockFileOfAnEarlierPnpmInstalls(String version) throws Exception {
    boolean first = version.equals("5.4");
    write(
        "package.json",
        MANIFEST.formatted("node"),
        ".npmrc",
        "@shop:registry=%s\n%s:_auth=%s\n"
            .formatted(mirror.url(), mirror.url().replace("http:", ""), Mirror.LOGIN),
        "pnpm-lock.yaml",
        """
        lockfileVersion: %s
        %s
        packages:
          /@shop/tea%s1.0.0:
            resolution: {integrity: %s}
            dev: false
        """
            .formatted(
                version,
                first
                    ? "specifiers: {'@shop/tea': ^1.0.0}\ndependencies: {'@shop/tea': 1.0.0}"
                    : "dependencies: {'@shop/tea': {specifier: ^1.0.0, version: 1.0.0}}",
                first ? "/" : "@",
                integrity));
    assertThat(setUpAndStart()).contains("green tea");
  }

  @Test
  void npmInstallsWithCredentialsThatItNeverHasAndThenOfflineWhatIsStored() throws Exception {
    use(Registries.newBuilder().setNpm(mirror.registry()));
    write("package.json", MANIFEST.formatted("node"));
    assertThat(setUpAndStart()).contains("green tea");
    assertThat(succeed("env; cat ~/.npmrc ~/.yarnrc*"))
        .doesNotContain(Mirror.LOGIN, Mirror.PASSWORD);

    int asked = mirror.asked().size();
    use(Registries.newBuilder().setNpm(mirror.registry()), true);
    succeed("rm -r node_modules ~/.npm && npm ci --no-audit");
    assertThat(run("npm install --no-audit @shop/coffee").code()).isNotZero();
    assertThat(mirror.asked()).hasSize(asked);
    assertThat(network.refusals().diagnosis())
        .contains("Not stored, and the job is offline: @shop/coffee.");
  }

  @Test
  void pnpmInstallsWithTheProjectsOwnCredentials() throws Exception {
    install("pnpm@10");
    use(Registries.newBuilder().setNpm(mirror.registry().toBuilder().clearSecret()));
    write(
        "package.json",
        MANIFEST.formatted("node"),
        ".npmrc",
        mirror.secureUrl().replace("https:", "") + ":_auth=" + Mirror.LOGIN);
    assertThat(succeed("pnpm install && pnpm start")).contains("green tea");
  }

  @Test
  void aPublicLockFileOfYarnInstallsFromTheMirrorWithTheSameHashes() throws Exception {
    install("yarn@1");
    // For root, it would be outside the home.
    variables.put("YARN_CACHE_FOLDER", home.resolve(".cache/yarn").toString());
    use(Registries.newBuilder().setNpm(mirror.registry()));
    String lock =
        """
        # yarn lockfile v1

        "@shop/tea@^1.0.0":
          version "1.0.0"
          resolved "%s"
          integrity %s
        """
            .formatted(outside.url() + TARBALL, integrity);
    write("package.json", MANIFEST.formatted("node"), "yarn.lock", lock);

    assertThat(setUpAndStart()).contains("green tea");
    assertThat(outside.asked()).isEmpty();
    assertThat(source.resolve("yarn.lock")).hasContent(lock);

    var _ = publish("black");
    emptyStore();
    Result swapped = run("rm -r node_modules ~/.cache/yarn && " + detected().getSetup());
    assertThat(swapped.code()).isNotZero();
    assertThat(swapped.output()).containsIgnoringCase("integrity");
    assertThat(source.resolve("yarn.lock")).hasContent(lock);
  }

  @Test
  void bunInstallsFromTheMirrorAndRunsTheServer() throws Exception {
    install("bun@1");
    use(Registries.newBuilder().setNpm(mirror.registry()));
    write("package.json", MANIFEST.formatted("bun"));
    assertThat(setUpAndStart()).contains("green tea");
    assertThat(source.resolve("bun.lock")).exists();
    assertThat(home.resolve(".bun/install/cache")).isNotEmptyDirectory();
  }

  @Test
  void aLockFileOfBunInstallsWithNpmWhereBunCannotBeHad() throws Exception {
    use(Registries.newBuilder().setNpm(mirror.registry()));
    write("package.json", MANIFEST.formatted("node"), "bun.lock", "{}");
    assertThat(setUpAndStart()).contains("green tea");
  }

  @Test
  void aNativeModuleIsCompiledWithTheInstalledHeaders() throws Exception {
    variables.put("npm_config_disturl", outside.url());
    variables.put("NODEJS_ORG_MIRROR", outside.url());
    write(
        "package.json",
        """
        {"scripts": {"install": "node-gyp rebuild", "start": "node -p \\"require('./build/Release/cups')\\""}}
        """,
        "binding.gyp",
        "{'targets': [{'target_name': 'cups', 'sources': ['cups.c']}]}",
        "cups.c",
        """
        #include <node_api.h>
        NAPI_MODULE_INIT() { napi_value cups; napi_create_int32(env, 6 * 7071, &cups); return cups; }
        """);
    assertThat(setUpAndStart()).contains("42426");
    assertThat(outside.asked()).isEmpty();
  }

  @Test
  void webpack4GetsItsHashOnlyFromANodeThatKnowsTheOption() throws Exception {
    assertThat(
            succeed(
                "postern-legacy-openssl node -p 'require(\"crypto\").createHash(\"md4\").digest(\"hex\")'"))
        .isEqualTo("31d6cfe0d16ae931b73c59d7e0c089c0\n");

    write("old/node", "#!/bin/sh\nexit 9\n");
    assertThat(succeed("chmod +x old/node && PATH=$PWD/old:$PATH postern-legacy-openssl env"))
        .doesNotContain("legacy-provider");
  }
}
