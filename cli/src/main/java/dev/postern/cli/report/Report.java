package dev.postern.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Finding;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.Verdict;
import dev.postern.proto.api.Job;
import dev.postern.support.document.Labels;
import dev.postern.support.page.Pages;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.WriterOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What report.html shows: a job, and the artifacts that were downloaded beside it. */
public record Report(Job job, Path artifacts) {
  private static final int LOG_BYTES = 512 * 1024;
  private static final int BAR_UNITS = 1000;

  public record Picture(String name, String base64) {}

  public record Log(String name, String text, boolean cut, boolean open) {}

  /** {@code start} and {@code width} are thousandths of the whole. */
  public record Bar(String phase, long millis, long start, long width) {}

  void writeTo(Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      TemplateEngine.createPrecompiled(ContentType.Html)
          .render("report.jte", this, new WriterOutput(out));
    }
  }

  /** What needs attention comes first. */
  public List<Finding> findings() {
    return job.getFindingsList().stream()
        .sorted(Comparator.comparing(finding -> finding.getVerdict() == Verdict.VERDICT_MET))
        .toList();
  }

  /** A picture that several findings share is shown with the first of them. */
  public List<Picture> pictures(Finding finding) {
    return released(ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
        .filter(name ->
            findings().stream()
                .filter(each -> each.getEvidenceList().contains(name))
                .findFirst()
                .equals(Optional.of(finding)))
        .map(name ->
            new Picture(name, Base64.getEncoder().encodeToString(end(name, Integer.MAX_VALUE))))
        .toList();
  }

  public List<Log> logs() {
    return released(ArtifactKind.ARTIFACT_KIND_LOG)
        .map(name -> {
          byte[] end = end(name, LOG_BYTES);
          return new Log(
              name,
              Pages.plain(new String(end, UTF_8)),
              end.length == LOG_BYTES,
              name.equals(Words.failedLog(job)));
        })
        .toList();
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

  private Stream<String> released(ArtifactKind kind) {
    return Words.released(job).stream()
        .filter(artifact -> artifact.getKind() == kind)
        .map(Artifact::getName);
  }

  private byte[] end(String name, int limit) {
    Path file = artifacts.resolve(name);
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(Math.max(0, Files.size(file) - limit));
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
