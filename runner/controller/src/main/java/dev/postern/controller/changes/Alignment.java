package dev.postern.controller.changes;

import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Pairs the items of two lists, in order. */
final class Alignment {
  static final int NONE = -1;

  /**
   * With more pairs of items than this, a diff could take seconds, and all between the common ends
   * counts as replaced.
   */
  private static final long MAX_WORK = 25_000_000;

  /** Indexes. One of them is {@link #NONE} for an item that only one list has. */
  record Pair(int before, int after) {}

  /** A run of items that one list has in place of the other's. The ends are exclusive. */
  record Hunk(int beforeStart, int beforeEnd, int afterStart, int afterEnd) {}

  private Alignment() {}

  /** Pairs the items that are equal by {@code exact}, and then, between those, by {@code shape}. */
  static <T> List<Pair> of(
      List<T> before, List<T> after, Function<T, String> exact, Function<T, String> shape) {
    List<String> shapesBefore = before.stream().map(shape).toList();
    List<String> shapesAfter = after.stream().map(shape).toList();
    List<Hunk> unpaired = new ArrayList<>();
    if (!shapesBefore.equals(shapesAfter)) {
      for (Hunk outer :
          hunks(before.stream().map(exact).toList(), after.stream().map(exact).toList())) {
        for (Hunk inner :
            hunks(
                shapesBefore.subList(outer.beforeStart(), outer.beforeEnd()),
                shapesAfter.subList(outer.afterStart(), outer.afterEnd()))) {
          unpaired.add(shifted(inner, outer.beforeStart(), outer.afterStart()));
        }
      }
    }
    unpaired.add(new Hunk(before.size(), before.size(), after.size(), after.size()));
    List<Pair> pairs = new ArrayList<>();
    int left = 0;
    int right = 0;
    for (Hunk hunk : unpaired) {
      while (left < hunk.beforeStart()) {
        pairs.add(new Pair(left++, right++));
      }
      while (left < hunk.beforeEnd()) {
        pairs.add(new Pair(left++, NONE));
      }
      while (right < hunk.afterEnd()) {
        pairs.add(new Pair(NONE, right++));
      }
    }
    return pairs;
  }

  static List<Hunk> hunks(List<String> before, List<String> after) {
    int shorter = Math.min(before.size(), after.size());
    int start = 0;
    while (start < shorter && before.get(start).equals(after.get(start))) {
      start++;
    }
    int end = 0;
    while (end < shorter - start
        && before.get(before.size() - 1 - end).equals(after.get(after.size() - 1 - end))) {
      end++;
    }
    List<String> left = before.subList(start, before.size() - end);
    List<String> right = after.subList(start, after.size() - end);
    int offset = start;
    if ((long) left.size() * right.size() > MAX_WORK) {
      return List.of(shifted(new Hunk(0, left.size(), 0, right.size()), offset, offset));
    }
    List<Hunk> hunks = new ArrayList<>();
    for (var change : new MyersDiffWithLinearSpace<String>().computeDiff(left, right, null)) {
      Hunk next =
          shifted(
              new Hunk(
                  change.startOriginal, change.endOriginal, change.startRevised, change.endRevised),
              offset,
              offset);
      // The library gives a replacement as removals and insertions.
      if (!hunks.isEmpty() && hunks.getLast().beforeEnd() == next.beforeStart()) {
        Hunk last = hunks.removeLast();
        next = new Hunk(last.beforeStart(), next.beforeEnd(), last.afterStart(), next.afterEnd());
      }
      hunks.add(next);
    }
    return hunks;
  }

  private static Hunk shifted(Hunk hunk, int before, int after) {
    return new Hunk(
        hunk.beforeStart() + before,
        hunk.beforeEnd() + before,
        hunk.afterStart() + after,
        hunk.afterEnd() + after);
  }
}
