package dev.postern.agent.suite;

import com.google.protobuf.ByteString;
import dev.postern.agent.browser.evidence.MaskedImage;
import dev.postern.agent.browser.evidence.ShownText;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.suite.SuiteReport.Evidence;
import dev.postern.agent.suite.SuiteReport.Screenshot;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.console.Detection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps the screenshots and traces of tests. Nothing has painted over these screenshots, so each
 * goes to the gate with its page's text, and the gate denies it if that text needs masking.
 */
final class SuiteEvidence {
  private static final int MAX_SCREENSHOTS = 4;
  private static final int MAX_SCREENSHOT_BYTES = 16 << 20;
  private static final int MAX_TEXT_BYTES = 2 << 20;
  private static final int MAX_TRACE_BYTES = 64 << 20;
  private static final long MAX_TOTAL_BYTES = 1L << 30;
  private static final Duration MAX_TIME = Duration.ofMinutes(3);

  /** The artifacts' names, and a sentence if some were left out. */
  record Kept(List<String> names, String note) {}

  private final AppSide side;
  private final Journal journal;
  private final long start = System.nanoTime();
  private long bytes;

  SuiteEvidence(AppSide side, Journal journal) {
    this.side = side;
    this.journal = journal;
  }

  Kept keep(String id, Evidence evidence) throws IOException, InterruptedException {
    List<String> names = new ArrayList<>();
    List<Screenshot> screenshots = evidence.screenshots().stream().limit(MAX_SCREENSHOTS).toList();
    for (Screenshot screenshot : screenshots) {
      Optional<String> shown =
          read(screenshot.shownText(), MAX_TEXT_BYTES)
              .map(text -> new ShownText(text.toStringUtf8()).without(List.of()));
      String path = shown.isPresent() ? screenshot.path() : "";
      byte[] image = read(path, MAX_SCREENSHOT_BYTES).orElse(ByteString.EMPTY).toByteArray();
      // The page's text is the branch's word too, so a rule can tell these from Postern's pictures.
      Optional<Detection> unscanned = MaskedImage.unscanned(image);
      if (unscanned.isPresent()) {
        names.add(
            journal.keep(
                id + (path.endsWith("-diff.png") ? "-diff" : ""),
                ArtifactKind.ARTIFACT_KIND_SCREENSHOT,
                image,
                shown,
                List.of(unscanned.get().toBuilder().setReadable(true).build())));
      }
    }
    Optional<ByteString> trace = read(evidence.trace(), MAX_TRACE_BYTES);
    if (trace.isPresent()) {
      names.add(
          journal.keep(
              id, ArtifactKind.ARTIFACT_KIND_TRACE, trace.get().toByteArray(), Optional.empty()));
    }
    boolean all = names.size() == screenshots.size() + (evidence.trace().isEmpty() ? 0 : 1);
    return new Kept(
        names,
        all ? "" : "Evidence was left out: it was over a limit, or the page's text is unknown.");
  }

  private Optional<ByteString> read(String path, int maxBytes)
      throws IOException, InterruptedException {
    if (bytes >= MAX_TOTAL_BYTES
        || System.nanoTime() - start > MAX_TIME.toNanos()
        || !journal.hasRoomForRecordings()) {
      return Optional.empty();
    }
    Optional<ByteString> content = side.read(path, maxBytes);
    bytes += content.map(ByteString::size).orElse(0);
    return content;
  }
}
