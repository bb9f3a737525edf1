package dev.postern.agent.browser;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Tracing;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Opens and closes fresh browser contexts, with the recordings that the settings ask for. */
final class Recorder {
  private final Browser browser;
  private final AppUnderTest site;
  private final Journal journal;
  private final ImageProcessor studio;
  private final Set<Recording> wanted;
  private final Optional<PhaseLog> console;
  private Optional<HeaderLog> spare;
  private final Map<BrowserContext, Take> takes = new HashMap<>();

  /** What is being recorded of one user. */
  private static final class Take {
    final HeaderLog headers;
    final List<VideoFrames> films = new ArrayList<>();
    final StringBuilder shown = new StringBuilder();
    boolean covered = true;

    Take(HeaderLog headers) {
      this.headers = headers;
    }
  }

  Recorder(
      Browser browser,
      Optional<HeaderLog> spare,
      Evidence evidence,
      Set<Recording> wanted,
      Optional<PhaseLog> console) {
    this.spare = spare;
    this.console = console;
    this.browser = browser;
    this.wanted = wanted;
    site = evidence.site();
    journal = evidence.journal();
    studio = evidence.studio();
  }

  BrowserUser open(Credentials credentials, PageProblems sightings) {
    boolean withBodies = wanted.contains(Recording.RECORDING_HAR);
    Optional<HeaderLog> ready = spare.filter(_ -> credentials.state().isEmpty() && !withBodies);
    spare = spare.filter(_ -> ready.isEmpty());
    Take take =
        new Take(
            ready.orElseGet(
                () -> new HeaderLog(browser, credentials, journal.draft(".har"), withBodies)));
    BrowserContext context = take.headers.context();
    takes.put(context, take);
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      // No film strip: nothing could be covered in its frames.
      context.tracing().start(new Tracing.StartOptions().setSnapshots(true).setScreenshots(false));
    }
    console.ifPresent(log ->
        context.onConsoleMessage(
            message -> log.line(message.type() + ": " + site.cover().hide(message.text()))));
    boolean filmed = wanted.contains(Recording.RECORDING_VIDEO);
    if (filmed) {
      context.exposeFunction(
          "__posternShown",
          arguments -> {
            take.covered &= arguments.length == 2 && Objects.equals(arguments[1], true);
            take.shown.append(
                take.covered && take.shown.length() <= ShownText.MAX_CHARACTERS
                    ? arguments[0] + "\n"
                    : "");
            return true;
          });
      context.addInitScript(
          "(%s)(%s, %s)"
              .formatted(
                  Scripts.read("filmed.js"),
                  Scripts.literal(site.cover().selectors()),
                  Scripts.SHOWN));
    }
    return new BrowserUser(
        take.headers,
        site,
        credentials,
        sightings,
        page -> {
          if (filmed) {
            take.films.add(new VideoFrames(page, journal));
          }
        });
  }

  /**
   * The accessibility tree, if it is wanted. A password field's value is in it, as a known secret.
   */
  Optional<String> tree(Tab tab) throws StepFailure {
    if (!wanted.contains(Recording.RECORDING_ACCESSIBILITY)) {
      return Optional.empty();
    }
    String tree = tab.ask(() -> tab.page().locator(":root").ariaSnapshot());
    site.cover().read(tab);
    return Optional.of(site.cover().hide(tree));
  }

  /** Returns the names of the recordings that it kept. */
  List<String> close(BrowserUser visitor, String name) throws IOException {
    BrowserContext context = visitor.context();
    Take take = requireNonNull(takes.remove(context));
    Path trace = journal.draft(".zip");
    site.seen().cookies(context);
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      context.tracing().stop(new Tracing.StopOptions().setPath(trace));
    }
    take.headers.closeInto(site.seen());
    // Only now, when all the secrets in them are known.
    List<String> kept = new ArrayList<>();
    if (!journal.hasRoomForRecordings()) {
      journal.note("The recordings of " + name + " are not kept: the job has too many artifacts.");
      return kept;
    }
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      kept.add(journal.keep(name + "-trace", ArtifactKind.ARTIFACT_KIND_TRACE, trace));
    }
    if (wanted.contains(Recording.RECORDING_HAR)) {
      kept.add(journal.keep(name, ArtifactKind.ARTIFACT_KIND_HAR, take.headers.har()));
    }
    Files.deleteIfExists(take.headers.har());
    if (!take.covered) {
      journal.note(
          "The video of "
              + name
              + " is not kept, because the page had an element that the runner's policy covers, or its selector does not work.");
      return kept;
    }
    for (VideoFrames film : take.films) {
      Optional<byte[]> video = film.develop(studio);
      if (video.isPresent()) {
        kept.add(
            journal.keep(
                name,
                ArtifactKind.ARTIFACT_KIND_VIDEO,
                video.get(),
                Optional.of(take.shown.toString())
                    .filter(text -> text.length() <= ShownText.MAX_CHARACTERS)
                    .map(text -> new ShownText(text).without(List.of()))));
      }
    }
    return kept;
  }
}
