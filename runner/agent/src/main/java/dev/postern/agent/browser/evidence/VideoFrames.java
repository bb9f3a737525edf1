package dev.postern.agent.browser.evidence;

import com.google.common.collect.Iterables;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Screencast;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.journal.Journal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The frames of one tab, kept on disk until they are made into a video. */
final class VideoFrames {
  private static final int FRAME_MILLIS = 100;
  private static final int MAX_FRAMES = 1200;
  private static final int BATCH = 20;

  /** The last picture stays this long, so that it can be seen. */
  private static final int ENDING_MILLIS = 1500;

  private final NavigableMap<Integer, Path> frames = new TreeMap<>();
  private final long start = System.nanoTime();

  VideoFrames(Page page, Journal journal) {
    page.screencast()
        .start(
            new Screencast.StartOptions()
                .setSize(1280, 720)
                .setQuality(80)
                .setOnFrame(frame -> {
                  int slot =
                      (int) (Duration.ofNanos(System.nanoTime() - start).toMillis() / FRAME_MILLIS);
                  try {
                    Files.write(
                        frames.computeIfAbsent(
                            frames.size() < MAX_FRAMES ? slot : frames.lastKey(),
                            _ -> journal.draft(".jpg")),
                        frame.data());
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                }));
  }

  /** WebM, unless nothing was shown. To be called once the page has closed. */
  Optional<byte[]> toVideo(ImageProcessor images) throws IOException {
    if (frames.isEmpty()) {
      return Optional.empty();
    }
    frames.put(frames.lastKey() + ENDING_MILLIS / FRAME_MILLIS, frames.lastEntry().getValue());
    for (var batch : Iterables.partition(frames.entrySet(), BATCH)) {
      List<List<?>> encoded = new ArrayList<>();
      for (var frame : batch) {
        encoded.add(
            List.of(
                (frame.getKey() - frames.firstKey()) * FRAME_MILLIS,
                ImageProcessor.encode(Files.readAllBytes(frame.getValue()))));
      }
      images.call("addFrames", encoded);
    }
    for (Path frame : frames.values()) {
      Files.deleteIfExists(frame);
    }
    return Optional.of(
        ImageProcessor.decode(
            images.call("endVideo", (frames.lastKey() - frames.firstKey() + 1) * FRAME_MILLIS)));
  }
}
