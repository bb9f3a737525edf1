package dev.postern.cli.audit;

import dev.postern.controller.release.AttemptGate;
import dev.postern.document.Labels;
import dev.postern.proto.Artifact;
import dev.postern.proto.Reply;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.page.ReportText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares what the ledger says of one job with what the gateway holds. */
final class Reconciliation {
  private Reconciliation() {}

  /** {@code entries} are the job's, in order. The gateway keeps only the latest attempt. */
  static List<String> differences(
      List<LedgerEntry> entries, Optional<Job> atGateway, List<Reply> replies) {
    Set<Long> receipts =
        entries.stream()
            .filter(entry -> entry.getEvent() == Happening.HAPPENING_RECEIPT)
            .map(LedgerEntry::getEntry)
            .collect(Collectors.toSet());
    if (atGateway.isEmpty()) {
      return receipts.isEmpty()
          ? List.of()
          : List.of(
              "the gateway gave receipts for it, and no longer has it or hides it from this token");
    }
    Job job = atGateway.get();
    if (entries.stream().noneMatch(entry -> entry.getOf().getAttempt() == job.getAttempt())) {
      return List.of();
    }
    List<LedgerEntry> released =
        entries.stream()
            .filter(entry ->
                entry.getEvent() == Happening.HAPPENING_RELEASED
                    && entry.getOf().getAttempt() == job.getAttempt())
            .toList();
    List<String> differences =
        new ArrayList<>(ResultComparison.differences(released, receipts, job));
    for (Artifact artifact : ReportText.released(job)) {
      if (released.stream().noneMatch(entry -> isOf(entry, artifact))) {
        differences.add(
            "the gateway has "
                + artifact.getName()
                + " ("
                + artifact.getId()
                + "), which no entry released with that name, size and digest");
      }
    }
    Map<Integer, String> sent =
        released.stream()
            .filter(LedgerEntry::hasStep)
            .collect(
                Collectors.toMap(
                    LedgerEntry::getStep, LedgerEntry::getSha256, (first, _) -> first));
    Map<Integer, String> received =
        replies.stream()
            .filter(reply -> !reply.getSha256().isEmpty())
            .collect(Collectors.toMap(Reply::getNumber, Reply::getSha256, (first, _) -> first));
    received.forEach((step, digest) -> {
      if (!digest.equals(sent.get(step))) {
        differences.add(
            "the gateway has an answer to step "
                + step
                + ", which no entry released with that digest");
      }
    });
    for (LedgerEntry entry : released) {
      boolean agrees =
          entry.hasStep()
              ? received.containsKey(entry.getStep())
              : switch (entry.getKind()) {
                // The gateway drops these parts when the whole log comes.
                case AttemptGate.LIVE_LOG -> true;
                case "commit" -> job.getCommit().equals(entry.getName());
                case "pushed" -> job.getPushed().equals(entry.getName());
                case "result" ->
                    entry.getName().equals("abandoned")
                        || Labels.of(job.getOutcome()).equals(entry.getName());
                default ->
                    ReportText.released(job).stream()
                        .anyMatch(artifact -> artifact.getId().equals(entry.getArtifact()));
              };
      if (!agrees
          && receipts.contains(entry.getSequence())
          && job.getState() != JobState.JOB_STATE_QUEUED) {
        differences.add(
            "the gateway gave a receipt for entry "
                + entry.getSequence()
                + " ("
                + entry.getKind()
                + " "
                + entry.getName()
                + "), and now says otherwise");
      }
    }
    return differences;
  }

  private static boolean isOf(LedgerEntry entry, Artifact artifact) {
    return entry.getArtifact().equals(artifact.getId())
        && entry.getName().equals(artifact.getName())
        && entry.getSha256().equals(artifact.getSha256())
        && entry.getSize() == artifact.getSize();
  }
}
