package dev.postern.controller.changes;

import dev.postern.support.sandbox.Captures;
import java.awt.Rectangle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;

/** A part of a picture, as the squares of a grid. */
final class Cells {
  static final int SIZE = 4;
  private static final int COLUMNS = Captures.MAX_WIDTH / SIZE;
  private static final int ROWS = Captures.MAX_HEIGHT / SIZE;
  static final int COUNT = COLUMNS * ROWS;
  static final Rectangle WHOLE = new Rectangle(Captures.MAX_WIDTH, Captures.MAX_HEIGHT);

  /** Cells this near to each other are one region, as the words of a line are. */
  private static final int REACH = 4;

  private static final int MAX_REGIONS = 40;

  private final BitSet cells = new BitSet();

  static int at(int x, int y) {
    return y / SIZE * COLUMNS + x / SIZE;
  }

  void add(int cell) {
    cells.set(cell);
  }

  void add(Rectangle area) {
    rows(area, cells::set);
  }

  boolean touches(Rectangle area) {
    boolean[] found = {false};
    rows(area, (from, to) -> found[0] = found[0] || !cells.get(from, to).isEmpty());
    return found[0];
  }

  private static void rows(Rectangle wanted, BiConsumer<Integer, Integer> row) {
    Rectangle area = wanted.intersection(WHOLE);
    if (!area.isEmpty()) {
      for (int y = area.y / SIZE * SIZE; y < area.y + area.height; y += SIZE) {
        row.accept(at(area.x, y), at(area.x + area.width - 1, y) + 1);
      }
    }
  }

  Cells without(Cells other) {
    Cells rest = new Cells();
    rest.cells.or(cells);
    rest.cells.andNot(other.cells);
    return rest;
  }

  /** A box around each group of cells, from the top. With very many, one box around all. */
  List<Rectangle> regions() {
    BitSet left = (BitSet) cells.clone();
    List<Rectangle> regions = new ArrayList<>();
    for (int first; (first = left.nextSetBit(0)) >= 0; ) {
      Rectangle region = takeGroup(first, left);
      if (regions.size() > MAX_REGIONS
          || regions.stream().noneMatch(earlier -> earlier.contains(region))) {
        regions.add(region);
      }
    }
    return regions.size() > MAX_REGIONS
        ? regions.stream().reduce(Rectangle::union).stream().toList()
        : regions;
  }

  private static Rectangle takeGroup(int first, BitSet left) {
    Rectangle region = new Rectangle(first % COLUMNS * SIZE, first / COLUMNS * SIZE, SIZE, SIZE);
    Deque<Integer> pending = new ArrayDeque<>(List.of(first));
    left.clear(first);
    while (!pending.isEmpty()) {
      int cell = pending.remove();
      int column = cell % COLUMNS;
      int row = cell / COLUMNS;
      region.add(new Rectangle(column * SIZE, row * SIZE, SIZE, SIZE));
      for (int near = Math.max(0, row - REACH); near <= row + REACH; near++) {
        int end = near * COLUMNS + Math.min(COLUMNS - 1, column + REACH);
        for (int next = near * COLUMNS + Math.max(0, column - REACH); next <= end; next++) {
          if (left.get(next)) {
            left.clear(next);
            pending.add(next);
          }
        }
      }
    }
    return region;
  }
}
