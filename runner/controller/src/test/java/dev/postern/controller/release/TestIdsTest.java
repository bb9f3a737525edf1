package dev.postern.controller.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Finding;
import dev.postern.support.masking.Masker;
import dev.postern.support.masking.Scrubber;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The ids with which a project's own tests leave. */
class TestIdsTest {
  private static List<String> ids(boolean releasesText, ResultFilter.Excerpts excerpts) {
    var passed = Finding.newBuilder().setSuppliedByBranch(true).setSummary("It passed.");
    List<Finding> findings =
        List.of(
            passed.clone().setId("test.written").setText("a.ts › written").build(),
            passed.setId("test.computed").setDetail("It passed. It is test.computed.").build());
    var scrubber = new Scrubber(new Masker(List.of(), List.of()), List.of(), Set.of());
    return new ResultFilter(releasesText, scrubber, List.of(), excerpts)
        .findings(findings, Map.of()).stream().map(Finding::getId).toList();
  }

  @Test
  void anIdThatCodeMadeLeavesOnlyWithItsExcerpt() {
    assertThat(ids(true, (_, raw) -> new ResultFilter.Excerpt.InPlace(raw)))
        .containsExactly("test.written", "test.computed");
    assertThat(ids(true, (_, _) -> new ResultFilter.Excerpt.Withheld("held")))
        .containsExactly("test.written", "test.#2");
  }

  @Test
  void aPolicyOfVerdictsAloneReleasesNoTitle() {
    assertThat(ids(false, (_, raw) -> new ResultFilter.Excerpt.InPlace(raw)))
        .containsExactly("requirement-1", "requirement-2");
  }
}
