package dev.postern.controller.release;

import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.Policy;
import dev.postern.document.Json;
import dev.postern.document.Times;
import dev.postern.proto.Attestation;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.job.Sources;
import dev.postern.support.storage.Digests;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Makes a review's in-toto statement. It starts from the result as that leaves, so it can hold
 * nothing that the gate withheld. Only reviews have one: a fix that passes says nothing about the
 * commit that it began with.
 */
final class Attestations {
  private static final String RESULT = "result.json";

  private Attestations() {}

  static Attestation of(
      AttemptState state, Result released, Policy policy, Instant now, Ledger ledger) {
    JobSpec spec = state.getOffer().getSpec();
    // An upload's own git history could claim any commit.
    String commit =
        spec.getSource().hasGit() && AttemptGate.isCommit(state.getCommit())
            ? state.getCommit()
            : "";
    String result = Json.pretty(verdicts(state, released, commit, now));
    List<Map<String, ?>> subjects =
        new ArrayList<>(List.of(resource(RESULT, "sha256", Digests.of(result))));
    if (!commit.isEmpty()) {
      subjects.add(resource(Sources.name(spec.getSource()), "gitCommit", commit));
    }
    String statement =
        Json.compact(
            Map.of(
                "_type",
                "https://in-toto.io/Statement/v1",
                "subject",
                subjects,
                "predicateType",
                "https://in-toto.io/attestation/test-result/v0.1",
                "predicate",
                Map.of(
                    "result",
                    released.getOutcome() == Outcome.OUTCOME_PASSED ? "PASSED" : "FAILED",
                    "configuration",
                    configuration(state, policy))));
    return ledger.signStatement(statement).setResult(result).build();
  }

  /** With no texts, which the result itself carries. */
  private static Job verdicts(AttemptState state, Result released, String commit, Instant now) {
    Job.Builder job =
        Job.newBuilder()
            .setId(state.getOffer().getAttempt().getJobId())
            .setAttempt(state.getOffer().getAttempt().getNumber())
            .setSource(state.getOffer().getSpec().getSource())
            .setCommit(commit)
            .setState(JobState.JOB_STATE_FINISHED)
            .setOutcome(released.getOutcome())
            .setFinishedAt(Times.toProto(now.truncatedTo(ChronoUnit.SECONDS)));
    if (released.hasFailure()) {
      job.getFailureBuilder()
          .setPhase(released.getFailure().getPhase())
          .setFailureClass(released.getFailure().getFailureClass());
    }
    released
        .getFindingsList()
        .forEach(finding ->
            job.addFindings(
                finding.toBuilder()
                    .clearText()
                    .clearSummary()
                    .clearDetail()
                    .clearEvidence()
                    .clearExcerpt()));
    return job.build();
  }

  /**
   * A caller chooses a job's settings, and could choose ones that anything passes. So the statement
   * says which it set, and which base or ref gave the rest.
   */
  private static List<Map<String, ?>> configuration(AttemptState state, Policy policy) {
    JobSpec spec = state.getOffer().getSpec();
    List<Map<String, ?>> all = new ArrayList<>();
    all.add(
        Map.of(
            "name",
            "job",
            "digest",
            Map.of("sha256", AttemptGate.digestOf(spec)),
            "annotations",
            Map.of(
                "brought",
                Sources.brought(spec),
                "base",
                spec.getSource().getGit().getBase(),
                "ref",
                spec.getSource().getGit().getRef(),
                "signer",
                state.getSigner())));
    if (Digests.isDigest(state.getUsed().getRequirementsSha256())) {
      all.add(resource("requirements", "sha256", state.getUsed().getRequirementsSha256()));
    }
    all.add(resource("policy", "sha256", policy.hash()));
    return all;
  }

  private static Map<String, ?> resource(String name, String algorithm, String digest) {
    return Map.of("name", name, "digest", Map.of(algorithm, digest));
  }
}
