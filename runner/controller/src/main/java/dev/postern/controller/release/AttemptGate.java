package dev.postern.controller.release;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import dev.postern.controller.masking.Masker;
import dev.postern.controller.policy.Policy;
import dev.postern.controller.policy.Rule;
import dev.postern.controller.policy.Subject;
import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.GitSource;
import dev.postern.proto.Isolation;
import dev.postern.proto.Outcome;
import dev.postern.proto.Phase;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.state.Conclusion;
import dev.postern.proto.tunnel.Accepted;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.Ids;
import dev.postern.support.document.Labels;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.storage.PrivateFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * All that one attempt can tell the gateway. Messages are built anew, field by field, and never
 * copied, so that nothing rides along unseen. Each call joins the caller's transaction.
 */
public final class AttemptGate {
  private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}");

  /** Writes an artifact's raw bytes. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException, InterruptedException;
  }

  /** An artifact that is masked and on disk, and not yet decided. */
  public static final class Staged {
    private final Artifact artifact;

    private Staged(Artifact artifact) {
      this.artifact = artifact;
    }
  }

  private final Offer offer;
  private final String profile;
  private final Masker masker;
  private final Policy policy;
  private final Outbox outbox;
  private final Set<String> names = new HashSet<>();

  AttemptGate(Offer offer, String profile, Masker masker, Policy policy, Outbox outbox) {
    this.offer = offer;
    this.profile = profile;
    this.masker = masker;
    this.policy = policy;
    this.outbox = outbox;
  }

  public void accepted(Isolation isolation) {
    send(Event.newBuilder().setAccepted(Accepted.newBuilder().setIsolation(isolation)));
  }

  public void phaseStarted(Phase phase) {
    send(Event.newBuilder().setPhaseStarted(phase));
  }

  public void phaseEnded(Phase phase, long millis) {
    send(Event.newBuilder().setPhaseEnded(PhaseTime.newBuilder().setName(phase).setMillis(millis)));
  }

  public void commit(String commit) {
    if (COMMIT.matcher(commit).matches()) {
      send(Event.newBuilder().setCommit(commit));
    }
  }

  /** The slow half of releasing an artifact, to be done outside any transaction. */
  public Staged stage(String name, ArtifactKind kind, Content content)
      throws IOException, InterruptedException {
    String id = Ids.next();
    Path file = outbox.blobOf(id);
    Path draft = file.resolveSibling(id + ".draft");
    try {
      var hashing =
          new HashingOutputStream(
              Hashing.sha256(), new BufferedOutputStream(Files.newOutputStream(draft)));
      // A mark would break an image, whose secrets were covered before the capture.
      try (OutputStream out =
          kind == ArtifactKind.ARTIFACT_KIND_SCREENSHOT ? hashing : masker.masking(hashing)) {
        content.writeTo(out);
      }
      PrivateFiles.publish(draft, file);
      String plainName = Artifacts.plainName(masker.mask(name), kind, names);
      names.add(plainName);
      return new Staged(
          Artifact.newBuilder()
              .setId(id)
              .setKind(kind)
              .setName(plainName)
              .setSha256(hashing.hash().toString())
              .setSize(Files.size(file))
              .build());
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Asks the policy, tells the gateway as much as it allows, and returns the artifact's id. */
  public String decide(Staged staged) {
    Artifact artifact = staged.artifact;
    GitSource git = offer.getSpec().getSource().getGit();
    var subject =
        new Subject(
            new Subject.Item(
                Labels.of(artifact.getKind()),
                artifact.getName(),
                artifact.getSize(),
                Artifacts.mediaType(artifact.getKind()),
                List.of()),
            new Subject.JobFacts(
                RepositoryUrl.parse(git.getUrl()).toString(), git.getRef(), "review", profile),
            "gateway");
    if (policy.decide(subject) == Rule.Action.ALLOW) {
      send(
          Event.newBuilder()
              .setArtifact(artifact.toBuilder().setDecision(Decision.DECISION_RELEASED)));
    } else {
      Outbox.delete(outbox.blobOf(artifact.getId()));
      send(
          Event.newBuilder()
              .setArtifact(
                  Artifact.newBuilder()
                      .setId(artifact.getId())
                      .setKind(artifact.getKind())
                      .setDecision(Decision.DECISION_DENIED)));
    }
    return artifact.getId();
  }

  /** The attempt's last word. {@code artifactIds} is by the agent's names, which findings use. */
  public void conclude(Conclusion conclusion, Map<String, String> artifactIds) {
    var filter =
        new FindingFilter(
            policy.findings(), masker, offer.getSpec().getSettings().getRequirementsList());
    if (conclusion.getOutcome() == Outcome.OUTCOME_UNSPECIFIED) {
      send(Event.newBuilder().setAbandoned(filter.failure(conclusion.getFailure())));
      return;
    }
    Result.Builder result =
        Result.newBuilder()
            .setOutcome(conclusion.getOutcome())
            .addAllFindings(filter.findings(conclusion.getFindingsList(), artifactIds));
    if (conclusion.hasFailure()) {
      result.setFailure(filter.failure(conclusion.getFailure()));
    }
    send(Event.newBuilder().setResult(result));
  }

  private void send(Event.Builder event) {
    outbox.add(offer.getAttempt(), event);
  }
}
