package dev.postern.cli.audit;

import com.google.common.collect.Streams;
import dev.postern.document.Document;
import dev.postern.proto.Artifact;
import dev.postern.proto.Change;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.job.Changes;
import dev.postern.support.storage.Digests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares a job's findings and failure at the gateway with the result that the ledger released.
 */
final class ResultComparison {
  private final Job job;

  /** The digest of each artifact that the ledger released, by its id. */
  private final Map<String, String> digests = new HashMap<>();

  private ResultComparison(Job job, List<LedgerEntry> released) {
    this.job = job;
    released.forEach(entry -> digests.put(entry.getArtifact(), entry.getSha256()));
  }

  /** {@code released} are the entries of the job's latest attempt. */
  static List<String> differences(List<LedgerEntry> released, Set<Long> receipts, Job job) {
    Optional<LedgerEntry> entry =
        released.stream()
            .filter(each -> each.getKind().equals("result") && !each.getName().equals("abandoned"))
            .findFirst();
    if (entry.isEmpty()) {
      return job.getFindingsCount() + job.getChangesCount() == 0
          ? List.of()
          : List.of("the gateway has findings, which no entry released");
    }
    // A result that the gateway neither acknowledged nor shows may still be on its way.
    if (entry.get().getText().isEmpty()
        || (!receipts.contains(entry.get().getSequence()) && job.getFindingsCount() == 0)) {
      return List.of();
    }
    Result sent =
        Document.json("entry " + entry.get().getSequence(), entry.get().getText())
            .readKnownInto(Result.newBuilder())
            .build();
    return new ResultComparison(job, released)
        .with(sent).stream()
            .map(what -> what + " is not as entry " + entry.get().getSequence() + " released it")
            .toList();
  }

  private List<String> with(Result sent) {
    List<String> differing = new ArrayList<>();
    if (sent.getFindingsCount() != job.getFindingsCount()) {
      differing.add("the number of findings");
    }
    Streams.forEachPair(
        sent.getFindingsList().stream(),
        job.getFindingsList().stream(),
        (expected, found) -> {
          if (!expected.equals(asSent(found))) {
            differing.add("the finding " + expected.getId());
          }
        });
    if (!sent.getChangesList().equals(job.getChangesList().stream().map(this::asSent).toList())) {
      differing.add("the list of changes");
    }
    // The gateway replaces a superseded job's failure with its own.
    if (job.getFailure().getFailureClass() != FailureClass.FAILURE_CLASS_SUPERSEDED
        ? !sent.getFailure().equals(asSent(job.getFailure()))
        : sent.getFailure().getFailureClass() != FailureClass.FAILURE_CLASS_CANCELLED) {
      differing.add("the failure");
    }
    return differing;
  }

  /** Undoes what the gateway adds: the names of evidence, and an approved excerpt. */
  private Finding asSent(Finding found) {
    return found.toBuilder()
        .setDetail(
            isApproved(found.getExcerpt(), found.getDetail())
                ? found.getSummary()
                : found.getDetail())
        .clearEvidence()
        .addAllEvidence(found.getEvidenceList().stream().map(this::idOf).toList())
        .build();
  }

  private Change asSent(Change found) {
    Change.Builder sent = found.toBuilder();
    if (isApproved(found.getExcerpt(), Changes.excerptOf(found))) {
      sent.clearPage().clearDetail();
    }
    return sent.clearEvidence()
        .addAllEvidence(found.getEvidenceList().stream().map(this::idOf).toList())
        .build();
  }

  private Failure asSent(Failure found) {
    return found.toBuilder()
        .setMessage(
            isApproved(found.getExcerpt(), found.getMessage())
                ? found.getSummary()
                : found.getMessage())
        .clearRemedy()
        .clearFault()
        .build();
  }

  private boolean isApproved(String excerpt, String text) {
    return !excerpt.isEmpty() && Digests.of(text).equals(digests.get(excerpt));
  }

  private String idOf(String evidence) {
    return job.getArtifactsList().stream()
        .filter(artifact -> artifact.getName().equals(evidence))
        .map(Artifact::getId)
        .findFirst()
        .orElse(evidence);
  }
}
