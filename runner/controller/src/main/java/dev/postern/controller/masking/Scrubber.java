package dev.postern.controller.masking;

import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Cleans the text of one artifact, known secrets first, and remembers what it met. */
public final class Scrubber {
  private final Masker masker;
  private final List<Detector> detectors;
  private final Set<String> unmasked;
  private final Set<String> detected = new TreeSet<>();

  /** Detectors named in {@code unmasked} only report. */
  public Scrubber(Masker masker, List<Detector> detectors, Set<String> unmasked) {
    this.masker = masker;
    this.detectors = detectors;
    this.unmasked = unmasked;
  }

  /** Closing the result writes what it held back, and closes {@code out}. */
  public OutputStream stream(OutputStream out) {
    return masker.masking(
        new DetectingStream(detectors, unmasked, detected::add, out),
        () -> detected.add(Detector.KNOWN_SECRET));
  }

  public String text(String text) {
    return Masker.through(this::stream, text);
  }

  public void note(String name) {
    detected.add(name);
  }

  public List<String> detected() {
    return List.copyOf(detected);
  }
}
