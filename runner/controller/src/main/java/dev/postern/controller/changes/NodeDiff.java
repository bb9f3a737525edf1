package dev.postern.controller.changes;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.postern.support.masking.Masker;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Compares a list of nodes with the base's: the lines of an accessibility tree, or what a page
 * draws. What the base's own repeats disagree on is no change.
 */
final class NodeDiff {
  /** Nodes of one {@code shape} may be the same node with another text or style. */
  record Node(String shape, String text, int style) {
    String identity() {
      return shape + "\n" + text;
    }
  }

  enum Status {
    SAME,
    /** It differs, or may at any time, and that is not the commit's doing. */
    NOISE,
    CHANGED
  }

  /** Indexes, as in {@link Alignment.Pair}. */
  record Edit(int before, int after, Status status) {
    boolean isPaired() {
      return before != Alignment.NONE && after != Alignment.NONE;
    }
  }

  private final List<Node> base;
  private final Noise noise;
  private final SetMultimap<Integer, String> otherTexts = HashMultimap.create();
  private final BitSet restyled = new BitSet();

  /** Those of the base's nodes that a repeat lacks. */
  private final BitSet optional = new BitSet();

  /** The shapes that come and go, by the index of the base's node that they follow. */
  private final SetMultimap<Integer, String> gaps = HashMultimap.create();

  /** Each node that was seen to vary, wherever it stood, since a list may be shuffled. */
  private final Set<String> varying = new HashSet<>();

  NodeDiff(List<Node> base, List<List<Node>> repeats, Noise noise) {
    this.base = base;
    this.noise = noise;
    repeats.forEach(this::learn);
  }

  private void learn(List<Node> repeat) {
    int last = Alignment.NONE;
    for (Alignment.Pair pair : align(repeat)) {
      if (pair.before() == Alignment.NONE) {
        gaps.put(last, repeat.get(pair.after()).shape());
        varying.add(repeat.get(pair.after()).identity());
        continue;
      }
      last = pair.before();
      Node node = base.get(last);
      if (pair.after() == Alignment.NONE) {
        optional.set(last);
        gaps.put(last, node.shape());
        gaps.put(last - 1, node.shape());
        varying.add(node.identity());
        continue;
      }
      Node other = repeat.get(pair.after());
      if (!node.text().equals(other.text())) {
        otherTexts.put(last, other.text());
        varying.addAll(List.of(node.identity(), other.identity()));
      }
      if (node.style() != other.style()) {
        restyled.set(last);
      }
    }
  }

  private List<Alignment.Pair> align(List<Node> other) {
    return Alignment.of(
        base, other, node -> node.shape() + "\n" + noise.normal(node.text()), Node::shape);
  }

  List<Edit> against(List<Node> head) {
    List<Alignment.Pair> pairs = align(head);
    Set<String> inBase = base.stream().map(Node::identity).collect(Collectors.toSet());
    Set<String> inHead = head.stream().map(Node::identity).collect(Collectors.toSet());
    Set<String> shuffled = Sets.intersection(varying, Sets.intersection(inBase, inHead));
    List<Edit> edits = new ArrayList<>();
    int last = Alignment.NONE;
    for (Alignment.Pair pair : pairs) {
      last = Math.max(last, pair.before());
      Status status;
      if (pair.before() == Alignment.NONE) {
        Node added = head.get(pair.after());
        status =
            noiseIf(gaps.containsEntry(last, added.shape()) || shuffled.contains(added.identity()));
      } else if (pair.after() == Alignment.NONE) {
        status = noiseIf(optional.get(last) || shuffled.contains(base.get(last).identity()));
      } else {
        status = statusOf(last, head.get(pair.after()));
      }
      edits.add(new Edit(pair.before(), pair.after(), status));
    }
    return edits;
  }

  private Status statusOf(int index, Node now) {
    Node was = base.get(index);
    if (optional.get(index)
        || (!was.text().equals(now.text())
            && varying.containsAll(List.of(was.identity(), now.identity())))) {
      return was.equals(now) ? Status.SAME : Status.NOISE;
    }
    if (was.equals(now)) {
      // A clock may tick between the picture and the list, and a secret's box is as wide as the
      // secret.
      boolean unsteady =
          otherTexts.containsKey(index) || restyled.get(index) || was.text().contains(Masker.MARK);
      return unsteady ? Status.NOISE : Status.SAME;
    }
    return noiseIf(
        (was.style() == now.style() || restyled.get(index))
            && noise.explains(was.text(), now.text(), otherTexts.get(index)));
  }

  private static Status noiseIf(boolean isNoise) {
    return isNoise ? Status.NOISE : Status.CHANGED;
  }
}
