package dev.postern.controller.changes;

import com.google.common.collect.Streams;
import dev.postern.proto.agent.Box;
import dev.postern.proto.agent.Capture;
import dev.postern.support.sandbox.Captures;
import java.awt.Rectangle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds where two pictures of a page differ. Pixels decide, and the lists of what the pages draw
 * say which pixels are a clock's, and what has only been pushed aside.
 */
final class LookDiff {
  /** Of a cell's pixels together: a faint tint of all, or a clear change of one. */
  private static final int VISIBLE = 48;

  /** Letters reach a little past their boxes. */
  private static final int AROUND_TEXT = 3;

  /** Room for a shadow, a rounded corner or a list's marker. */
  private static final int AROUND_EDGE = 32;

  /** A table shares out its width, so its columns move further than a cell's text grew. */
  private static final int LEVERAGE = 10;

  private static final Set<String> PICTURES = Set.of("img", "canvas");

  /** Each list is in its own picture's terms. */
  record Regions(List<Rectangle> before, List<Rectangle> after) {
    boolean isEmpty() {
      return before.isEmpty() && after.isEmpty();
    }
  }

  private final List<Box> boxes;
  private final Picture picture;
  private final NodeDiff diff;

  /** Those of the base's boxes that move or repaint by themselves, and other places that do. */
  private final BitSet animated = new BitSet();

  private final List<Rectangle> animatedAreas = new ArrayList<>();

  /**
   * The first capture is the base's own, and {@code picture} is that one's. The rest are its
   * repeats.
   */
  LookDiff(List<Capture> base, Picture picture, Noise noise) throws IOException {
    boxes = base.getFirst().getBoxesList();
    this.picture = picture;
    IntStream.range(0, boxes.size())
        .filter(index -> boxes.get(index).getAnimated())
        .forEach(animated::set);
    List<Capture> repeats = base.stream().skip(1).filter(each -> !each.getPng().isEmpty()).toList();
    diff =
        new NodeDiff(nodes(base.getFirst()), repeats.stream().map(LookDiff::nodes).toList(), noise);
    for (Capture repeat : repeats) {
      if (!repeat.getPng().equals(base.getFirst().getPng())) {
        learn(repeat);
      }
    }
  }

  private static List<NodeDiff.Node> nodes(Capture capture) {
    return capture.getBoxesList().stream()
        .map(box ->
            new NodeDiff.Node(
                box.getContainer() ? "container" : box.getTag(), box.getText(), box.getStyle()))
        .toList();
  }

  private void learn(Capture repeat) throws IOException {
    Layout layout = new Layout(repeat);
    layout.edits.stream()
        .filter(edit -> edit.isPaired() && !layout.isPushed(edit) && layout.hasMoved(edit))
        .forEach(edit -> animated.set(edit.before()));
    for (Rectangle region : against(repeat, Picture.of(repeat.getPng())).before()) {
      animatedAreas.add(grown(region, Cells.SIZE));
      for (int index = 0; index < boxes.size(); index++) {
        Box box = boxes.get(index);
        if (!box.getContainer() && !box.getTag().isEmpty() && area(box).intersects(region)) {
          animated.set(index);
        }
      }
    }
  }

  Regions against(Capture head, Picture other) {
    Layout layout = new Layout(head);
    Cells noise = new Cells();
    Cells excused = new Cells();
    animatedAreas.forEach(excused::add);
    for (NodeDiff.Edit edit : layout.edits) {
      if (edit.status() == NodeDiff.Status.NOISE) {
        for (Box box : layout.boxesOf(edit)) {
          excused.add(grown(area(box), box.getContainer() ? AROUND_EDGE : AROUND_TEXT));
          if (!box.getContainer()) {
            noise.add(grown(area(box), AROUND_TEXT));
          }
        }
      }
    }
    Cells differing = differing(other);
    Cells visible = differing.without(noise);
    List<NodeDiff.Edit> changed =
        layout.edits.stream()
            .filter(edit -> edit.status() == NodeDiff.Status.CHANGED)
            // The pixels of a container that stayed in place say better what changed in it.
            .filter(
                edit -> layout.hasMoved(edit) || !layout.boxesOf(edit).getFirst().getContainer())
            .filter(edit ->
                layout.boxesOf(edit).stream()
                    .anyMatch(box -> (box.getContainer() ? visible : differing).touches(area(box))))
            .collect(Collectors.toCollection(ArrayList::new));

    // Once a change is marked, what it pushed aside would only hide it.
    boolean pushes = changed.stream().anyMatch(layout::hasMoved);
    for (NodeDiff.Edit edit : layout.edits) {
      if (edit.status() == NodeDiff.Status.SAME
          && layout.hasMoved(edit)
          && (pushes || layout.isPushed(edit))) {
        List<Box> both = layout.boxesOf(edit);
        swept(both.getFirst(), both.getLast()).forEach(excused::add);
        if (isAnotherPicture(both.getFirst(), both.getLast(), other)) {
          changed.add(edit);
        }
      }
    }

    Cells before = differing.without(excused);
    Cells after = differing.without(excused);
    for (NodeDiff.Edit edit : changed) {
      if (edit.before() != Alignment.NONE) {
        before.add(area(boxes.get(edit.before())).intersection(picture.bounds()));
      }
      if (edit.after() != Alignment.NONE) {
        after.add(area(head.getBoxes(edit.after())).intersection(other.bounds()));
      }
    }
    Rectangle was = picture.bounds();
    Rectangle is = other.bounds();
    if (!pushes && !layout.allows(is.width - was.width, is.height - was.height)) {
      addBeyond(was, is, before);
      addBeyond(is, was, after);
    }
    return new Regions(before.regions(), after.regions());
  }

