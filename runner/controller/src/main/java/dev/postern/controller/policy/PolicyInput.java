package dev.postern.controller.policy;

import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.job.Artifacts;
import java.util.List;
import java.util.stream.Stream;

/** What a rule is asked about. */
public record PolicyInput(
    String kind,
    String name,
    long size,
    String mediaType,
    List<String> detected,
    JobFacts job,
    String jobKind,
    String destination) {
  public static final String GATEWAY = "gateway";
  public static final String MODEL = "model";
  public static final String GIT = "git";
  public static final List<String> DESTINATIONS = List.of(GATEWAY, MODEL, GIT);
  public static final String REVIEW = "review";
  public static final List<String> JOB_KINDS = List.of(REVIEW, "session", "fix");

  public static final List<String> KINDS =
      ArtifactKind.getDescriptor().getValues().stream()
          .skip(1)
          .map(kind -> Labels.of(ArtifactKind.valueOf(kind)))
          .toList();

  static final String EXCERPT = Labels.of(ArtifactKind.ARTIFACT_KIND_EXCERPT);
  static final List<String> MEDIA_TYPES =
      KINDS.stream().map(PolicyInput::mediaTypeOf).distinct().toList();

  private static final long UNKNOWN_SIZE = -1;

  /**
   * For a log whose size and detections are not known yet. A rule whose answer depends on them
   * fails.
   */
  public static PolicyInput ofUnwrittenLog(String name, JobFacts job) {
    ArtifactKind log = ArtifactKind.ARTIFACT_KIND_LOG;
    return new PolicyInput(
        Labels.of(log),
        name,
        UNKNOWN_SIZE,
        Artifacts.mediaType(log),
        List.of(),
        job,
        kindOf(job),
        GATEWAY);
  }

  boolean hasContent() {
    return size != UNKNOWN_SIZE;
  }

  boolean isExcerpt() {
    return kind.equals(EXCERPT);
  }

  public static PolicyInput of(Item item) {
    return new PolicyInput(
        Labels.of(item.getKind()),
        item.getName(),
        item.getSize(),
        Artifacts.mediaType(item.getKind()),
        item.getDetectedList(),
        item.getOf(),
        kindOf(item.getOf()),
        destinationOf(item));
  }

  public static PolicyInput of(LedgerEntry entry) {
    return new PolicyInput(
        entry.getKind(),
        entry.getName(),
        entry.getSize(),
        entry.getMediaType(),
        entry.getDetectedList(),
        entry.getOf(),
        kindOf(entry.getOf()),
        entry.getDestination());
  }

  private static String kindOf(JobFacts job) {
    return job.getJobKind().isEmpty() ? REVIEW : job.getJobKind();
  }

  public static String destinationOf(Item item) {
    return item.getDestination().isEmpty() ? GATEWAY : item.getDestination();
  }

  /** The media type that artifacts of a kind have. */
  public static String mediaTypeOf(String kind) {
    return Artifacts.mediaType(
        Stream.of(ArtifactKind.values())
            .filter(each -> Labels.of(each).equals(kind))
            .findFirst()
            .orElse(ArtifactKind.UNRECOGNIZED));
  }
}
