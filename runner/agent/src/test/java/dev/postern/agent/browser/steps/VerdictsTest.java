package dev.postern.agent.browser.steps;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.document.Labels;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What findings say, and the verdicts that the accuracy study's pairs of statements cannot show.
 */
class VerdictsTest extends InBrowser {
  private static final Map<String, String> PAGES =
      Map.of(
          "/",
          "<title>Shop</title><p>Unpaid</p><button>Count is 10</button><label>Username <input></label><p>Key:"
              + SECRET
              + "x</p>",
          "/shadow",
          "<nav>"
              + "<a href=/>Link</a> ".repeat(100)
              + "</nav><div><template shadowrootmode=open><main>Your cart is empty</main></template></div><footer>About</footer>",
          "/transparent",
          "<body style='opacity: 0'><h1>Shop</h1><img src=/ alt=Logo>",
          "/veiled",
          "<h1>Shop</h1><div style='position: fixed; inset: 0; background: #fff'></div>",
          "/component",
          "<my-app></my-app><script>customElements.define('my-app', class extends HTMLElement { root = this.attachShadow({ mode: 'open' }) })</script>",
          "/cut",
          "<p style='width: 90px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis'>Your order is cancelled</p><p>Stock: 1 200 units</p>",
          "/timer",
          "<h1>Report</h1><script>setTimeout(() => document.body.append('Ready'), 25000)</script>",
          "/saves",
          "<button onclick=\"fetch('/never', { method: 'POST' })\">Save</button><a href=/never>Next</a>",
          "/picture",
          "<h1>Shop</h1><img src=/never alt=''>",
          "/globals",
          "<h1>Shop</h1><script>var Text = 1, Range = 2; Array.from = JSON.stringify = null</script>");

  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile int everyStatus;

  @AfterAll
  void answerTheRest() {
    ended.countDown();
  }

  @AfterEach
  void serveAgain() {
    everyStatus = 0;
  }

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    if (path.equals("/never")) {
      Uninterruptibles.awaitUninterruptibly(ended);
    }
    int status =
        everyStatus != 0 && !path.equals("/health")
            ? everyStatus
            : path.equals("/broken")
                ? 500
                : PAGES.containsKey(path) || path.equals("/health") ? 200 : 404;
    return new Reply(status, status == 200 ? PAGES.getOrDefault(path, "Fine") : "<h1>Sorry</h1>");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          expect: {text: Paid} | unmet | found only inside 'Unpaid'
          click: {role: button, name: Count is 1} | unmet | found only inside 'Count is 10'
          expect: {selector: p, text: Paid} | unmet | found only inside 'Unpaid'
          fill: {label: Name, value: Ada} | unmet | found only inside 'Username'
          request: {path: /, contains: paid} | unmet | found only inside 'Unpaid'
          expect: {text: s3cr} | unmet | found only inside '***'
          expect: {text: aid, partial: true}, click: {role: button, name: is 1, partial: true}, request: {path: /, contains: aid, partial: true} | met | held
          goto: /shadow, expect: {urlContains: /sha, partial: true}, expect: {text: Tea} | unmet | shows: Your cart is empty Link
          goto: /globals, expect: {text: Shop} | met | held
          goto: /transparent | unmet | is blank
          goto: /veiled | unmet | is blank
          goto: /component | unmet | is blank
          goto: /cut, expect: {text: Your order is cancelled} | unmet | part of the text is cut off
          goto: /cut, expect: {text: 200 units} | unmet | found only inside '1 200 units'
          request: {path: /cut, contains: 200 units} | unmet | found only inside '1 200 units'
          goto: /absent, expect: {text: Error, visible: false} | unmet | /absent answered 404
          goto: {path: /, status: 404} | unmet | answered 200, and not 404
          goto: /timer, expect: {text: Ready, timeout: 1s} | unverified | waiting for a timer of 25 s. Time ran out after 1 s
          goto: /saves, click: {text: Save}, {expect: {text: Saved}, timeout: 1s} | unverified | waiting for POST /never
          goto: /saves, click: {text: Save}, expect: {text: Failed, visible: false, timeout: 3s} | unverified | waiting for POST /never
          goto: {path: /never, timeout: 1s} | unverified | waiting for GET /never
          request: {path: /never, timeout: 1s} | unverified | no answer to /never
          """)
  void aFindingSaysWhatAPersonWould(String steps, String verdict, String detail) throws Exception {
    Finding finding = review(steps).getFirst();

    assertThat(finding.getDetail()).contains(detail);
    assertThat(Labels.of(finding.getVerdict())).isEqualTo(verdict);
  }

  @Test
  void aRequirementsTimeoutHoldsForItsSteps() throws Exception {
    Finding finding =
        review("- {timeout: 2s, steps: [goto: /saves, click: {text: Next}, expect: {text: Done}]}")
            .getFirst();

    assertThat(finding.getVerdict()).isEqualTo(Verdict.VERDICT_UNVERIFIED);
    assertThat(finding.getDetail()).contains("GET /never", "after 2 s");
    assertThat(finding.getSummary()).contains("Time ran out").doesNotContain("/never");
  }

  @Test
  void anExpectedStatusIsNoFault() throws Exception {
    assertAllMet(
        review(
            "goto: {path: /absent, status: 404}, expect: {text: Tea, visible: false}",
            "goto: {path: /broken, status: 500}"));
  }

  @Test
  void aPictureThatNeverComesIsAdvice() throws Exception {
    List<Finding> findings = review("goto: /picture, expect: {text: Shop}");

    assertAllMet(findings);
    assertThat(findings.getFirst().getEvidenceList()).containsExactly("requirement-1-met.png");
    assertThat(unmet(findings))
        .isEqualTo(Map.of("builtin.failed-requests", "GET /never had not arrived."));
  }

  @Test
  void withNoRequirementsThereMustBeAPage() throws Exception {
    everyStatus = 404;
    assertThat(review())
        .filteredOn(Finding::getBlocking)
        .filteredOn(finding -> finding.getVerdict() == Verdict.VERDICT_UNMET)
        .extracting(Finding::getId)
        .containsExactly("builtin.missing-page");
    assertAllMet(review("request: /health"));
    assertAllMet(reviewWith("health: /health"));

    everyStatus = 401;
    assertThat(review())
        .filteredOn(finding -> finding.getId().equals("builtin.missing-page"))
        .extracting(Finding::getVerdict)
        .containsExactly(Verdict.VERDICT_UNVERIFIED);
  }
}
