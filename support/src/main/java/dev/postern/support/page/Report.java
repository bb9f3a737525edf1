package dev.postern.support.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.Labels;
import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Finding;
import dev.postern.proto.Outcome;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.api.Job;
import dev.postern.support.job.Artifacts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A job as a page.
 *
 * @param readable the artifacts whose bytes {@code contents} has
 * @param unsent the ids of artifacts that are approved and have not left the runner yet
 */
public record Report(
    Job job, List<Artifact> readable, Contents contents, Place place, Set<String> unsent) {
  public Report(Job job, List<Artifact> readable, Contents contents, Place place) {
    this(job, readable, contents, place, Set.of());
  }

  public String status(Artifact artifact) {
    return ReportText.decision(artifact.getDecision(), unsent.contains(artifact.getId()));
  }

  /** Where the report is shown. */
  public enum Place {
    /** report.html, which holds its own pictures. */
    FILE,
    /** The runner's own, which shows what was withheld too. */
    CONSOLE,
    DASHBOARD
  }

  /** Opens an artifact's bytes. */
  public interface Contents {
    InputStream open(Artifact artifact, long offset) throws IOException;

    /** For local files, where skipping to the offset is cheap. */
    static Contents skipping(Whole whole) {
      return (artifact, offset) -> {
        InputStream in = whole.open(artifact);
        in.skipNBytes(offset);
        return in;
      };
    }
  }

  /** Opens an artifact at its first byte. */
  public interface Whole {
    InputStream open(Artifact artifact) throws IOException;
  }

  private static final int LOG_BYTES = 512 * 1024;
  private static final int VIDEO_BYTES = 4 << 20;
  private static final int BAR_UNITS = 1000;

  public record Picture(String name, String source, boolean moving) {
    /** Of a change's picture. */
    public String side() {
      return name.contains("-before") ? "Before" : "After";
    }

    /** The three pictures of a comparison go side by side. */
    public boolean isOfComparison() {
      return name.matches(".*-(reference|actual|difference)(-\\d+)?\\.png");
    }
  }

  public record Log(String name, String text, boolean cut, boolean open) {}

  /** {@code start} and {@code width} are thousandths of the whole. */
  public record Bar(String phase, long millis, long start, long width) {}

  public void writeTo(Writer out) {
    Pages.render("report.jte", Map.of("report", this), out);
  }

  /** The HTML of all but its heading, for a page of another module. */
  public String sections() {
    return Pages.render("sections.jte", Map.of("report", this));
  }

  public List<Finding> quietChecks() {
    return job.getFindingsList().stream().filter(ReportText::isQuiet).toList();
  }

  /**
   * A picture that several findings share is shown with the first of them in the job, which is its
   * requirement.
   */
  public List<Picture> pictures(Finding finding) {
    Set<String> taken =
        evidenceOf(job.getFindingsList().stream().takeWhile(each -> !each.equals(finding)));
    return pictures(name -> finding.getEvidenceList().contains(name) && !taken.contains(name));
  }

  /** The one from before comes first. */
  public List<Picture> pictures(ChangedPage page) {
    return page.evidence().stream().flatMap(name -> pictures(name::equals).stream()).toList();
  }

  /** What keeps a job from passing comes first. */
  public boolean leadsWithChanges() {
    return job.getOutcome() == Outcome.OUTCOME_PASSED;
  }

  /** Pictures that belong to no finding, such as that of a failed login. */
  public List<Picture> otherPictures() {
    Set<String> taken = evidenceOf(job.getFindingsList().stream());
    return pictures(name -> !taken.contains(name));
  }

  private static Set<String> evidenceOf(Stream<Finding> findings) {
    return findings.flatMap(each -> each.getEvidenceList().stream()).collect(Collectors.toSet());
  }

  private List<Picture> pictures(Predicate<String> wanted) {
    return readable.stream()
        .filter(artifact -> wanted.test(artifact.getName()) && isShown(artifact))
        .map(artifact ->
            new Picture(
                artifact.getName(),
                place == Place.DASHBOARD
                    ? link(artifact).orElseThrow()
                    : place == Place.CONSOLE
                        ? link(artifact).orElseThrow() + "/content"
                        : "data:"
                            + Artifacts.mediaType(artifact.getKind())
                            + ";base64,"
                            + Base64.getEncoder().encodeToString(end(artifact, Integer.MAX_VALUE)),
                artifact.getKind() == ArtifactKind.ARTIFACT_KIND_VIDEO))
        .toList();
  }

  private static boolean isShown(Artifact artifact) {
    return artifact.getKind() == ArtifactKind.ARTIFACT_KIND_SCREENSHOT
        || (artifact.getKind() == ArtifactKind.ARTIFACT_KIND_VIDEO
            && artifact.getSize() <= VIDEO_BYTES);
  }

  /** The rest of a finding's evidence, which is linked to. */
  public List<Artifact> attachments(Finding finding) {
    return readable.stream()
        .filter(artifact ->
            finding.getEvidenceList().contains(artifact.getName()) && !isShown(artifact))
        .toList();
  }

  public List<Log> logs() {
    return readable.stream()
        .filter(artifact -> Artifacts.mediaType(artifact.getKind()).equals("text/plain"))
        // An excerpt stands in its finding.
        .filter(text -> text.getKind() != ArtifactKind.ARTIFACT_KIND_EXCERPT)
        .map(log ->
            new Log(
                log.getName(),
                Pages.plain(new String(end(log, LOG_BYTES), UTF_8)),
                log.getSize() > LOG_BYTES,
                log.getName().equals(ReportText.failedLog(job))))
        .toList();
  }

  /** Where the whole of an artifact is, if it is anywhere. */
  public Optional<String> link(Artifact artifact) {
    return switch (place) {
      case CONSOLE -> Optional.of("/items/" + artifact.getId());
      case FILE ->
          Optional.of("artifacts/" + artifact.getName()).filter(_ -> readable.contains(artifact));
      case DASHBOARD ->
          Optional.of(
                  "/jobs/"
                      + job.getId()
                      + "/artifacts/"
                      + URLEncoder.encode(artifact.getId(), UTF_8))
              .filter(_ -> readable.contains(artifact));
    };
  }

  public List<Bar> timeline() {
    long total = Math.max(1, job.getPhasesList().stream().mapToLong(PhaseTime::getMillis).sum());
    List<Bar> bars = new ArrayList<>();
    long before = 0;
    for (PhaseTime phase : job.getPhasesList()) {
      long width = Math.max(2, phase.getMillis() * BAR_UNITS / total);
      bars.add(
          new Bar(
              Labels.of(phase.getName()),
              phase.getMillis(),
              Math.min(before * BAR_UNITS / total, BAR_UNITS - width),
              width));
      before += phase.getMillis();
    }
    return bars;
  }

  public boolean isInAPhase() {
    return job.getPhaseValue() != 0
        && (job.getPhasesCount() == 0 || job.getPhasesList().getLast().getName() != job.getPhase());
  }

  private byte[] end(Artifact artifact, int limit) {
    try (InputStream in = contents.open(artifact, Math.max(0, artifact.getSize() - limit))) {
      return in.readNBytes(limit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
