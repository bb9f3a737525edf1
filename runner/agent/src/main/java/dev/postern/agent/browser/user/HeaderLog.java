package dev.postern.agent.browser.user;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.Response;
import com.microsoft.playwright.options.HarContentPolicy;
import dev.postern.agent.browser.access.SeenSecrets;
import dev.postern.agent.browser.driver.CallTimeout;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Every header of a context, for the secrets in them. A HAR is the one complete list, but recording
 * it copies each body out of the browser. So unless it is to be kept, it leaves out a dev server's
 * libraries, which are most of the bytes, and their headers are asked for between steps.
 */
public final class HeaderLog {
  private static final String LIBRARY =
      "https?:[^?]*/(?:node_modules|_next/static|@vite|@fs|@react-refresh)";
  private static final Pattern LEFT_OUT = Pattern.compile(LIBRARY);
  private static final Pattern RECORDED = Pattern.compile("^(?!" + LIBRARY + ")");
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

  private final BrowserContext context;
  private final Path har;
  private final boolean whole;
  private final List<Response> queued = new ArrayList<>();
  private boolean queuesAll;
  private boolean begun;

  /** Opens a fresh context. A {@code whole} HAR has every request, with its body. */
  public HeaderLog(Browser browser, Credentials credentials, Path har, boolean whole) {
    this.har = har;
    this.whole = whole;
    var options =
        new Browser.NewContextOptions()
            .setViewportSize(1280, 720)
            .setAcceptDownloads(false)
            .setLocale("en-US")
            .setRecordHarPath(har)
            .setRecordHarContent(whole ? HarContentPolicy.EMBED : HarContentPolicy.OMIT);
    credentials.state().ifPresent(options::setStorageState);
    credentials.prompt().ifPresent(options::setHttpCredentials);
    context = browser.newContext(whole ? options : options.setRecordHarUrlFilter(RECORDED));
    context.onResponse(response -> {
      if (queuesAll || isLeftOut(response)) {
        queued.add(response);
      }
    });
  }

  private boolean isLeftOut(Response response) {
    return !whole && LEFT_OUT.matcher(response.url()).lookingAt();
  }

  /** Before the context first meets the application. */
  void begin(SeenSecrets seen) {
    seen.contextOpened();
    begun = true;
  }

  void queueAll() {
    queuesAll = true;
  }

  public BrowserContext context() {
    return context;
  }

  /** It is written when the context closes. */
  public Path har() {
    return har;
  }

  /** Often, since the browser forgets the requests of a tab that closes, and the oldest of any. */
  void readQueuedInto(SeenSecrets seen) {
    // Those that arrive meanwhile wait for the next time, or a page could keep this going.
    List<Response> arrived = List.copyOf(queued);
    queued.clear();
    for (Response response : arrived) {
      // The headers of an answer that was cut off with its frame may never come.
      try (CallTimeout _ = new CallTimeout(() -> LONGEST_WAIT)) {
        response.request().allHeaders().forEach(seen::header);
        response.allHeaders().forEach(seen::header);
      } catch (PlaywrightException _) {
        // They did not come, or its tab has closed or crashed.
        if (isLeftOut(response)) {
          seen.headersLost();
        }
      }
    }
  }

  /** Closes the context. */
  public void closeInto(SeenSecrets seen) throws IOException {
    readQueuedInto(seen);
    context.close();
    seen.readHar(har);
    if (begun) {
      seen.contextRead();
    }
  }
}
