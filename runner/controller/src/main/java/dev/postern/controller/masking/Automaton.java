package dev.postern.controller.masking;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Aho-Corasick over bytes: the cost of a byte does not grow with the number of patterns. States
 * near the root, where nearly all input stays, have a full table; the others keep lists, to save
 * memory.
 */
final class Automaton {
  static final int ROOT = 0;
  private static final int TABLES = 1024;

  private final byte[] label;
  private final int[] firstChild;
  private final int[] nextSibling;
  private final int[] fallback;
  private final int[] depth;
  private final int[] matchLength;
  private final int[] @Nullable [] tables;
  private final int longest;
  private int states = 1;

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
    for (byte value : pattern) {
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

  private int child(int state, byte value) {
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
