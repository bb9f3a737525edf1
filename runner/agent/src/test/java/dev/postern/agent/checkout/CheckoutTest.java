package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.GitHistory;
import dev.postern.proto.GitSource;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.GitCredentials;
import dev.postern.support.Programs;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against real git. */
class CheckoutTest {
  @TempDir Path directory;

  @CanIgnoreReturnValue
  private String sh(String repository, String script) throws Exception {
    var builder =
        new ProcessBuilder(
                "sh",
                "-ec",
                "[ -d .git ] || git init -q -b main; commit() { git add -A; git commit -qm x; }; "
                    + script)
            .directory(Files.createDirectories(directory.resolve(repository)).toFile())
            .redirectErrorStream(true);
    builder
        .environment()
        .put(
            "GIT_CONFIG_GLOBAL",
            Files.writeString(
                    directory.resolve("gitconfig"),
                    "[user]\nname = Test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n")
                .toString());
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private Path target() {
    return directory.resolve("target");
  }

  @CanIgnoreReturnValue
  private Repository checkOut(String ref, String admitted) throws Exception {
    return checkout(ref, admitted).into(Files.createDirectory(target()));
  }

  /** {@code ref} may be REF=COMMIT. */
  private Checkout checkout(String ref, String admitted) throws Exception {
    return checkout(ref, admitted, "");
  }

  private Checkout checkout(String ref, String admitted, String base) throws Exception {
    Directories.delete(target());
    var sandbox =
        new SandboxContext(
            "test",
            SandboxKind.PROCESS,
            new SandboxLayout(directory.resolve("sandbox")),
            System.getenv());
    var assignment =
        Assignment.newBuilder()
            .setGit(
                GitSource.newBuilder()
                    .setUrl("file://" + directory + "/app")
                    .setRef(ref.replaceFirst("=.*", ""))
                    .setBase(base)
                    .setCommit(ref.replaceFirst("[^=]*=?", "")))
            .addRepositories(admitted)
            .setGitCredentials(
                GitCredentials.newBuilder().setUsername("user").setToken("the-git-token"))
            .build();
    return new Checkout(
        sandbox,
        assignment,
        Network.open(sandbox, assignment, _ -> {}),
        new PhaseLog(directory.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 1 << 20));
  }

  private void assertFails(FailureClass expected, String message, String ref, String admitted) {
    assertThatThrownBy(() -> checkOut(ref, admitted))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            JobFailure.class, failure -> assertThat(failure.failureClass()).isEqualTo(expected));
  }

  @Test
  void everyWayToNameACommitGivesExactlyItWithoutHistory() throws Exception {
    String wanted =
        sh(
            "app",
            "echo 1 >f; commit; echo 2 >f; commit; git tag -am x v2; git branch 'Fix/Ünï'; git rev-parse HEAD; echo 3 >f; commit");

    for (String ref : List.of(wanted, wanted.substring(0, 8), "v2", "Fix/Ünï", "refs/tags/v2")) {
      assertThat(checkOut(ref, "*").commit()).as(ref).isEqualTo(wanted);
      assertThat(target().resolve("f")).hasContent("2");
      assertThat(sh("target", "git log --format=%H; git status --short; ! grep -r the-git-token ."))
          .isEqualTo(wanted);
    }
  }

  @Test
  void aMissingCommitIsNamed() throws Exception {
    sh("app", ":");
    assertFails(FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND, "no default branch", "", "*");
    sh("app", "echo 1 >f; commit");
    for (String ref : List.of("absent", "abc123", "1".repeat(40))) {
      assertFails(FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND, ref, ref, "*");
    }
  }

  @Test
  void submodulesComeAtTheirRecordedCommitsIfTheProfileAdmitsThem() throws Exception {
    sh("inner", "echo deep >f; commit");
    sh("library", "git submodule -q add ../inner inner; echo pinned >f; commit");
    sh("app", "git submodule -q add ../library 'vendor/a library'; commit");
    sh("library", "echo later >f; commit");

    checkOut("", "*");

    assertThat(target().resolve("vendor/a library/f")).hasContent("pinned");
    assertThat(target().resolve("vendor/a library/inner/f")).hasContent("deep");
    assertFails(
        FailureClass.FAILURE_CLASS_SUBMODULE_FAILED,
        "vendor/a library: the profile does not admit",
        "",
        "file://" + directory + "/app");
    Directories.delete(directory.resolve("inner"));
    assertFails(FailureClass.FAILURE_CLASS_SUBMODULE_FAILED, "vendor/a library/inner", "", "*");
  }

  @Test
  void lfsFilesAreFetchedOrNamed() throws Exception {
    assumeTrue(Programs.find("git-lfs", System.getenv()).isPresent(), "git-lfs is not installed");
    sh("app", "git lfs install --local; git lfs track '*.bin'; echo large >model.bin; commit");

    checkOut("", "*");

    assertThat(target().resolve("model.bin")).hasContent("large");
    Directories.delete(directory.resolve("app/.git/lfs/objects"));
    assertFails(FailureClass.FAILURE_CLASS_LFS_FAILED, "model.bin", "", "*");
  }

