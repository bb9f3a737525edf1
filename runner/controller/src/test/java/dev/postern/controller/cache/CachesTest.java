package dev.postern.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.admission.Profile;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.SnapshotSource;
import dev.postern.proto.Source;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.proto.agent.StoredPart;
import dev.postern.support.config.Section;
import dev.postern.support.document.Times;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.storage.SealedStreams;
import dev.postern.support.storage.SecretBox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may use which cache, and which are kept. */
class CachesTest {
  private static final String URL = "https://git.example/shop";

  @TempDir Path directory;

  private Instant now = Instant.parse("2026-01-01T00:00:00Z");

  private CacheAccess access(JobSpec.Builder spec, CacheQuery.Builder query) {
    return CacheAccess.of(
        Profile.from(
            "shop",
            Section.parse("test", "repositories = [\"*\"]", directory),
            directory,
            List.of()),
        spec.build(),
        query.build());
  }

  private CacheIndex index(Optional<String> key, long size) {
    return new CacheIndex(
        new ArchiveStore(
            directory, Optional.empty(), key.map(SecretBox::withKeyText).map(SealedStreams::new)),
        size,
        () -> now);
  }

  private static JobSpec.Builder job(String settings) {
    return JobSpec.newBuilder()
        .setSource(Source.newBuilder().setGit(GitSource.newBuilder().setUrl(URL).setRef("main")))
        .setSettings(ProjectFile.parse("test", settings));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '' | main | true | default
          '' | default | false | branch default
          '' | '' | false | ''
          setup: x | main | true | ''
          env: {NODE_OPTIONS: x} | main | true | ''
          auth: {command: x} | main | true | ''
          auth: {token: x} | main | true | ''
          requirements: [steps: [goto: /]] | main | true | ''
          """)
  void onlyAVerifiedBranchThatBringsNothingWrites(
      String settings, String branch, boolean isDefault, String owner) {
    CacheAccess access =
        access(
            job(settings), CacheQuery.newBuilder().setBranch(branch).setDefaultBranch(isDefault));
    assertThat(access.writes().orElse("")).isEqualTo(owner);
    assertThat(access.reads()).endsWith("default");
  }

  @Test
  void neitherAForkWithoutTheSecretsNorAnUploadSeesTheRepositorysCaches() {
    String own = access(job(""), CacheQuery.newBuilder()).scope();
    assertThat(access(job(""), CacheQuery.newBuilder().setWithheld(true)).scope())
        .isNotEqualTo(own);
    CacheAccess upload =
        access(
            job("")
                .setSource(
                    Source.newBuilder()
                        .setSnapshot(SnapshotSource.newBuilder().setRepository(URL))),
            CacheQuery.newBuilder());
    assertThat(upload.scope()).isNotEqualTo(own);
    assertThat(upload.reads()).isEmpty();
    assertThat(upload.writes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 100})
  void oneInClearIsNotServedAndIsDeletedEvenWithCachingOff(long size) throws Exception {
    CacheEntry entry =
        CacheEntry.newBuilder()
            .setId("clear")
            .setScope("a".repeat(32))
            .setSavedAt(Times.toProto(now))
            .addParts(StoredPart.newBuilder().setPart(CachePart.CACHE_PART_INSTALLED))
            .build();
    Path scope = Files.createDirectory(directory.resolve(entry.getScope()));
    Files.createFile(directory.resolve(CacheIndex.name(entry, CachePart.CACHE_PART_INSTALLED)));
    index(Optional.empty(), 100).add(entry);
    assertThat(scope).isNotEmptyDirectory();

    CacheIndex encrypted = index(Optional.of("key"), size);
    assertThat(encrypted.in(entry.getScope())).isEmpty();
    encrypted.trim();
    assertThat(scope).isEmptyDirectory();
  }

  @Test
  void theLeastLatelyUsedGoFirstAndNoneOutlastsAWeek() throws Exception {
    String scope = "a".repeat(32);
    CacheIndex index = index(Optional.empty(), 25);
    Files.createDirectory(directory.resolve(scope));
    for (String id : List.of("first", "second", "third")) {
      now = now.plusSeconds(60);
      CacheEntry entry =
          CacheEntry.newBuilder()
              .setId(id)
              .setScope(scope)
              .setKey(id)
              .setSavedAt(Times.toProto(now))
              .addParts(StoredPart.newBuilder().setPart(CachePart.CACHE_PART_INSTALLED).setSize(10))
              .build();
      Files.createFile(directory.resolve(CacheIndex.name(entry, CachePart.CACHE_PART_INSTALLED)));
      index.add(entry);
      now = now.plusSeconds(60);
      index.in(scope).stream().filter(each -> each.getId().equals("first")).forEach(index::touch);
    }
    assertThat(index.in(scope))
        .extracting(CacheEntry::getId)
        .containsExactlyInAnyOrder("first", "third");
    now = now.plus(Duration.ofDays(8));
    index.trim();
    assertThat(directory.resolve(scope)).isEmptyDirectory();
  }
}
