package dev.postern.agent.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolCachesTest {
  @TempDir Path workspace;
  private Path modules;
  private ToolCaches installed;

  private void write(String name, String text) throws IOException {
    Files.createDirectories(modules.resolve(name).getParent());
    Files.writeString(modules.resolve(name), text.replace('\'', '"'));
  }

  @BeforeEach
  void install() throws IOException {
    modules = workspace.resolve("source/node_modules");
    write("react/index.js", "");
    write(".bin/vite", "");
    write(".cache/engines/query", "");
    write("../packages/ui/index.js", "");
    Files.createSymbolicLink(modules.resolve("ui"), Path.of("../packages/ui"));
    installed = ToolCaches.now(CachePaths.of(workspace, Set.of("package.json")));
  }

  @Test
  void whatToolsAddAfterTheInstallIsLeftOut() throws IOException {
    write(".cache/babel-loader/a.json", "");
    write(".tmp/app.tsbuildinfo", "");
    write(".vite/vitest/results.json", "");

    assertThat(installed.unsafeToSave())
        .map(path -> modules.relativize(path).toString())
        .containsExactlyInAnyOrder(".cache/babel-loader", ".tmp", ".vite/vitest");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          ../../react/index.js # ['../../react/index.js', 'browser-external:fs', '../../react/src/a.ts'] # true
          ../../../packages/ui/index.js # [] # false
          ../../ui/index.js # [] # false
          ../../react/index.js # ['../../react/index.js', '../../../src/shim.js'] # false
          ../../react/index.js # ['../../ui/src/unshipped.ts'] # false
          ../../react/index.js # ['/elsewhere/node_modules/a.js'] # false
          ../../react/index.js # [null] # false
          ../../react/index.js # [ # false
          """)
  void vitesBundlesAreKeptOnlyIfNoFileOfTheProjectWentIntoThem(
      String entry, String sources, boolean kept) throws IOException {
    write(
        ".vite/deps/_metadata.json", "{'hash': '1', 'optimized': {'a': {'src': '" + entry + "'}}}");
    write(".vite/deps/a.js.map", "{'version': 3, 'sources': " + sources + "}");

    assertThat(installed.unsafeToSave()).hasSize(kept ? 0 : 1);
  }
}
