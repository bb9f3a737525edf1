package dev.postern.agent.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobOutcomeTest {
  @Test
  void whatTheApplicationPrintsAndTheRepositorySaysStaysOutOfASummary(@TempDir Path root)
      throws Exception {
    var sandbox =
        new SandboxContext("test", SandboxKind.PROCESS, new SandboxLayout(root), Map.of());
    PhaseLog log = new PhaseLog(root.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 1 << 20);
    log.line("no such table: teas");
    JobOutcome outcome = new JobOutcome();
    outcome.applicationWritesTo(log);
    outcome.planned(Settings.getDefaultInstance(), List.of("No migration is run."));

    outcome.addExplained(
        Finding.newBuilder().setVerdict(Verdict.VERDICT_UNMET).setSummary("Step 2 failed.").build(),
        Network.open(sandbox, Assignment.getDefaultInstance(), _ -> {}).refusals());

    Finding finding = outcome.findings().getFirst();
    assertThat(finding.getSummary()).isEqualTo("Step 2 failed.");
    assertThat(finding.getDetail()).contains("set prepare", "No migration is run.");
  }

  @Test
  void anOfflineSetupThatWasRefusedNothingIsToldOfNewerVersions(@TempDir Path root)
      throws Exception {
    var sandbox =
        new SandboxContext("test", SandboxKind.PROCESS, new SandboxLayout(root), Map.of());
    var refusals = Network.open(sandbox, Assignment.getDefaultInstance(), _ -> {}).refusals();
    var failure = new JobFailure(FailureClass.FAILURE_CLASS_SETUP_FAILED, "It failed.");
    var journal = new Journal(root);

    assertThat(new JobOutcome().explained(failure, journal, refusals, /* offline= */ true))
        .hasMessageContaining("An offline job sees no version");
    assertThat(new JobOutcome().explained(failure, journal, refusals, /* offline= */ false))
        .hasMessage("It failed.");
  }
}
