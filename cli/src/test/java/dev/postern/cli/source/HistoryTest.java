package dev.postern.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.Snapshots;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.cli.checkout.Shell;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the application's git says, whether the agent fetches a directory or it is uploaded. */
class HistoryTest {
  private static final String QUESTIONS =
      "git describe --tags; git describe; git rev-parse HEAD; git rev-list --count HEAD; git tag; git log -1; git log --format=%H -- f";

  @TempDir Path directory;
  private String source = "app";
  private String settings = "";

  @BeforeEach
  void makeRepository() throws Exception {
    sh(
        "app",
        """
        echo 1 >f; mkdir web; echo 1 >web/f; commit one; git tag -am x v1.3.0
        echo 2 >f; commit two; git tag -am x v1.4.0
        git checkout -qb side; echo 1 >g; commit side; git tag unrelated; git checkout -qb feature/ü main
        echo 3 >f; commit three; git tag light; echo 4 >f; commit four
        """);
  }

  @CanIgnoreReturnValue
  private String sh(String path, String script) throws IOException, InterruptedException {
    return Shell.run(directory.resolve(path), script);
  }

  /** The output of a script in the workspace. */
  private String ask(boolean onThisMachine, String ref, String commit, String script)
      throws Exception {
    Path sandbox = directory.resolve("sandbox");
    Directories.delete(sandbox);
    var context =
        new SandboxContext(
            "test", SandboxKind.PROCESS, new SandboxLayout(sandbox), System.getenv());
    JobSpec job = JobSpec.newBuilder().setSettings(ProjectFile.parse("job", settings)).build();
    var builder = Assignment.newBuilder().addRepositories("*").setSettings(job.getSettings());
    try (PendingUploads uploads = new PendingUploads()) {
      Source named =
          new SourceArgument.Directory(directory.resolve(source))
              .source(
                  job, new SourceArgument.Revision(ref, commit, "", ""), onThisMachine, uploads);
      for (var zip : uploads.byId().entrySet()) {
        Files.copy(zip.getValue(), Snapshots.directory(context.layout()).resolve(zip.getKey()));
      }
      var _ =
          named.hasGit()
              ? builder.setGit(named.getGit())
              : builder.setSnapshot(named.getSnapshot());
    }
    Assignment assignment = builder.build();
    var _ =
        new Checkout(
                context,
                assignment,
                Network.open(context, assignment, _ -> {}),
                new PhaseLog(directory.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 1 << 20))
            .into(Files.createDirectories(sandbox.resolve("source")));
    return sh("sandbox/source", "git fsck --no-dangling; " + script);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void byDefaultThereIsOneCommitUnderTheNameThatWasAskedFor(boolean local) throws Exception {
    String state =
        "git status --short; git rev-list --count HEAD; git tag; git branch --show-current";
    assertThat(ask(local, "v1.4.0", "", "git describe --tags; git describe; " + state))
        .isEqualTo("v1.4.0\nv1.4.0\n1\nv1.4.0");
    assertThat(ask(local, "light", "", "git describe --tags")).isEqualTo("light");
    assertThat(ask(local, "", "", state)).isEqualTo("1\nfeature/ü");
    assertThat(ask(local, "side", "", state)).isEqualTo("1\nside");
    String first = sh("app", "git rev-parse v1.3.0^0");
    assertThat(ask(local, "side", first, state)).isEqualTo("1\nside");
    assertThat(ask(local, "v1.4.0", first, state)).isEqualTo("1");
    assertThat(ask(local, first, "", state)).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withTagsGitAnswersAsInAFullClone(boolean local) throws Exception {
    sh("app", "echo 'checkout: { history: tags }' >postern.yaml; commit");
    String whole = sh("app", QUESTIONS);
    String head = sh("app", "git rev-parse HEAD");
    for (String ref : new String[] {"", "feature/ü", head, head.substring(0, 8)}) {
      assertThat(ask(local, ref, "", "git status --short; " + QUESTIONS)).as(ref).isEqualTo(whole);
    }
    assertThat(ask(local, "", "", "git branch --list --remotes '*side'")).isEmpty();

    settings = "checkout: { history: none }";
    assertThat(ask(local, "", "", "git tag; git rev-list --count --all")).isEqualTo("1");
    settings = "checkout: { history: full }";
    assertThat(ask(local, "v1.4.0", "", "git describe; git log -1 --format=%s origin/side"))
        .isEqualTo("v1.4.0\nside");
  }

  @Test
  void aDirectoryWithChangesKeepsItsCommitAndItsChanges() throws Exception {
    sh("app", "echo 'checkout: { history: tags }' | tee web/postern.yaml >postern.yaml; echo 5 >f");
    String questions = QUESTIONS + "; git describe --dirty; git branch --show-current; cat f";
    assertThat(ask(true, "", "", questions)).isEqualTo(sh("app", questions));

    source = "app/web";
    assertThat(ask(true, "", "", "git describe --tags"))
        .isEqualTo(sh("app", "git describe --tags"));

    source = "app/untracked";
    sh(source, "cp ../postern.yaml .");
    assertThat(ask(true, "", "", "git tag; git log --all --format=%s")).isEqualTo("Uploaded files");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShallowSourceGivesWhatItHas(boolean local) throws Exception {
    sh("", "git clone -q --depth=2 \"file://$PWD/app\" shallow");
    source = "shallow";
    settings = "checkout: { history: full }";
    assertThat(ask(local, "", "", "git describe --tags; git log --oneline"))
        .isEqualTo(sh("shallow", "git describe --tags; git log --oneline"));
    assertThat(directory.resolve("log")).content().contains("is a shallow clone itself");
  }

  @Test
  void aPullRequestsCommitAndItsSubmodulesHaveTheirHistory() throws Exception {
    sh(
        "outer",
        """
        echo 1 >f; commit; git tag v9; git checkout -q --detach
        git -c protocol.file.allow=always submodule -q add ../app app; commit
        git update-ref refs/pull/1/head HEAD
        """);
    source = "outer";
    for (String history : new String[] {"tags", "full"}) {
      settings = "checkout: { history: " + history + " }";
      String questions = "git describe --tags; git -C app describe --tags";
      assertThat(ask(true, "refs/pull/1/head", "", questions)).isEqualTo(sh("outer", questions));
    }
  }
}
