package dev.postern.controller.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.admission.Profile;
import dev.postern.document.Times;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.SnapshotSource;
import dev.postern.proto.Source;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.CacheQuery;
import dev.postern.proto.agent.StoredPart;
import dev.postern.support.config.Section;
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
        query.build(),
        SecretBox.withKeyText("key")::digest);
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

  private static CacheQuery.Builder onBranch(String name) {
    return CacheQuery.newBuilder().setBranch(name).setDefaultBranch(name.equals("main"));
  }

  private static CacheQuery.Builder onPull(int number) {
    return CacheQuery.newBuilder().setPullRequest("refs/pull/" + number);
  }

  private static JobSpec.Builder against(String base, JobSpec.Builder job) {
    job.getSourceBuilder().getGitBuilder().setBase(base);
    return job;
  }

  private static boolean reaches(CacheAccess writer, CacheAccess reader) {
    return writer.scope().equals(reader.scope())
        && reader.reads().contains(writer.writes().orElseThrow());
  }

  @ParameterizedTest
  @CsvSource({
    "main, '', true, default",
    "default, '', false, branch default",
    "'', refs/pull/7, false, refs/pull/7",
    "'', '', false, ''"
  })
  void aJobWritesAsWhatTheGitServerSaysItIs(
      String branch, String pullRequest, boolean isDefault, String owner) {
    var query =
        CacheQuery.newBuilder()
            .setBranch(branch)
            .setPullRequest(pullRequest)
            .setDefaultBranch(isDefault);
    assertThat(access(job(""), query).writes().map(CacheAccess.Owner::name).orElse(""))
        .isEqualTo(owner);
  }

  @Test
  void aPullRequestReadsItsOwnAndItsBasesAndNoOtherReadsIts() {
    CacheAccess pull = access(against("develop", job("")), onPull(7));
    CacheAccess develop = access(job(""), onBranch("develop"));
    CacheAccess main = access(job(""), onBranch("main"));

    assertThat(List.of(pull, develop, main)).allMatch(writer -> reaches(writer, pull));
    assertThat(reaches(access(job(""), onBranch("other")), pull)).isFalse();
    assertThat(List.of(develop, main, access(against("develop", job("")), onPull(70))))
        .noneMatch(reader -> reaches(pull, reader));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "setup: x",
        "start: x",
        "prepare: x",
        "env: {NODE_OPTIONS: x}",
        "auth: {command: x}",
        "auth: {token: x}",
        "tests: x",
        "requirements: [steps: [goto: /x]]"
      })
  void whatAJobBringsKeepsItsCacheFromEveryOtherJob(String settings) {
    CacheAccess brings = access(job(settings), onBranch("main"));
    CacheAccess plain = access(job(""), onBranch("main"));

    assertThat(reaches(brings, access(job(settings), onPull(1)))).isTrue();
    assertThat(reaches(plain, brings)).isTrue();
    assertThat(reaches(brings, plain)).isFalse();
    assertThat(reaches(brings, access(job(settings.replace("x", "y")), onBranch("main"))))
        .isFalse();
  }

  @Test
  void secretsAndABaseCountAsBroughtAndTheOrderOfVariablesDoesNot() {
    CacheAccess secret = access(job("").putSecrets("NODE_OPTIONS", "a"), onBranch("main"));
    CacheAccess plain = access(job("record: [video]"), onBranch("main"));

    assertThat(reaches(secret, access(job("").putSecrets("NODE_OPTIONS", "a"), onPull(1))))
        .isTrue();
    assertThat(reaches(secret, access(job("").putSecrets("NODE_OPTIONS", "b"), onPull(1))))
        .isFalse();
    assertThat(reaches(access(against("other", job("")), onBranch("main")), plain)).isFalse();
    assertThat(access(job("env: {A: a, B: b}"), onPull(1)))
        .isEqualTo(access(job("env: {B: b, A: a}"), onPull(1)));
    assertThat(plain).isEqualTo(access(job(""), onBranch("main")));
  }

  @Test
  void theBasesCacheIsBuiltWithAJobsCommandsAndServesItsPullRequests() {
    JobSpec.Builder job =
        against("main", job("env: {A: a}\nrequirements: [steps: [goto: /]]")).putSecrets("B", "b");
    JobSpec base = Variants.forBase(job.build());

    assertThat(base.getSecretsMap()).isEmpty();
    assertThat(base.getSettings()).isEqualTo(ProjectFile.parse("test", "env: {A: a}"));
    assertThat(reaches(access(base.toBuilder(), onBranch("main")), access(job, onPull(1))))
        .isTrue();
  }

  @Test
  void theBasesEntryIsSharedUnlessItLacksWhatAStartCompiles() {
    CacheAccess access = access(job(""), onPull(1));
    CacheEntry.Builder entry =
        CacheEntry.newBuilder().setScope(access.scope()).setKey("same").setSelfContained(true);
    CacheEntry own = entry.setOwner("refs/pull/1").build();
    CacheEntry base = entry.setOwner("default").build();
    entry.setSetupOnly(true).addPartsBuilder().setPart(CachePart.CACHE_PART_DOWNLOADS);
    CacheEntry unstarted = entry.build();

    assertThat(access.best(List.of(own, base), "same")).contains(base);
    assertThat(access.best(List.of(own, unstarted), "same")).contains(own);
    assertThat(access.best(List.of(own, unstarted), "changed")).contains(unstarted);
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
