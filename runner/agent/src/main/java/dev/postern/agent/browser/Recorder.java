package dev.postern.agent.browser;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Tracing;
import com.microsoft.playwright.options.HarContentPolicy;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Recording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Opens and closes fresh browser contexts, with the recordings that the settings ask for. */
final class Recorder {
  private final Browser browser;
  private final Site site;
  private final Journal journal;
  private final BuiltinChecks checks;
  private final Set<Recording> wanted;
  private final Optional<PhaseLog> console;

  Recorder(Browser browser, Site site, Journal journal, BuiltinChecks checks, Set<Recording> wanted)
      throws IOException {
    this.browser = browser;
    this.site = site;
    this.journal = journal;
    this.checks = checks;
    this.wanted = wanted;
    console =
        wanted.contains(Recording.RECORDING_CONSOLE)
            ? Optional.of(journal.open("console.log", ArtifactKind.ARTIFACT_KIND_CONSOLE))
            : Optional.empty();
  }

  Tab open() {
    BrowserContext context =
        browser.newContext(
            new Browser.NewContextOptions()
                .setViewportSize(1280, 720)
                .setAcceptDownloads(false)
                .setLocale("en-US")
                // Always recorded, because it is the one complete list of the headers that must be
                // masked.
                .setRecordHarPath(journal.draft(".har"))
                .setRecordHarContent(
                    wanted.contains(Recording.RECORDING_HAR)
                        ? HarContentPolicy.EMBED
                        : HarContentPolicy.OMIT));
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      // No film strip: nothing could be covered in its frames.
      context.tracing().start(new Tracing.StartOptions().setSnapshots(true).setScreenshots(false));
    }
    checks.watch(context);
    context.onRequest(request -> request.headers().forEach(site.seen()::header));
    console.ifPresent(log ->
        context.onConsoleMessage(message -> log.line(message.type() + ": " + message.text())));
    return new Tab(browser, context);
  }

  /** Returns the names of the recordings that it kept. */
  List<String> close(Tab tab, String name) throws IOException {
    BrowserContext context = tab.page().context();
    site.seen().cookies(context);
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      context.tracing().stop(new Tracing.StopOptions().setPath(journal.draft(".zip")));
    }
    context.close();
    site.seen().readHar(journal.draft(".har"));

    // Only now, when all the secrets in them are known.
    List<String> kept = new ArrayList<>();
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      kept.add(
          journal.keep(name + "-trace", ArtifactKind.ARTIFACT_KIND_TRACE, journal.draft(".zip")));
    }
    if (wanted.contains(Recording.RECORDING_HAR)) {
      kept.add(journal.keep(name, ArtifactKind.ARTIFACT_KIND_HAR, journal.draft(".har")));
    }
    return kept;
  }
}
