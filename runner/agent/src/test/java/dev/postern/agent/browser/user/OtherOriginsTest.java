package dev.postern.agent.browser.user;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Steps stay at the origins that the profile opens, however the application leads them on. */
class OtherOriginsTest extends InBrowser {
  private static final String WAYS_OUT =
      """
      <a href=OTHER/>Link</a> <a href=/away>Hop</a> <a href=OTHER/ target=_blank>Tab</a>
      <form method=post action=OTHER/><button>Post</button></form>
      <button onclick="window.open('/away')">Popup</button>
      <button onclick="setTimeout(() => location = 'OTHER/', 50)">Script</button>
      """;

  @Override
  protected List<String> otherOrigins() {
    return List.of();
  }

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    return switch (path) {
      case "/away" -> new Reply(307, "", "Location", "OTHER/");
      case "/refresh" -> new Reply(200, "<meta http-equiv=refresh content='0;url=OTHER/'>Wait");
      case "/embeds" ->
          new Reply(
              200, "Shop<iframe src=OTHER/frame></iframe><script src=OTHER/library.js></script>");
      case "/library.js" ->
          new Reply(
              200, "fetch('OTHER/api', {mode: 'no-cors'}).then(() => document.title = 'Ready')");
      default -> new Reply(200, WAYS_OUT);
    };
  }

  @Test
  void noWayOutReachesTheOtherServerAndEachFindingSaysWhy() throws Exception {
    String[] ways = {
      "request: {method: DELETE, path: /away}",
      "goto: /away",
      "click: {text: Link}",
      "click: {text: Hop}",
      "click: {text: Post}",
      "click: {text: Tab}, tab: popup",
      "click: {text: Popup}, tab: popup",
      "click: {text: Script}, expect: {text: Never}",
      "goto: /refresh, expect: {text: Never}"
    };

    List<Finding> findings = review(ways);

    assertThat(elsewhere).isEmpty();
    assertThat(findings.subList(0, ways.length)).allSatisfy(OtherOriginsTest::assertRefused);
  }

  @Test
  void requirementsThatRunAtOnceAreHeldToo() throws Exception {
    List<Finding> findings =
        reviewWith(
            "parallel: 2\nchecks: {accessibility: off}",
            "goto: /away",
            "click: {text: Popup}, tab: popup",
            "expect: {text: Link}");

    assertThat(elsewhere).isEmpty();
    assertThat(findings.subList(0, 2)).allSatisfy(OtherOriginsTest::assertRefused);
    assertThat(findings.get(2).getVerdict()).isEqualTo(Verdict.VERDICT_MET);
  }

  @Test
  void aPageKeepsItsOwnRequestsAndAForeignFrameStaysEmpty() throws Exception {
    List<Finding> findings =
        reviewWith(
            "",
            "goto: /embeds, expect: {title: Ready}, request: {path: /away, status: 307}",
            "goto: /embeds, expect: {frame: iframe, text: Link}");

    assertThat(elsewhere)
        .anyMatch(request -> request.startsWith("/api"))
        .noneMatch(request -> request.startsWith("/frame"));
    assertThat(findings.get(0).getVerdict()).isEqualTo(Verdict.VERDICT_MET);
    assertThat(findings.get(1).getDetail()).contains("frame", "allow.otherOrigins");
  }

  @Test
  void theOriginsOfALoginOpenNothing() {
    assertThatThrownBy(() ->
            reviewWith(
                "auth: {form: {path: /away, password: '${KEY}'}, origins: ['OTHER']}", "goto: /"))
        .hasMessageContaining("allow.otherOrigins");
    assertThat(elsewhere).isEmpty();
  }

  private static void assertRefused(Finding finding) {
    assertThat(finding.getDetail()).as(finding.getId()).contains("allow.otherOrigins", "127.0.0.1");
    assertThat(finding.getSummary()).contains("allow.otherOrigins").doesNotContain("127.0.0.1");
    assertThat(finding.getVerdict()).isEqualTo(Verdict.VERDICT_UNVERIFIED);
  }
}
