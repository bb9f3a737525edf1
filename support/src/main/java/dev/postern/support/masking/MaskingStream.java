package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * Replaces each run of secrets with one mark, holding back only what could still become one, so the
 * result is the same however the input is split. Matching passes over each {@link Gap}, which finds
 * a value that was coloured or wrapped, or has other line endings.
 */
final class MaskingStream extends OutputStream {
  private static final byte[] MARK = Masker.MARK.getBytes(UTF_8);

  /** Offsets in the input. */
  record Match(long start, long end) {}

  private final Automaton automaton;
  private final OutputStream out;
  private final Consumer<Match> onMatch;
  private final Deque<Match> spans = new ArrayDeque<>();
  private final Gap gap = new Gap();

  /** A ring of the input offsets of the latest bytes that were not passed over. */
  private long[] offsets = new long[64];

  private long matched;
  private int state = Automaton.ROOT;

  private byte[] held = new byte[0];
  private long heldFrom;
  private long received;
  private long written;
  private boolean afterMark;

  MaskingStream(Automaton automaton, OutputStream out, Consumer<Match> onMatch) {
    this.automaton = automaton;
    this.onMatch = onMatch;
    this.out = out;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int start, int length) throws IOException {
    hold(bytes, start, length);
    int ring = offsets.length - 1;
    for (int index = 0; index < length; index++) {
      if (gap.isEmpty() && state == Automaton.ROOT) {
        index = automaton.skip(bytes, start + index, start + length) - start;
      } else if (index > 0 && gap.isEmpty() && automaton.depth(state) == 1) {
        // Only the last byte could start a pattern. The next three bytes show whether it does.
        int next = automaton.skip(bytes, start + index - 1, start + length) - start;
        if (next >= index) {
          state = Automaton.ROOT;
          index = next;
        }
      }
      byte value = bytes[start + index];
      if (gap.add(value) && !isBlankOfASecret(value)) {
        state = gap.isTooLong() ? Automaton.ROOT : state;
        continue;
      }
      offsets[(int) (matched++ & ring)] = received + index;
      state = automaton.next(state, value);
      if (automaton.matchLength(state) > 0) {
        mark(offsetBack(automaton.matchLength(state)), received + index + 1);
      }
    }
    received += length;
    emitUpTo(state == Automaton.ROOT ? received : offsetBack(automaton.depth(state)));
  }

  private boolean isBlankOfASecret(byte value) {
    return Gap.isBlank(value) && automaton.depth(automaton.next(state, value)) > 1;
  }

  private long offsetBack(int count) {
    return offsets[(int) ((matched - count) & (offsets.length - 1))];
  }

  /**
   * Both buffers grow only with the input, so masking a short text stays cheap beside a long
   * secret.
   */
  private void hold(byte[] bytes, int start, int length) {
    if (received - heldFrom + length > held.length) {
      int kept = (int) (received - written);
      byte[] next = 2 * kept + length > held.length ? new byte[2 * (kept + length)] : held;
      System.arraycopy(held, (int) (written - heldFrom), next, 0, kept);
      held = next;
      heldFrom = written;
    }
    System.arraycopy(bytes, start, held, (int) (received - heldFrom), length);
    long needed = Math.min(automaton.longest(), matched + length);
    if (needed > offsets.length) {
      // The ring has not wrapped yet, so its entries stay where they are.
      offsets = Arrays.copyOf(offsets, Integer.highestOneBit((int) needed) * 2);
    }
  }

  private void mark(long start, long end) {
    long from = start;
    while (!spans.isEmpty() && spans.getLast().end() >= from) {
      from = Math.min(from, spans.removeLast().start());
    }
    spans.add(new Match(from, end));
  }

  private void emitUpTo(long limit) throws IOException {
    while (!spans.isEmpty() && spans.getFirst().start() < limit) {
      Match span = spans.removeFirst();
      copyUpTo(span.start());
      if (!afterMark) {
        out.write(MARK);
      }
      onMatch.accept(span);
      afterMark = true;
      written = Math.max(written, span.end());
    }
    copyUpTo(limit);
  }

  private void copyUpTo(long limit) throws IOException {
    if (limit > written) {
      out.write(held, (int) (written - heldFrom), (int) (limit - written));
      written = limit;
      afterMark = false;
    }
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    try (out) {
      emitUpTo(received);
    }
  }
}
