package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.GitSource;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Repair;
import dev.postern.support.sandbox.SandboxLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a fix may push, against real git. */
class FixBranchTest {
  @TempDir Path directory;

  @CanIgnoreReturnValue
  private String sh(String script) throws Exception {
    Process process =
        new ProcessBuilder(
                "sh",
                "-ec",
                "add() { mkdir -p \"$(dirname \"$1\")\"; echo x >>\"$1\"; }; " + script)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @BeforeEach
  void makeRepository() throws Exception {
    sh(
        """
        git init -q -b trunk work; cd work
        add app.js; add postern.yaml; add pipelines/config.yml; add common/job.yml; add keys/real.txt
        ln -s hop .circleci; ln -s pipelines hop; ln -s ../common/job.yml pipelines/job.yml; ln -s keys/real.txt site.pem
        ln -s .travis.yml .travis.yml
        git add -A; git -c user.name=T -c user.email=t@example.com commit -qm x; git branch cart
        git clone -q --bare . ../app.git; git -C ../app.git symbolic-ref refs/heads/alias refs/heads/trunk
        """);
  }

  private void push(String branch, String change, Repair.Builder repair) throws Exception {
    var sandbox =
        new SandboxContext(
            "test",
            SandboxKind.PROCESS,
            new SandboxLayout(directory.resolve("sandbox")),
            System.getenv());
    String patch =
        sh("cd work; " + change + "; git add -A; git diff --cached -M; git reset -q --hard");
    var assignment =
        Assignment.newBuilder()
            .setGit(
                GitSource.newBuilder().setUrl("file://" + directory + "/app.git").setRef(branch))
            .setRepair(
                repair
                    .setJob("job")
                    .setMessage("Fix")
                    .setAuthorName("T")
                    .setAuthorEmail("t@example.com")
                    .addProtectedPaths("*.pem")
                    .setPatch(ByteString.copyFromUtf8(patch)))
            .build();
    String pushed =
        new Checkout(
                sandbox,
                assignment,
                Network.open(sandbox, assignment, _ -> {}),
                new PhaseLog(directory.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 1 << 20))
            .branchToFix(assignment.getRepair())
            .push();
    assertThat(sh("git -C app.git rev-parse " + branch).strip()).isEqualTo(pushed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"trunk", "refs/heads/trunk", "alias"})
  void theDefaultBranchIsRefused(String branch) throws Exception {
    assertThatThrownBy(() -> push(branch, "add app.js", Repair.newBuilder()))
        .hasMessageContaining("default branch");
    assertThat(sh("git -C app.git rev-list --count trunk").strip()).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          add postern.yaml                        | postern.yaml, which controls
          git mv postern.yaml notes.yaml          | postern.yaml, which controls
          git mv app.js .gitlab-ci.yml            | .gitlab-ci.yml, which controls
          add .GitHub/workflows/ci.yml            | .GitHub/workflows/ci.yml, which controls
          ln -s common .github                    | .github, which controls
          add services/api/Jenkinsfile            | Jenkinsfile, which controls
          add deploy/azure-pipelines-nightly.yml  | nightly.yml, which controls
          add pipelines/config.yml                | protected link .circleci
          ln -sfn common hop                      | protected link .circleci
          add common/job.yml                      | protected link .circleci
          add keys/real.txt                       | protected link site.pem
          """)
  void whatControlsReviewsAndCiIsRefused(String change, String message) {
    assertThatThrownBy(() -> push("cart", change, Repair.newBuilder()))
        .hasMessageContaining(message);
  }

  @Test
  void aStopAfterTheBranchHasMovedStillReportsTheCommit() throws Exception {
    stopDuring("post-receive").get();
  }

  @Test
  void aStopBeforeTheBranchHasMovedIsAStop() throws Exception {
    assertThatThrownBy(stopDuring("pre-receive")::get)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(sh("git -C app.git rev-list --count cart").strip()).isEqualTo("1");
  }

  /** Interrupts a push while the server's hook runs. The hook ends with the test's directory. */
  private Future<?> stopDuring(String hook) throws Exception {
    Path running = directory.resolve("running");
    Path script = Files.createDirectories(directory.resolve("app.git/hooks")).resolve(hook);
    Files.writeString(
        script,
        "#!/bin/sh\ntouch '%1$s'; while [ -e '%1$s' ]; do sleep 0.1; done; exit 1"
            .formatted(running));
    assertThat(script.toFile().setExecutable(true)).isTrue();
    var push =
        new FutureTask<>(() -> {
          push("cart", "add app.js", Repair.newBuilder());
          return true;
        });
    Thread thread = Thread.ofPlatform().start(push);
    while (!Files.exists(running) && !push.isDone()) {
      Thread.sleep(20);
    }
    thread.interrupt();
    return push;
  }

  @Test
  void otherFilesAndWhatTheProfileOpensArePushed() throws Exception {
    push("cart", "add app.js; add common/other.yml; add docs/github.md", Repair.newBuilder());
    push(
        "trunk",
        "add postern.yaml; add pipelines/config.yml",
        Repair.newBuilder()
            .setDefaultBranchAllowed(true)
            .addAllowedPaths("postern.yaml")
            .addAllowedPaths(".circleci"));
    assertThatThrownBy(() ->
            push("cart", "add .github/key.pem", Repair.newBuilder().addAllowedPaths(".github")))
        .hasMessageContaining("fixes.protectedPaths");
  }
}
