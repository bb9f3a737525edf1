package dev.postern.agent.browser.page;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A page says "Saved" at once, saves a moment later, and takes it back when the connection fails.
 */
class FailedSavesTest extends InBrowser {
  private static final String PAGE =
      """
      <button>Save</button><p id=note></p>
      <script>
        document.querySelector('button').onclick = () => {
          note.textContent = 'Saved';
          setTimeout(async () => {
            await fetch('http://SERVER/drops', { method: 'POST' }).catch(() => {});
            note.textContent = 'Offline';
          }, 1500);
        };
      </script>
      """;

  @Override
  protected List<String> otherOrigins() {
    return List.of("http://listed.localhost:" + otherPort());
  }

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    if (path.equals("/drops")) {
      throw new IllegalStateException("the server closes the connection without an answer");
    }
    return new Reply(200, PAGE.replace("SERVER", path.substring(1) + ".localhost:" + otherPort()));
  }

  @ParameterizedTest
  @CsvSource({"listed, VERDICT_UNMET", "api, VERDICT_UNMET", "analytics, VERDICT_MET"})
  void onlyASaveToAHostOfTheApplicationTakesTheMessageBack(String host, Verdict verdict)
      throws Exception {
    Finding finding =
        reviewWith(
                "checks: {accessibility: off}\nauth: {token: abcdefgh, origins: ['http://api.localhost:%d']}"
                    .formatted(otherPort()),
                "goto: /" + host + ", click: {text: Save}, expect: {text: Saved}")
            .getFirst();

    assertThat(finding.getVerdict()).as(finding.toString()).isEqualTo(verdict);
    assertThat(elsewhere).anyMatch(request -> request.startsWith("/drops"));
  }
}
