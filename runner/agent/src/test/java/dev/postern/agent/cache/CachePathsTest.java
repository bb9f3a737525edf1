package dev.postern.agent.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.agent.CachePart;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CachePathsTest {
  @TempDir Path workspace;

  @ParameterizedTest
  @CsvSource({
    "api/pom.xml, true",
    ".mvn/wrapper/maven-wrapper.properties, true",
    "shop/build.gradle.kts, true",
    "gradle/libs.versions.toml, true",
    "go.sum, true",
    "web/bun.lockb, true",
    "pdm.lock, true",
    "src/main/java/Shop.java, false",
    "main.go, false"
  })
  void buildAndLockFilesDecideTheKey(String file, boolean decides) {
    assertThat(CachePaths.DECIDING.matcher(file).matches()).isEqualTo(decides);
  }

  @ParameterizedTest
  @CsvSource({
    ".npmrc",
    ".yarnrc.yml",
    ".m2/settings.xml",
    ".gradle/mirror.properties",
    ".gradle/daemon"
  })
  void noPartHoldsAFileWithAMirrorsPassword(String file) {
    CachePaths paths = CachePaths.of(workspace, Set.of("pom.xml"));
    for (CachePart part : CachePart.values()) {
      assertThat(paths.of(part)).noneMatch(Path.of("home", file)::startsWith);
    }
  }
}
