package dev.postern.controller.release;

import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.policy.Policy;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.console.Item;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.HeldArtifacts;
import dev.postern.support.database.Database;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** Holds the gate's stores, and makes the gates through which an attempt's content leaves. */
public final class ReleaseGate {
  final Decisions decisions;
  final Vault vault;
  final LivePolicy policy;
  final ApprovalsConfig config;
  final InstantSource clock;
  private final Reports reports;
  private final Approvals approvals;
  private final Requests requests;

  public ReleaseGate(
      Database database,
      Ledger ledger,
      LivePolicy policy,
      SecretBox secrets,
      Path directory,
      ApprovalsConfig config,
      InstantSource clock)
      throws IOException {
    this.policy = policy;
    this.config = config;
    this.clock = clock;
    vault = new Vault(PrivateFiles.directory(directory), secrets);
    ArtifactStore artifacts = new ArtifactStore(database, vault);
    artifacts.deleteOrphans();
    Outbox outbox = new Outbox(database, ledger, artifacts, clock);
    outbox.forgetOldAttempts();
    decisions = new Decisions(database, ledger, artifacts, outbox);
    reports = new Reports(database, secrets);
    approvals = new Approvals(decisions, policy, clock);
    requests = new Requests(decisions, policy, clock);
  }

  public Outbox outbox() {
    return decisions.outbox();
  }

  public ArtifactStore artifacts() {
    return decisions.artifacts();
  }

  public Reports reports() {
    return reports;
  }

  public Approvals approvals() {
    return approvals;
  }

  public Requests requests() {
    return requests;
  }

  /** For an attempt that is still running. Only the console may call this. */
  public LiveReport liveReport(AttemptState state, Optional<TailLogsResponse> logs) {
    return LiveReport.of(state, logs, policy.effective());
  }

  /** {@code lines} of it have been read already. */
  public GrowingLog growingLog(String name, AttemptState state, long lines) {
    return new GrowingLog(name, state, policy.effective(), lines);
  }

  /** True while the log's lines may go to the gateway as they come. */
  public boolean streams(GrowingLog log) {
    return log.releasingRule(policy.effective()).isPresent();
  }

  /** Ends the wait, on both sides, for each artifact that only one side takes to be held. */
  public void reconcile(HeldArtifacts held) {
    decisions
        .database()
        .write(_ -> {
          // Otherwise the decisions are on their way.
          if (!outbox().has(held.getAttempt())
              && held.getArtifactsCount() <= 3 * Artifacts.MAX_PER_JOB) {
            approvals.expireUnlisted(held);
            held.getArtifactsList().stream()
                .distinct()
                .forEach(id -> decisions.repeat(held.getAttempt(), id, policy.effective().hash()));
          }
        });
  }

  /** Any item's bytes, released or not. Only the console may call this. */
  public InputStream preview(String id) throws IOException {
    return artifacts().open(id);
  }

  /** Empty unless the policy or an approver has released the item to git. */
  public Optional<Cleared<Outbound.ToGit>> forGit(Item item) throws IOException {
    return Cleared.forGit(item, artifacts().read(item.getId()), decisions.ledger());
  }

  /** The policy that a new job runs under. */
  public Policy requirePolicy() throws JobFailure {
    return policy
        .current()
        .orElseThrow(() ->
            new JobFailure(
                FailureClass.FAILURE_CLASS_NO_POLICY, "The runner has no valid release policy."));
  }

  /** The state gives the secrets to mask, so this is called again when it gains some. */
  public AttemptGate of(AttemptState state) {
    return new AttemptGate(this, state);
  }

  public ReplyGate replies(AttemptState state) {
    return new ReplyGate(this, state);
  }

  /** The gateway has fenced the attempt, so nothing of it can ever be delivered. */
  public void discard(AttemptId attempt) {
    decisions
        .database()
        .write(_ -> {
          outbox().drop(attempt);
          approvals.abandon(attempt);
        });
  }

  /** Deletes the reports and artifacts that are past their retention or over the quota. */
  public void prune() throws IOException {
    Instant oldest = clock.instant().minus(config.retention());
    artifacts().prune(config.quota(), oldest);
    reports.deleteBefore(oldest);
  }
}