  @Test
  void theProjectFileIsFoundInAnySpellingButNotThroughALink() throws Exception {
    sh(
        "app",
        "echo 'port: 1' >Postern.yml; commit; git checkout -qb link; rm Postern.yml; ln -s ../gitconfig postern.yaml; commit");

    assertThat(checkOut("main", "*").projectFile("").orElseThrow().getPort()).isEqualTo(1);
    assertThatThrownBy(() -> checkOut("link", "*").projectFile(""))
        .hasMessageContaining("not a link");
  }

  @ParameterizedTest
  @CsvSource({
    "https://git.example/shop/web.git, ../../lib/ui.git, https://git.example/lib/ui.git",
    "git@git.example:shop/web, ../../lib/ui, git@git.example:lib/ui",
    "https://git.example/shop/web/, ./ui, https://git.example/shop/web/ui"
  })
  void aRelativeUrlStartsFromItsParent(String parent, String url, String expected) {
    assertThat(SubmoduleUrls.resolve(parent, url)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "git@h.example:lib/ui, https://h.example/web, false, https://h.example/lib/ui git@h.example:lib/ui",
    "git@h.example:lib/ui, https://h.example/web, true, git@h.example:lib/ui https://h.example/lib/ui",
    "https://h.example/lib/ui, git@h.example:web, true, https://h.example/lib/ui git@h.example:lib/ui",
    "git@h.example.org:lib/ui, https://h.example/web, false, git@h.example.org:lib/ui"
  })
  void onTheJobsHostASubmoduleMayAlsoComeByTheJobsTransport(
      String url, String job, boolean hasSshKey, String ways) {
    assertThat(String.join(" ", SubmoduleUrls.candidates(url, job, hasSshKey))).isEqualTo(ways);
  }

  @ParameterizedTest
  @CsvSource({
    "git describe --tags, tags",
    "git describe --exact-match, tags",
    "git log HEAD~1, full",
    "git diff origin/other...HEAD, full",
    "git merge-base origin/other HEAD, full"
  })
  void gitsComplaintsAboutMissingHistoryPointToTheKey(String command, String needed)
      throws Exception {
    sh("app", "echo 1 >f; commit; git tag -am x v1; git branch other; echo 2 >f; commit");
    checkOut("main", "*");
    String output = sh("target", "! LC_ALL=C " + command);

    assertThat(HistoryHint.after(output, GitHistory.GIT_HISTORY_NONE))
        .contains("checkout: { history: " + needed + " }");
    assertThat(HistoryHint.after(output, GitHistory.GIT_HISTORY_FULL)).isEmpty();
    assertThat(HistoryHint.after(sh("target", "! git add absent"), GitHistory.GIT_HISTORY_NONE))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LookupError: setuptools-scm was unable to detect version for /source.",
        "UserWarning: \"/source\" is shallow and may cause errors",
        "plugin 2.0 requires shop>=1.4, but you have shop 0.1.dev1+gedcff4f",
        "Error: Command failed: git describe --tags"
      })
  void soDoThoseOfVersionTools(String output) {
    assertThat(HistoryHint.after(output, GitHistory.GIT_HISTORY_NONE)).contains("history: tags");
    assertThat(HistoryHint.after(output, GitHistory.GIT_HISTORY_TAGS)).isEmpty();
  }

  private boolean isOwn(String ref) throws Exception {
    Checkout checkout = checkout(ref, "*");
    return checkout.isOwn(checkout.into(Files.createDirectory(target())));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aForksCommitIsOnNoBranchWhateverTheGatewaySays(boolean serverFilters) throws Exception {
    String old =
        sh(
            "app",
            "git config uploadpack.allowFilter "
                + serverFilters
                + "; echo 1 >f; commit; git rev-parse HEAD; for n in $(seq 110); do git commit -qm x --allow-empty; done");
    String fork =
        sh(
            "app",
            "git update-ref refs/pull/1/head HEAD; git checkout -q --detach; echo 2 >f; commit; git update-ref refs/pull/2/head HEAD; git update-ref refs/remotes/fork/main HEAD; git rev-parse HEAD; git checkout -q main");
    for (String own : List.of("", "main", old, "main=" + old, "=" + old, "refs/pull/1/head")) {
      assertThat(isOwn(own)).as(own).isTrue();
    }
    for (String foreign :
        List.of(fork, "refs/pull/2/head", "pull/2/head", "fork/main", "refs/pull/2/head=" + fork)) {
      assertThat(isOwn(foreign)).as(foreign).isFalse();
    }
    assertThat(checkOut("main=" + old, "*").commit()).isEqualTo(old);
    assertFails(
        FailureClass.FAILURE_CLASS_COMMIT_NOT_ON_REF,
        fork + " is not on main",
        "main=" + fork,
        "*");
  }

  @Test
  void aTagDoesNotStandInForTheBaseOfItsName() throws Exception {
    String main = sh("app", "echo 1 >f; commit; git tag v1; git rev-parse HEAD");
    String tagged =
        sh("app", "git checkout -qb topic; echo 2 >f; commit; git tag main; git rev-parse HEAD");

    assertThat(checkout("topic", "*", "main").base().orElseThrow().commit()).isEqualTo(main);
    assertThat(checkout("topic", "*", "v1").base().orElseThrow().commit()).isEqualTo(main);
    assertThat(checkout("topic", "*", "refs/tags/main").base().orElseThrow().commit())
        .isEqualTo(tagged);
  }
}
