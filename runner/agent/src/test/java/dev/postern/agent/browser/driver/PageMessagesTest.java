package dev.postern.agent.browser.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every document tells the agent what it shows, from its start to the moment when it closes. */
class PageMessagesTest extends InBrowser {
  private static final String WITH_VIDEO =
      "checks: {accessibility: off, console-errors: blocking}\nrecord: [video]";
  private static final Map<String, String> PAGES =
      Map.ofEntries(
          Map.entry(
              "/ticker",
              """
              Ticker <b class=balance></b><script>let count = 1000;
              setInterval(() => document.querySelector('b').textContent = count++, 1)</script>\
              """),
          Map.entry(
              "/poller",
              "Poller<script>setInterval(() => navigator.clipboard.readText(), 20)</script>"),
          Map.entry(
              "/opener",
              """
              <button onclick="window.open('/popup')">Open</button>
              <button onclick="navigator.clipboard.readText().then(text => textContent = 'Got ' + text)">Paste</button>\
              """),
          Map.entry(
              "/popup",
              """
              <button onclick="navigator.clipboard.writeText('tea').then(() => textContent = 'Copied')">Copy</button><button onclick="
                document.body.innerHTML = '<p class=balance>Owed to Babbage';
                navigator.clipboard.readText();
                window.close();
              ">Close</button>\
              """),
          Map.entry(
              "/windows",
              """
              <button onclick="window.open('/bank')">Bank</button><button onclick="window.open('/mail')">Mail</button>
              <button onclick="window.open().document.write('<p>Written ' + 'later')">Write</button>
              <button onclick="document.body.appendChild(Object.assign(document.createElement('iframe'), { src: '/bank' })).contentWindow.name = 'a'">Frame</button>
              <button onclick="document.body.appendChild(document.createElement('iframe')).contentWindow.frameElement.remove()">Remove</button>
              <input aria-label=From value=Sencha>\
              """),
          Map.entry(
              "/bank",
              """
              <p class=balance>Shown at first</p>Bank<script>document.querySelector('p').textContent = 'Shown later'</script>\
              """),
          Map.entry("/mail", "<p>Write to ada@corp.example</p><input aria-label=To>"),
          Map.entry(
              "/receipts",
              """
              <iframe sandbox=allow-same-origin srcdoc="<p class=balance>In a still frame" onload="setTimeout(() => this.remove())"></iframe>
              <button onclick="const { document } = window.open(); document.write('<p class=balance>In a written popup'); document.close()">Popup</button>
              <button onclick="const frame = document.body.appendChild(document.createElement('iframe'));
                frame.contentDocument.body.innerHTML = '<p class=balance>In a passing frame'; frame.remove()">Frame</button>\
              """),
          Map.entry(
              "/churn",
              """
              <p>Loading</p><script>(async () => {
                for (let turn = 0; turn < 100; turn++) {
                  const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: '/mail' }));
                  await new Promise(done => setTimeout(done, turn % 25));
                  frame.remove();
                }
                document.querySelector('p').textContent = 'Done';
              })()</script>\
              """),
          Map.entry("/preview", "<p>Preview</p><iframe sandbox src=/mail></iframe>"),
          Map.entry(
              "/logger",
              """
              <button onclick="navigator.clipboard.writeText('un' + 'shown 100%s').then(() => textContent = 'Copied')">Copy</button>
              <script>console.debug('Of the ' + 'application'); console.debug = () => {}</script>\
              """));

  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    return new Reply(200, PAGES.getOrDefault(path, "Home"));
  }

  @Override
  protected List<String> covered() {
    return List.of(".balance");
  }

  private static String[] repeated(String steps) {
    return Collections.nCopies(3, steps).toArray(String[]::new);
  }

  @Test
  void aPageThatKeepsChangingACoveredTextGetsItsVerdict() throws Exception {
    assertAllMet(review(repeated("goto: /ticker, expect: {text: Ticker}")));
    assertThat(seen.all()).contains("1000", "1001", "1002");
  }

  @Test
  void aPageThatKeepsReadingTheClipboardGetsItsVerdict() throws Exception {
    assertAllMet(review(repeated("goto: /poller, expect: {text: Poller}")));
  }

  @Test
  void aPopupIsHeardThoughItClosesAtOnce() throws Exception {
    assertAllMet(
        review(
            "goto: /opener, click: {text: Open}, tab: popup, click: {text: Copy}, expect: {text: Copied},"
                + "click: {text: Close}, tab: main,"
                + "click: {text: Paste}, expect: {text: Got tea}"));
    assertThat(seen.all()).contains("Owed to Babbage");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "click: {text: Bank}, tab: popup, expect: {text: Bank}",
        "click: {text: Frame}, expect: {frame: iframe, text: Bank}"
      })
  void aCoveredElementInAWindowsSecondDocumentIsSeen(String steps) throws Exception {
    assertAllMet(reviewWith(WITH_VIDEO, "goto: /windows, " + steps));

    assertThat(seen.all()).contains("Shown at first", "Shown later");
    assertThat(files).isDirectoryNotContaining("glob:**/requirement-1*.webm");
  }

  @Test
  void coveredTextIsSeenInWindowsThatNoStepVisits() throws Exception {
    assertAllMet(
        review(
            "goto: /receipts, click: {role: button, name: Popup}, click: {role: button, name: Frame}, expect: {text: Popup}"));
    assertThat(seen.all()).contains("In a still frame", "In a written popup", "In a passing frame");
  }

  @Test
  void framesThatAreRemovedAsTheyLoadHoldUpNoRecording() throws Exception {
    assertAllMet(
        reviewWith(
            "checks: {accessibility: off}\nrecord: [trace]",
            "goto: /churn, expect: {text: Done, timeout: 1m}"));
  }

  @Test
  void aPopupsVideoComesWithItsText() throws Exception {
    assertAllMet(
        reviewWith(
            WITH_VIDEO,
            "goto: /windows, press: {key: Control+a, label: From}, press: Control+c, click: {text: Mail}, tab: popup,"
                + "press: {key: Control+v, label: To}, expect: {label: To, value: Sencha}",
            "goto: /windows, click: {text: Remove}, click: {text: Write}, tab: popup, expect: {text: Written later}"));

    assertThat(files.resolve(".requirement-1.webm.shown")).content().contains("ada@corp.example");
    assertThat(files.resolve(".requirement-2.webm.shown")).content().contains("Written later");
  }

  @Test
  void noVideoIsKeptOfAFrameThatCannotTellItsText() throws Exception {
    assertAllMet(
        reviewWith(WITH_VIDEO.replace("video", "video, trace"), "goto: /preview", "goto: /mail"));

    assertThat(files.resolve("requirement-1.webm")).doesNotExist();
    assertThat(files.resolve("requirement-2.webm")).exists();
  }

  @Test
  void recordingsHoldWhatTheApplicationLogsAndNoMore() throws Exception {
    assertAllMet(
        reviewWith(
            "checks: {accessibility: off}\nrecord: [console, trace, video]",
            "goto: /logger, click: {text: Copy}, expect: {text: Copied}"));

    try (ZipFile trace = new ZipFile(files.resolve("requirement-1-trace.zip").toFile())) {
      assertThat(
              new String(trace.getInputStream(trace.getEntry("trace.trace")).readAllBytes(), UTF_8))
          .contains("Of the application")
          .doesNotContain("unshown 100");
    }
    assertThat(files.resolve("console.log")).hasContent("debug: Of the application");
    assertThat(files.resolve(".requirement-1.webm.shown")).content().contains("Copied");
  }
}
