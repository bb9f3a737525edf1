package dev.postern.controller.changes;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.document.Times;
import dev.postern.proto.Change;
import dev.postern.proto.ChangeKind;
import dev.postern.proto.agent.Capture;
import dev.postern.proto.agent.Observation;
import dev.postern.proto.agent.Problem;
import dev.postern.proto.agent.View;
import dev.postern.support.job.Builtin;
import java.awt.Rectangle;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists what differs between two observations, page by page. */
final class ObservationDiff {
  static final int MAX_CHANGES = 200;

  /** An observation, and the way to its captures. */
  record Side(Observation observation, CaptureReader captures) {}

  interface CaptureReader {
    Capture read(String name) throws IOException;
  }

  private final Side base;
  private final Side head;
  private final ChangePictures pictures;
  private final Set<Integer> ports;
  private final List<Change> changes = new ArrayList<>();
  private final Set<List<String>> said = new HashSet<>();
  private final Set<String> worsened = new HashSet<>();
  private int uncompared;
  private boolean cut;

  ObservationDiff(Side base, Side head, ChangePictures pictures) throws IOException {
    this.base = base;
    this.head = head;
    this.pictures = pictures;
    ports =
        Set.copyOf(
            Stream.of(base, head)
                .flatMap(side -> side.observation().getPortsList().stream())
                .toList());
    for (View view : head.observation().getViewsList()) {
      Optional<View> before = counterpart(view, base);
      if (before.isPresent() && exists(before.get()) && exists(view)) {
        compare(before.get(), view);
        continue;
      }
      List<String> evidence = List.of();
      if (exists(view) && (before.isPresent() || isAbsent(view, head, base))) {
        String why =
            before
                .map(missing -> "The base answers " + missing.getStatus() + " for it.")
                .orElse("It is new: no page of the base links to it.");
        evidence = onlyOn(head, view, ChangeKind.CHANGE_KIND_ADDED, why);
      } else if (!exists(view) && before.filter(ObservationDiff::exists).isPresent()) {
        evidence =
            onlyOn(
                base,
                before.get(),
                ChangeKind.CHANGE_KIND_REMOVED,
                "It answers " + view.getStatus() + " now.");
      }
      errors(base.observation().getViewsList(), view, evidence);
    }
    for (View view : base.observation().getViewsList()) {
      if (exists(view) && counterpart(view, head).isEmpty() && isAbsent(view, base, head)) {
        onlyOn(base, view, ChangeKind.CHANGE_KIND_REMOVED, "No page links to it any more.");
      }
    }
  }

  List<Change> changes() {
    return changes;
  }

  /** True if the check found something that it did not find on the base. */
  boolean hasWorsened(Builtin check) {
    return worsened.contains(check.key());
  }

  /** How many pages that both sides have could not be compared. */
  int uncompared() {
    return uncompared;
  }

  boolean leftLinks() {
    return head.observation().getLinksLeft();
  }

  boolean wasCut() {
    return cut;
  }

  private static Optional<View> counterpart(View view, Side other) {
    return other.observation().getViewsList().stream()
        .filter(each ->
            each.getPattern().equals(view.getPattern())
                && each.getRequirement().equals(view.getRequirement()))
        .findFirst();
  }

  private static boolean exists(View view) {
    return !view.getRequirement().isEmpty() || (view.getStatus() != 404 && view.getStatus() != 410);
  }

  /**
   * True only if the other side would have seen the link, which it may not have if it reached its
   * limit.
   */
  private static boolean isAbsent(View view, Side own, Side other) {
    if (view.getReferrer().isEmpty()
        || other.observation().getLinkedList().contains(view.getPattern())) {
      return false;
    }
    View referrer = View.newBuilder().setPattern(view.getReferrer()).build();
    Optional<View> there = counterpart(referrer, other);
    // A page that is broken has no links, and has not removed what they led to.
    return there.isPresent()
        ? there.get().getStatus() < 500
            && there.get().getCapturesCount() > 0
            && !isUnusable(there.get())
        : counterpart(referrer, own).filter(parent -> isAbsent(parent, own, other)).isPresent();
  }

  private static boolean isUnusable(View view) {
    return view.getProblemsList().stream()
        .map(Problem::getCheck)
        .anyMatch(Set.of(Builtin.BLANK_PAGE.key(), Builtin.ERROR_OVERLAY.key())::contains);
  }

  /** Returns the name of its picture. */
  @CanIgnoreReturnValue
  private List<String> onlyOn(Side side, View view, ChangeKind kind, String detail)
      throws IOException {
    List<String> evidence =
        view.getCapturesCount() == 0 || cut
            ? List.of()
            : pictures.one(
                side.captures().read(view.getCaptures(0)), kind == ChangeKind.CHANGE_KIND_REMOVED);
    add(view, kind, detail, evidence);
    return evidence;
  }

