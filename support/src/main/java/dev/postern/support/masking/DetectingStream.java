package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs detectors over fixed blocks that overlap by the longest match, so the result does not depend
 * on how the input is split, and no pattern ever sees more than a block.
 */
final class DetectingStream extends OutputStream {
  static final int BLOCK = 64 * 1024;
  static final int LONGEST_MATCH = 8 * 1024;

  /** Kept from before a block, for patterns that look at what precedes them. */
  static final int CONTEXT = 512;

  private static final Pattern KEY_END = Pattern.compile("-----END [A-Z ]{0,50}-----");

  private final List<Detector> detectors;
  private final Set<String> unmasked;
  private final Consumer<String> onDetected;
  private final OutputStream out;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private BitSet marked = new BitSet();
  private int from;

  DetectingStream(
      List<Detector> detectors,
      Set<String> unmasked,
      Consumer<String> onDetected,
      OutputStream out) {
    this.detectors = detectors;
    this.unmasked = unmasked;
    this.onDetected = onDetected;
    this.out = out;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int start, int length) throws IOException {
    for (int taken = 0; taken < length; ) {
      int count = Math.min(length - taken, BLOCK + LONGEST_MATCH - pending.size());
      pending.write(bytes, start + taken, count);
      taken += count;
      if (pending.size() == BLOCK + LONGEST_MATCH) {
        emitUpTo(BLOCK);
      }
    }
  }

  /** Writes the whole lines that no later text could make part of a match. */
  @Override
  public void flush() throws IOException {
    var uncoloured = new UncolouredText(pending.toByteArray());
    String text = uncoloured.text();
    int reach = uncoloured.indexOf(Math.max(0, pending.size() - LONGEST_MATCH));
    int settled = detectors.stream().anyMatch(Detector::maySpanLines) ? reach : text.length();
    // Of the detectors that are built in, only the one for private keys reads past a line.
    int key = text.indexOf("-----BEGIN", Math.max(uncoloured.indexOf(from), reach));
    for (Matcher end = KEY_END.matcher(text); key >= 0 && end.find(key); ) {
      key = text.indexOf("-----BEGIN", end.end());
    }
    int lineEnd = text.lastIndexOf('\n', (key < 0 ? settled : Math.min(key, settled)) - 1);
    if (lineEnd >= 0 && uncoloured.offsetOf(lineEnd) >= from) {
      emitUpTo(uncoloured.offsetOf(lineEnd) + 1);
    }
  }

  private void emitUpTo(int to) throws IOException {
    byte[] bytes = pending.toByteArray();
    var uncoloured = new UncolouredText(bytes);
    Detector.Block block = uncoloured.block(from, to);
    for (Detector detector : detectors) {
      BitSet found = uncoloured.find(detector, block);
      if (!found.isEmpty()) {
        onDetected.accept(detector.name());
      }
      if (!unmasked.contains(detector.name())) {
        marked.or(found);
      }
    }
    for (int at = from; at < to; ) {
      boolean inMatch = marked.get(at);
      int change = inMatch ? marked.nextClearBit(at) : marked.nextSetBit(at);
      int end = change < 0 ? to : Math.min(change, to);
      if (!inMatch) {
        out.write(bytes, at, end - at);
      } else if (at == 0 || !marked.get(at - 1)) {
        out.write(Masker.MARK.getBytes(UTF_8));
      }
      at = end;
    }
    int dropped = Math.max(0, to - CONTEXT);
    marked = marked.get(dropped, bytes.length);
    from = to - dropped;
    pending.reset();
    pending.write(bytes, dropped, bytes.length - dropped);
  }

  @Override
  public void close() throws IOException {
    try (out) {
      emitUpTo(pending.size());
    }
  }
}
