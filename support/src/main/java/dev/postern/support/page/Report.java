package dev.postern.support.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.proto.Artifact;
import dev.postern.proto.Finding;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.Verdict;
import dev.postern.proto.api.Job;
import dev.postern.support.document.Labels;
import dev.postern.support.job.Artifacts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A job as one self-contained page.
 *
 * @param readable the artifacts whose bytes {@code contents} has
 * @param inConsole true of the runner's own report, which shows what was withheld too
 */
public record Report(Job job, List<Artifact> readable, Contents contents, boolean inConsole) {
  /** Opens an artifact's bytes. */
  public interface Contents {
    InputStream open(Artifact artifact) throws IOException;
  }

  private static final int LOG_BYTES = 512 * 1024;
  private static final int BAR_UNITS = 1000;

  public record Picture(String name, String base64) {}

  public record Log(String name, String text, boolean cut, boolean open) {}

  /** {@code start} and {@code width} are thousandths of the whole. */
  public record Bar(String phase, long millis, long start, long width) {}

  public void writeTo(Writer out) {
    Pages.render("report.jte", Map.of("report", this), out);
  }

  /** What needs attention comes first. */
  public List<Finding> findings() {
    return job.getFindingsList().stream()
        .sorted(Comparator.comparing(finding -> finding.getVerdict() == Verdict.VERDICT_MET))
        .toList();
  }

  /** A picture that several findings share is shown with the first of them. */
  public List<Picture> pictures(Finding finding) {
    List<Finding> ordered = findings();
    return ofType("image/png")
        .filter(image -> finding.getEvidenceList().contains(image.getName()))
        .filter(image ->
            ordered.stream()
                .takeWhile(each -> !each.equals(finding))
                .noneMatch(each -> each.getEvidenceList().contains(image.getName())))
        .map(image ->
            new Picture(
                image.getName(), Base64.getEncoder().encodeToString(end(image, Integer.MAX_VALUE))))
        .toList();
  }

  public List<Log> logs() {
    return ofType("text/plain")
        .map(log ->
            new Log(
                log.getName(),
                Pages.plain(new String(end(log, LOG_BYTES), UTF_8)),
                log.getSize() > LOG_BYTES,
                log.getName().equals(Words.failedLog(job))))
        .toList();
  }

  /** Where the whole of an artifact is, if it is anywhere. */
  public Optional<String> link(Artifact artifact) {
    return inConsole
        ? Optional.of("/items/" + artifact.getId())
        : Optional.of("artifacts/" + artifact.getName()).filter(_ -> readable.contains(artifact));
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

  private Stream<Artifact> ofType(String mediaType) {
    return readable.stream()
        .filter(artifact -> Artifacts.mediaType(artifact.getKind()).equals(mediaType));
  }

  private byte[] end(Artifact artifact, int limit) {
    try (InputStream in = contents.open(artifact)) {
      in.skipNBytes(Math.max(0, artifact.getSize() - limit));
      return in.readNBytes(limit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
