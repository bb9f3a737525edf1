package dev.postern.controller.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.document.Labels;
import dev.postern.proto.agent.Capture;
import dev.postern.proto.agent.Observation;
import dev.postern.proto.agent.View;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ObservationDiffTest {
  private static View.Builder page(String path, String referrer, String... errors) {
    View.Builder view =
        View.newBuilder()
            .setPattern(path)
            .setPath(path)
            .setReferrer(referrer)
            .setStatus(200)
            .addCaptures("");
    Stream.of(errors)
        .forEach(text ->
            view.addProblemsBuilder()
                .setCheck("console-errors")
                .setText("On " + path + ": " + text));
    return view;
  }

  private static ObservationDiff.Side side(List<String> unopened, View.Builder... views) {
    Observation.Builder seen = Observation.newBuilder().addAllLinked(unopened);
    Stream.of(views).forEach(view -> seen.addViews(view).addLinked(view.getPattern()));
    return new ObservationDiff.Side(seen.build(), _ -> Capture.getDefaultInstance());
  }

  private static List<String> changes(ObservationDiff.Side base, ObservationDiff.Side head)
      throws IOException {
    return new ObservationDiff(base, head, new ChangePictures((_, _) -> {}))
        .changes().stream()
            .map(change -> change.getPage() + " " + Labels.of(change.getKind()))
            .toList();
  }

  @Test
  void aPageThatOneSideLeftAtItsLimitIsNeitherAddedNorRemoved() throws IOException {
    var base = side(List.of("/b"), page("/", ""), page("/a", "/"), page("/a/deep", "/a"));
    var head =
        side(
            List.of("/a"),
            page("/", ""),
            page("/b", "/"),
            page("/new", "/"),
            page("/new/deep", "/new"));

    assertThat(changes(base, head)).containsExactly("/new added", "/new/deep added");
  }

  @Test
  void aBrokenPageHasNotRemovedThoseThatItLinkedTo() throws IOException {
    var base = side(List.of(), page("/", ""), page("/a", "/"));

    assertThat(changes(base, side(List.of(), page("/", "")))).containsExactly("/a removed");
    assertThat(changes(base, side(List.of(), page("/", "").setStatus(500))))
        .containsExactly("/ content");
  }

  @Test
  void anErrorThatTheBaseHasIsNotNewWithAnotherPortHashLineOrId() throws IOException {
    var base =
        side(
            List.of(),
            page("/", "", "Order 17 failed at http://localhost:41234/app-Bx_k9Q-a.js:1:20"));
    String same = "Order 9182 failed at http://localhost:39001/app-CdE81zzk.js:1:733";

    assertThat(changes(base, side(List.of(), page("/", "", same)))).isEmpty();
    assertThat(changes(base, side(List.of(), page("/", "", same, "The map failed"))))
        .containsExactly("/ error");
    assertThat(
            changes(
                side(List.of(), page("/", "", "No line1")),
                side(List.of(), page("/", "", "No address2"))))
        .containsExactly("/ error");
  }
}