  private void compare(View before, View after) throws IOException {
    if (before.getCapturesCount() == 0
        || after.getCapturesCount() == 0
        || areOtherItems(before, after)) {
      // A requirement that makes only requests has no page.
      uncompared += before.getPath().isEmpty() && after.getPath().isEmpty() ? 0 : 1;
      errors(List.of(before), after, List.of());
      return;
    }
    List<Capture> was = new ArrayList<>();
    for (String name : before.getCapturesList()) {
      was.add(base.captures().read(name));
    }
    Capture is = head.captures().read(after.getCaptures(0));
    Noise noise =
        new Noise(
            Times.toInstant(was.getFirst().getTakenAt()), Times.toInstant(is.getTakenAt()), ports);
    String content =
        Stream.of(arrival(before, after, noise), ContentDiff.of(was, is, noise))
            .flatMap(Optional::stream)
            .collect(Collectors.joining("\n"));
    String look = "";
    List<String> evidence = List.of();
    if (was.getFirst().getPng().isEmpty() || is.getPng().isEmpty()) {
      uncompared++;
    } else if (!cut && !was.getFirst().getPng().equals(is.getPng())) {
      Picture first = Picture.of(was.getFirst().getPng());
      Picture second = Picture.of(is.getPng());
      LookDiff.Regions regions = new LookDiff(was, first, noise).against(is, second);
      look = regions.isEmpty() ? "" : describe(regions, first.bounds(), second.bounds());
      if (!regions.isEmpty() && !said.contains(List.of(after.getPath(), look))) {
        evidence = pictures.pair(was.getFirst(), first, is, second, regions);
      }
    }
    errors(List.of(before), after, evidence);
    add(after, ChangeKind.CHANGE_KIND_CONTENT, content, evidence);
    add(after, ChangeKind.CHANGE_KIND_LOOK, look, evidence);
  }

  /** Such as /items/1 and /items/2. A long id may be made at random, for the same item. */
  private static boolean areOtherItems(View before, View after) {
    String number = "\\b\\d{1,6}\\b";
    return after.getRequirement().isEmpty()
        && !before.getPath().equals(after.getPath())
        && before.getPath().replaceAll(number, "N").equals(after.getPath().replaceAll(number, "N"));
  }

  /** Says so if the browser ended up elsewhere, or got another status. */
  private static Optional<String> arrival(View before, View after, Noise noise) {
    Function<View, String> place =
        view ->
            noise.normal(view.getPath()).replaceAll("\\?.*", "").replaceAll("[^/]*\\d[^/]*", "N");
    if (!place.apply(before).equals(place.apply(after))) {
      return Optional.of("On the base, the browser ended on " + before.getPath() + ".");
    }
    return Optional.of(
            "It answers " + after.getStatus() + ", and the base " + before.getStatus() + ".")
        .filter(_ ->
            before.getStatus() / 100 != after.getStatus() / 100
                && Math.max(before.getStatus(), after.getStatus()) >= 400);
  }

  private static String describe(LookDiff.Regions regions, Rectangle was, Rectangle is) {
    List<Rectangle> shown = regions.after().isEmpty() ? regions.before() : regions.after();
    Rectangle first = shown.getFirst();
    return (shown.size() == 1
            ? "One region differs:"
            : shown.size() + " regions differ. The first is")
        + " %d × %d pixels at %d, %d.".formatted(first.width, first.height, first.x, first.y)
        + (was.equals(is)
            ? ""
            : " The page is %d × %d, and was %d × %d."
                .formatted(is.width, is.height, was.width, was.height));
  }

  private void errors(List<View> before, View after, List<String> evidence) {
    List<Problem> added =
        ErrorDiff.of(before, after, new Noise(Instant.EPOCH, Instant.EPOCH, ports));
    added.forEach(problem -> worsened.add(problem.getCheck()));
    add(
        after,
        ChangeKind.CHANGE_KIND_ERROR,
        added.stream().map(Problem::getText).collect(Collectors.joining("\n")),
        evidence);
  }

  /** Two requirements often end on one page. */
  private void add(View view, ChangeKind kind, String detail, List<String> evidence) {
    if (detail.isEmpty() || !said.add(List.of(view.getPath(), detail))) {
      return;
    }
    cut = changes.size() == MAX_CHANGES;
    if (!cut) {
      changes.add(
          Change.newBuilder()
              .setPage(view.getPath().isEmpty() ? "/" : view.getPath())
              .setKind(kind)
              .setDetail(
                  view.getRequirement().isEmpty()
                      ? detail
                      : "At the end of " + view.getRequirement() + ":\n" + detail)
              .addAllEvidence(evidence)
              .build());
    }
  }
}
