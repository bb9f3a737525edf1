package dev.postern.agent.masking;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.masking.Detector;
import dev.postern.support.masking.Masker;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.sandbox.AssignedSecrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The gate's masking, with the secrets that are known so far. Any thread may use it. */
public final class Redactor {
  /**
   * The most that is kept of the values that the browser saw, latest first. The agent has less
   * memory than the gate.
   */
  private static final int MAX_SEEN_CHARACTERS = 128 * 1024;

  private final List<String> secrets;
  private final Supplier<List<String>> seen;
  private final List<Detector> detectors;
  private final Set<String> unmasked;

  @GuardedBy("this")
  private @Nullable Masker masker;

  @GuardedBy("this")
  private int seenCount;

  /** {@code seen} only grows. */
  public Redactor(Assignment assignment, Supplier<List<String>> seen) {
    this.seen = seen;
    // Only secrets that the application has: a page could tell from what is painted over whether it
    // had guessed one.
    secrets = AssignedSecrets.ofApplication(assignment);
    detectors =
        Stream.concat(
                Detector.BUILT_IN.stream(),
                assignment.getPatternsMap().entrySet().stream()
                    .map(pattern -> Detector.custom(pattern.getKey(), pattern.getValue())))
            .toList();
    unmasked = Set.copyOf(assignment.getUnmaskedList());
  }

  public String mask(String text) {
    return scrubber().text(text);
  }

  public List<Scrubber.Span> find(String text) {
    return scrubber().find(text);
  }

  /** See {@link Scrubber#cut}. */
  public String cut(String text, int from, int to, UnaryOperator<String> reshape) {
    return scrubber().cut(text, from, to, reshape);
  }

  public String cut(String text, int from, int to) {
    return cut(text, from, to, UnaryOperator.identity());
  }

  /** See {@link Scrubber#reach}. */
  public int reach() {
    return scrubber().reach();
  }

  public String reshape(String text, UnaryOperator<String> reshape) {
    return cut(text, 0, text.length(), reshape);
  }

  private synchronized Scrubber scrubber() {
    List<String> all = seen.get();
    if (masker == null || all.size() != seenCount) {
      List<String> latest = new ArrayList<>();
      int room = MAX_SEEN_CHARACTERS;
      for (String value : all.reversed()) {
        if (value.length() <= room) {
          latest.add(value);
          room -= value.length();
        }
      }
      // Dropped first, so that two maskers are never in memory at once.
      masker = null;
      masker = new Masker(secrets, latest);
      seenCount = all.size();
    }
    return new Scrubber(masker, detectors, unmasked);
  }
}