  private static void addBeyond(Rectangle page, Rectangle other, Cells cells) {
    cells.add(new Rectangle(0, other.height, page.width, page.height - other.height));
    cells.add(new Rectangle(other.width, 0, page.width - other.width, page.height));
  }

  private Cells differing(Picture other) {
    short[] sums = new short[Cells.COUNT];
    Cells differing = new Cells();
    picture.compare(
        Cells.WHOLE,
        other,
        0,
        0,
        (x, y, amount) -> {
          int cell = Cells.at(x, y);
          sums[cell] = (short) (sums[cell] + amount);
          if (sums[cell] >= VISIBLE) {
            differing.add(cell);
          }
        });
    return differing;
  }

  /** A picture is drawn at the nearest pixel, which may be one further than its box says. */
  private boolean isAnotherPicture(Box was, Box is, Picture other) {
    if (!PICTURES.contains(was.getTag())
        || Math.abs(was.getWidth() - is.getWidth()) > 1
        || Math.abs(was.getHeight() - is.getHeight()) > 1) {
      return false;
    }
    for (int right : List.of(0, -1, 1)) {
      for (int down : List.of(0, -1, 1)) {
        long[] differing = {0};
        picture.compare(
            grown(area(was), -2),
            other,
            is.getX() - was.getX() + right,
            is.getY() - was.getY() + down,
            (_, _, amount) -> differing[0] += amount > VISIBLE ? 1 : 0);
        if (differing[0] * 20 <= (long) was.getWidth() * was.getHeight()) {
          return false;
        }
      }
    }
    return true;
  }

  /** The pixels that a move repaints. Of a container, that is what its edges passed over. */
  private static List<Rectangle> swept(Box before, Box after) {
    Rectangle was = area(before);
    Rectangle is = area(after);
    if (!before.getContainer()) {
      return List.of(grown(was, AROUND_TEXT), grown(is, AROUND_TEXT));
    }
    return Streams.zip(edges(was), edges(is), Rectangle::union)
        .map(edge -> grown(edge, AROUND_EDGE))
        .toList();
  }

  private static Stream<Rectangle> edges(Rectangle box) {
    return Stream.of(
        new Rectangle(box.x, box.y, box.width, 1),
        new Rectangle(box.x, box.y + box.height, box.width, 1),
        new Rectangle(box.x, box.y, 1, box.height),
        new Rectangle(box.x + box.width, box.y, 1, box.height));
  }

  private static Rectangle area(Box box) {
    return new Rectangle(box.getX(), box.getY(), box.getWidth(), box.getHeight());
  }

  private static Rectangle grown(Rectangle area, int by) {
    Rectangle larger = new Rectangle(area);
    larger.grow(by, by);
    return larger;
  }

  /** The base's boxes paired with another capture's, and how far noise may have pushed them. */
  private final class Layout {
    private final List<Box> others;
    private final List<NodeDiff.Edit> edits;
    private long across;
    private long down;

    Layout(Capture capture) {
      others = capture.getBoxesList();
      edits =
          diff.against(nodes(capture)).stream()
              .map(edit ->
                  edit.isPaired()
                          && animated.get(edit.before())
                          && edit.status() == NodeDiff.Status.SAME
                      ? new NodeDiff.Edit(edit.before(), edit.after(), NodeDiff.Status.NOISE)
                      : edit)
              .toList();
      for (NodeDiff.Edit edit : edits) {
        if (edit.status() == NodeDiff.Status.NOISE) {
          List<Box> both = boxesOf(edit);
          // What comes and goes takes margins with it, which are not known.
          long unknown = edit.isPaired() ? 0 : Captures.MAX_HEIGHT;
          boolean otherText = !both.getFirst().getText().equals(both.getLast().getText());
          across +=
              unknown
                  + Math.abs(both.getFirst().getWidth() - both.getLast().getWidth())
                      * (long) LEVERAGE
                  + (otherText ? 2 : 0);
          down += unknown + Math.abs(both.getFirst().getHeight() - both.getLast().getHeight()) * 2L;
        }
      }
    }

    /** One or two, and the base's first. */
    List<Box> boxesOf(NodeDiff.Edit edit) {
      return edit.isPaired()
          ? List.of(boxes.get(edit.before()), others.get(edit.after()))
          : List.of(
              edit.after() == Alignment.NONE ? boxes.get(edit.before()) : others.get(edit.after()));
    }

    boolean hasMoved(NodeDiff.Edit edit) {
      Box was = boxesOf(edit).getFirst();
      Box is = boxesOf(edit).getLast();
      return !edit.isPaired()
          || !area(was).equals(area(is))
          || was.getFraction() != is.getFraction();
    }

    /** True if noise can account for the move. */
    boolean isPushed(NodeDiff.Edit edit) {
      Box was = boxesOf(edit).getFirst();
      Box is = boxesOf(edit).getLast();
      return allows(is.getX() - was.getX(), is.getY() - was.getY())
          && allows(is.getWidth() - was.getWidth(), is.getHeight() - was.getHeight());
    }

    boolean allows(int right, int lower) {
      return Math.abs(right) <= across && Math.abs(lower) <= down;
    }
  }
}
