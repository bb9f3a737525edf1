package dev.postern.agent.browser.review;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The built-in checks. */
class BrowserReviewTest extends InBrowser {
  private static final String OVERLAY =
      "<script>document.documentElement.appendChild(document.createElement('vite-error-overlay'))"
          + ".attachShadow({ mode: 'open' }).innerHTML = '<p class=message>Unexpected token</p>'</script>";
  private static final Map<String, String> PAGES =
      Map.of(
          "/throws",
          "Tea<script>fetch('/').then(() => { throw new Error('boom') })</script>",
          "/preview",
          "<h1>Mail</h1><iframe sandbox srcdoc=Hello></iframe>",
          "/spins",
          "<button onclick='setTimeout(() => { for (;;); }, 50)'>Spin</button>",
          "/overlay",
          "<h1>Shop</h1>" + OVERLAY,
          "/blank",
          "<div id=root style='height: 100vh; background: #eee'></div><noscript>Turn it on</noscript>",
          "/empties",
          "<button onclick='this.remove()'>Crash</button>",
          "/late",
          "<script>setTimeout(() => document.write('<canvas></canvas>') + document.close(), 1000)</script>",
          "/untidy",
          "<html lang=en><title>Shop</title><img src=/absent><script>console.error('no stock')</script>Tea");

  private volatile boolean arrived;

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    arrived |= path.equals("/arrives");
    if (path.equals("/waits")) {
      return new Reply(200, arrived ? "Met" : "Alone<meta http-equiv=refresh content=1>");
    }
    return new Reply(
        Map.of("/broken", 500, "/absent", 404).getOrDefault(path, 200),
        PAGES.getOrDefault(path, "<html lang=en><title>Shop</title><h1>Shop</h1>"));
  }

  @Test
  void errorPagesAndUncaughtExceptionsBlock() throws Exception {
    assertThat(unmet(review("goto: /broken", "goto: /throws")))
        .isEqualTo(
            Map.of(
                "requirement-1",
                "The page /broken answered 500. If it should, give the goto step that status.",
                "builtin.server-error",
                "The page /broken answered 500.",
                "builtin.uncaught-exception",
                "On /throws: Error: boom"));
  }

  @Test
  void anOverlayOrABlankPageEndsTheRequirementAtOnce() throws Exception {
    List<Finding> findings =
        review(
            "goto: /overlay, expect: {text: Shop}",
            "goto: /blank, expect: {text: Shop}",
            "goto: /empties, click: {text: Crash}",
            "goto: /late");
    assertThat(findings.subList(0, 4)).extracting(Finding::getStep).containsExactly(1, 1, 2, 0);
    assertThat(unmet(findings))
        .containsEntry(
            "builtin.error-overlay",
            "The page /overlay shows a dev server's error: Unexpected token")
        .containsEntry(
            "builtin.blank-page", "The page /blank is blank.\nThe page /empties is blank.");
  }

  @Test
  void adviceDoesNotBlockUnlessTheSettingsSaySo() throws Exception {
    List<Finding> findings =
        reviewWith("port: 1\nchecks: {blank-page: advisory}", "goto: /untidy", "goto: /blank");
    assertAllMet(findings);
    assertThat(unmet(findings))
        .containsEntry("builtin.failed-requests", "GET /absent answered 404.")
        .containsEntry("builtin.console-errors", "On /untidy: no stock")
        .containsEntry(
            "builtin.accessibility",
            "On /untidy: Images must have alternative text (image-alt), at img")
        .containsKeys("builtin.blank-page", "builtin.port");
    assertThat(
            reviewWith("checks: {console-errors: blocking, accessibility: off}", "goto: /untidy"))
        .filteredOn(Finding::getBlocking)
        .anyMatch(finding -> finding.getVerdict() == Verdict.VERDICT_UNMET);
  }

  @Test
  void requirementsThatRunSideBySideAreReportedInOrder() throws Exception {
    List<Finding> findings =
        reviewWith(
            "checks: {accessibility: off}\nparallel: 2\nrecord: [har, trace]",
            "goto: /waits, expect: {text: Met}",
            "request: /arrives, expect: {text: Absent}",
            "goto: /throws");
    assertThat(findings.subList(0, 3))
        .extracting(Finding::getId)
        .containsExactly("requirement-1", "requirement-2", "requirement-3");
    assertThat(unmet(findings)).containsOnlyKeys("requirement-2", "builtin.uncaught-exception");
    assertThat(files.resolve("requirement-2.har")).content().contains("\"method\":\"GET\"");
  }

  @Test
  void aFrameThatMayRunNoScriptIsNotTakenForAHungPage() throws Exception {
    List<Finding> findings = review("goto: /preview, expect: {text: Absent}");
    assertThat(findings.getFirst().getDetail())
        .contains("Absent")
        .doesNotContain("stopped responding");
    assertThat(unmet(findings)).containsOnlyKeys("requirement-1");
  }

  @Test
  void aPageThatSpinsIsAFindingAndTheNextRequirementStillRuns() throws Exception {
    List<Finding> findings =
        review("goto: /spins, click: {text: Spin}, expect: {text: Spun}", "expect: {text: Shop}");
    assertThat(findings.getFirst().getDetail()).contains("stopped responding");
    assertThat(findings.getFirst().getVerdict()).isEqualTo(Verdict.VERDICT_UNVERIFIED);
    assertThat(findings.get(1).getVerdict()).isEqualTo(Verdict.VERDICT_MET);
  }
}
