package dev.postern.agent.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.OfferCacheRequest;
import dev.postern.proto.agent.StoredPart;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchivesTest {
  @TempDir Path directory;

  private Path write(String name, String content) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    return Files.writeString(directory.resolve(name), content);
  }

  private byte[] pack(String root, String... secrets) throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    Archives.pack(
        directory.resolve("from"),
        List.of(root),
        Set.of(),
        new SecretFinder(List.of(secrets)),
        archive);
    return archive.toByteArray();
  }

  private void unpack(byte[] archive) throws IOException {
    Archives.unpack(new ByteArrayInputStream(archive), directory.resolve("to"));
  }

  @Test
  void filesModesLinksAndLongNamesComeBackAndNoLinkIsFollowed() throws IOException {
    String deep = "modules/" + "größe/".repeat(30) + "a.js";
    write("from/" + deep, "deep");
    assertThat(write("from/modules/run", "#!/bin/sh").toFile().setExecutable(true)).isTrue();
    Files.createSymbolicLink(
        directory.resolve("from/modules/out"), write("private/key", "the-agents-own").getParent());
    unpack(pack("modules", "the-agents-own"));
    assertThat(directory.resolve("to/" + deep)).hasContent("deep");
    assertThat(directory.resolve("to/modules/run")).isExecutable();
    assertThat(directory.resolve("to/modules/out")).isSymbolicLink();
    assertThatThrownBy(() -> pack("modules/out")).isInstanceOf(IOException.class);
  }

  @Test
  void everyFileIsWholeByTheTimeUnpackingEnds() throws IOException {
    List<Integer> sizes =
        new ArrayList<>(List.of(FileWriters.MAX_FILE_BYTES, FileWriters.MAX_FILE_BYTES + 1));
    IntStream.range(0, 1000).forEach(sizes::add);
    for (int size : sizes) {
      write("from/modules/" + size, "x".repeat(size));
    }
    unpack(pack("modules"));
    for (int size : sizes) {
      assertThat(
              Files.mismatch(
                  directory.resolve("from/modules/" + size),
                  directory.resolve("to/modules/" + size)))
          .isEqualTo(-1);
    }
  }

  @Test
  void aSecretIsFoundAcrossBuffersAndAPlainWordIsNotOne() throws IOException {
    write("from/modules/a", "x".repeat(256 * 1024 - 5) + "tok_9f8e7d6c5b production");
    assertThat(pack("modules", "production", "other_9f8e7d6c5b")).isNotEmpty();
    assertThatThrownBy(() -> pack("modules", "tok_9f8e7d6c5b"))
        .hasStackTraceContaining("holds one of the job's secrets");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../outside/planted", "OUTSIDE/planted", "link/planted", "link", "hard"})
  void aHostileArchiveWritesNothingOutside(String name) throws IOException {
    Path outside = Files.createDirectory(directory.resolve("outside"));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      TarArchiveEntry link = new TarArchiveEntry("link", TarConstants.LF_SYMLINK);
      link.setLinkName(name.equals("link") ? outside + "/planted" : outside.toString());
      for (TarArchiveEntry entry :
          List.of(
              link,
              new TarArchiveEntry(
                  name.replace("OUTSIDE", outside.toString()),
                  name.equals("hard") ? TarConstants.LF_LINK : TarConstants.LF_NORMAL,
                  true))) {
        tar.putArchiveEntry(entry);
        tar.closeArchiveEntry();
      }
    }
    assertThatThrownBy(() -> unpack(Zstd.compress(bytes.toByteArray())))
        .isInstanceOf(Archives.Rejected.class);
    assertThat(outside).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anArchiveThatIsCutOrChangedIsNoticed(boolean cut) throws IOException {
    write("from/modules/a", "content");
    byte[] archive = pack("modules");
    archive[archive.length - 1] ^= 1;
    assertThatThrownBy(() -> unpack(Arrays.copyOf(archive, archive.length - (cut ? 6 : 0))))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aCommitsLinkDoesNotLeadARestoreElsewhere() throws IOException {
    write("unpacked/source/web/node_modules/a", "");
    Files.createSymbolicLink(
        Files.createDirectories(directory.resolve("workspace/source")).resolve("web"),
        Files.createDirectory(directory.resolve("outside")));
    assertThat(
            CachePaths.of(directory.resolve("workspace"), Set.of("web/package.json"))
                .moveIn(directory.resolve("unpacked"), "source/web/node_modules"))
        .isFalse();
    assertThat(directory.resolve("outside")).isEmptyDirectory();
  }

  @Test
  void anArchiveThatStallsIsGivenUpAndLeavesNothing() throws Exception {
    CacheStaging staging = new CacheStaging(new SandboxLayout(directory));
    CachePart part = CachePart.CACHE_PART_INSTALLED;
    CacheEntry entry =
        CacheEntry.newBuilder()
            .setId("a")
            .addWanted(part)
            .addParts(StoredPart.newBuilder().setPart(part))
            .build();
    assertThat(staging.offer(OfferCacheRequest.newBuilder().setEntry(entry).setGuess(true).build()))
        .containsExactly(part);
    var result = staging.receive("a", part, new PipedInputStream(new PipedOutputStream()));
    assertThatThrownBy(
            () -> staging.await(entry, part, System.nanoTime() - Duration.ofMinutes(2).toNanos()))
        .hasMessage("it came too slowly");
    staging.close();
    assertThat(result).isCompletedExceptionally();
    assertThat(directory.resolve("workspace/staged")).doesNotExist();
  }
}
