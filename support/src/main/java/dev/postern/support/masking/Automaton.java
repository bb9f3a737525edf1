package dev.postern.support.masking;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Aho-Corasick over bytes: the cost of a byte does not grow with the number of patterns. States
 * near the root, where nearly all input stays, have a full table; the others keep lists, to save
 * memory. ASCII letters match in either case.
 */
final class Automaton {
  static final int ROOT = 0;
  private static final int TABLES = 1024;
  private static final int PREFIX_BITS = 18;
  private static final VarHandle FOUR_BYTES =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] label;
  private final int[] firstChild;
  private final int[] nextSibling;
  private final int[] fallback;
  private final int[] depth;
  private final int[] matchLength;
  private final int[] @Nullable [] tables;
  private final int longest;

  /** A bit for the hash of each pattern's first four bytes. */
  private final long[] prefixes = new long[(1 << PREFIX_BITS) / Long.SIZE];

  private int states = 1;

  /** Each pattern has four bytes or more. */
  Automaton(List<byte[]> patterns) {
    int capacity = 1 + patterns.stream().mapToInt(pattern -> pattern.length).sum();
    longest = patterns.stream().mapToInt(pattern -> pattern.length).max().orElse(1);
    label = new byte[capacity];
    firstChild = new int[capacity];
    nextSibling = new int[capacity];
    fallback = new int[capacity];
    depth = new int[capacity];
    matchLength = new int[capacity];
    tables = new int[capacity] @Nullable [];
    patterns.forEach(this::insert);
    link();
  }

  private void insert(byte[] pattern) {
    int state = ROOT;
    for (byte given : pattern) {
      byte value = lowerCase(given);
      int child = child(state, value);
      if (child == ROOT) {
        child = states++;
        label[child] = value;
        depth[child] = depth[state] + 1;
        nextSibling[child] = firstChild[state];
        firstChild[state] = child;
      }
      state = child;
    }
    matchLength[state] = pattern.length;
    int prefix = hash((int) FOUR_BYTES.get(pattern, 0));
    prefixes[prefix / Long.SIZE] |= 1L << prefix;
  }

  private static int hash(int fourBytes) {
    // Without the bit that tells the cases apart.
    return ((fourBytes | 0x20202020) * 0x9e3779b1) >>> (Integer.SIZE - PREFIX_BITS);
  }

  private static byte lowerCase(byte value) {
    return value >= 'A' && value <= 'Z' ? (byte) (value | 0x20) : value;
  }

  /**
   * From the root, the first place where a pattern may start, or near which a gap starts or the
   * input ends. No byte waits for the one before it here, which makes this several times as fast as
   * {@link #next}.
   */
  int skip(byte[] bytes, int from, int end) {
    int at = from;
    for (; at <= end - Integer.BYTES; at++) {
      int four = (int) FOUR_BYTES.get(bytes, at);
      int prefix = hash(four);
      boolean hasControlByte = ((four - 0x20202020) & ~four & 0x80808080) != 0;
      if (hasControlByte || (prefixes[prefix >>> 6] & (1L << prefix)) != 0) {
        break;
      }
    }
    return at;
  }

  /** Breadth first, so that every shallower state is finished before one that falls back to it. */
  private void link() {
    int[] queue = new int[states];
    int queued = 1;
    for (int index = 0; index < queued; index++) {
      int state = queue[index];
      for (int child = firstChild[state]; child != ROOT; child = nextSibling[child]) {
        fallback[child] = state == ROOT ? ROOT : next(fallback[state], label[child]);
        matchLength[child] = Math.max(matchLength[child], matchLength[fallback[child]]);
        queue[queued++] = child;
      }
      if (index < TABLES) {
        int[] table = new int[256];
        Arrays.setAll(
            table, value -> state == ROOT ? child(ROOT, (byte) value) : next(state, (byte) value));
        tables[state] = table;
      }
    }
  }

  private int child(int state, byte given) {
    byte value = lowerCase(given);
    int child = firstChild[state];
    while (child != ROOT && label[child] != value) {
      child = nextSibling[child];
    }
    return child;
  }

  int next(int from, byte value) {
    for (int state = from; ; state = fallback[state]) {
      int[] table = tables[state];
      if (table != null) {
        return table[value & 0xff];
      }
      int child = child(state, value);
      if (child != ROOT) {
        return child;
      }
    }
  }

  /** How many of the latest bytes could still become a pattern. */
  int depth(int state) {
    return depth[state];
  }

  /** The length of the longest pattern that ends here, or 0. */
  int matchLength(int state) {
    return matchLength[state];
  }

  int longest() {
    return longest;
  }
}
