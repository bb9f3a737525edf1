package dev.postern.support.snapshot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.document.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotTest {
  @TempDir Path directory;

  private Path zip(String... names) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(Files.newOutputStream(directory.resolve("a.zip")))) {
      for (String name : names) {
        out.putNextEntry(new ZipEntry(name));
        out.write(name.getBytes(UTF_8));
      }
    }
    return directory.resolve("a.zip");
  }

  private static List<String> paths(Path zip) throws IOException {
    try (Snapshot snapshot = Snapshot.open("a.zip", zip)) {
      return snapshot.items().stream().map(Snapshot.Item::path).toList();
    }
  }

  @Test
  void zipsFromMacsAndWindowsGiveTheProjectAlone() throws IOException {
    assertThat(
            paths(
                zip(
                    "shop-main\\src\\a.js",
                    "shop-main/b.js",
                    "__MACOSX/shop-main/._b.js",
                    "shop-main/.GIT/config",
                    "shop-main/node_modules/x/y.js")))
        .containsExactly("b.js", "src/a.js");
  }

  @ParameterizedTest
  @CsvSource({
    "../x, leads out",
    "a/../../x, leads out",
    "/etc/x, leads out",
    "C:\\x, leads out",
    "..\\x, leads out",
    "link/x, lies under a file or a link",
    "./link, is given twice"
  })
  void noPathLeadsOutOfTheWorkspace(String path, String message) {
    assertThatThrownBy(() -> paths(zip("link", path)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aTreeKeepsItsOnlyFolderAndAlwaysGivesTheSameBytes() throws IOException {
    SnapshotWriter.fromTree("t", "{\"src/a\": \"1\", \"src/b\": \"2\"}", directory.resolve("one"));
    SnapshotWriter.fromTree("t", "{\"src/b\": \"2\", \"src/a\": \"1\"}", directory.resolve("two"));
    assertThat(paths(directory.resolve("one"))).containsExactly("src/a", "src/b");
    assertThat(directory.resolve("one")).hasSameBinaryContentAs(directory.resolve("two"));
  }

  @Test
  void aZipThatHoldsMoreThanItSaysIsDamaged() throws IOException {
    byte[] bytes = Files.readAllBytes(zip("a-long-name"));
    // The unpacked size, in the central directory's entry.
    bytes[new String(bytes, ISO_8859_1).indexOf("PK\1\2") + 24] = 1;
    try (Snapshot snapshot =
        Snapshot.open("a.zip", Files.write(directory.resolve("a.zip"), bytes))) {
      assertThatThrownBy(
              () -> snapshot.copy(snapshot.items().getFirst(), OutputStream.nullOutputStream()))
          .hasMessageContaining("is damaged");
    }
  }
}
