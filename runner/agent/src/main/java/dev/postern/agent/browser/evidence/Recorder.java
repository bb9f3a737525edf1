package dev.postern.agent.browser.evidence;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Tracing;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.PageMessages;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.user.BrowserUser;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.HeaderLog;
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
import java.util.Optional;
import java.util.Set;

/** Opens and closes fresh browser contexts, with the recordings that the settings ask for. */
public final class Recorder {
  private final Browser browser;
  private final AppUnderTest app;
  private final Journal journal;
  private final ImageProcessor images;
  private final Set<Recording> wanted;
  private final Optional<PhaseLog> console;
  private Optional<HeaderLog> spare;
  private final Map<BrowserContext, UserRecording> recordings = new HashMap<>();

  /** What is being recorded of one user. */
  private static final class UserRecording {
    final HeaderLog headers;
    final List<VideoFrames> videos = new ArrayList<>();
    final StringBuilder shown = new StringBuilder();
    boolean showable = true;

    UserRecording(HeaderLog headers) {
      this.headers = headers;
    }

    void addShown(String text) {
      if (showable && shown.length() <= ShownText.MAX_CHARACTERS) {
        shown.append(text).append('\n');
      }
    }
  }

  public Recorder(
      Browser browser,
      Optional<HeaderLog> spare,
      Evidence evidence,
      Set<Recording> wanted,
      Optional<PhaseLog> console) {
    this.spare = spare;
    this.console = console;
    this.browser = browser;
    this.wanted = wanted;
    app = evidence.app();
    journal = evidence.journal();
    images = evidence.images();
  }

  public BrowserUser open(Credentials credentials, PageProblems problems) {
    boolean withBodies = wanted.contains(Recording.RECORDING_HAR);
    Optional<HeaderLog> ready = spare.filter(_ -> credentials.state().isEmpty() && !withBodies);
    spare = spare.filter(_ -> ready.isEmpty());
    UserRecording recording =
        new UserRecording(
            ready.orElseGet(
                () -> new HeaderLog(browser, credentials, journal.draft(".har"), withBodies)));
    BrowserContext context = recording.headers.context();
    recordings.put(context, recording);
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      // No screenshots in the trace: nothing could be covered in them.
      context.tracing().start(new Tracing.StartOptions().setSnapshots(true).setScreenshots(false));
    }
    console.ifPresent(log ->
        PageMessages.onConsole(
            context,
            message -> log.line(message.type() + ": " + app.cover().hide(message.text()))));
    boolean withVideo = wanted.contains(Recording.RECORDING_VIDEO);
    if (withVideo) {
      Scripts.runFirst(
          context,
          Scripts.read(Recorder.class, "video-text.js"),
          Scripts.literal(app.cover().selectors()),
          Scripts.SHOWN,
          PageMessages.listen(context, "shown", recording::addShown),
          PageMessages.listen(context, "unshowable", _ -> recording.showable = false));
    }
    return new BrowserUser(
        recording.headers,
        app,
        credentials,
        problems,
        page -> {
          if (withVideo) {
            recording.videos.add(new VideoFrames(page, journal));
          }
        });
  }

  /**
   * The accessibility tree, if it is wanted. A password field's value is in it, as a known secret.
   */
  public Optional<String> tree(Tab tab) throws StepFailure {
    if (!wanted.contains(Recording.RECORDING_ACCESSIBILITY)) {
      return Optional.empty();
    }
    String tree = tab.ask(() -> tab.page().locator(":root").ariaSnapshot());
    tab.readCovered();
    return Optional.of(app.cover().hide(SplitSecrets.on(tab).maskTree(tree)));
  }

  /** Returns the names of the recordings that it kept. */
  public List<String> close(BrowserUser user, String name) throws IOException {
    BrowserContext context = user.context();
    UserRecording recording = requireNonNull(recordings.remove(context));
    Path trace = journal.draft(".zip");
    user.unblockRecordings();
    app.seen().cookies(context);
    if (wanted.contains(Recording.RECORDING_TRACE)) {
      context.tracing().stop(new Tracing.StopOptions().setPath(trace));
      PageMessages.removeFromTrace(trace);
    }
    recording.headers.closeInto(app.seen());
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
      kept.add(journal.keep(name, ArtifactKind.ARTIFACT_KIND_HAR, recording.headers.har()));
    }
    Files.deleteIfExists(recording.headers.har());
    if (!recording.showable) {
      journal.note(
          "The video of "
              + name
              + " is not kept, because the page had an element that the runner's policy covers or a frame that may run no script, or a covering selector does not work.");
      return kept;
    }
    for (VideoFrames frames : recording.videos) {
      Optional<byte[]> video = frames.toVideo(images);
      if (video.isPresent()) {
        kept.add(
            journal.keep(
                name,
                ArtifactKind.ARTIFACT_KIND_VIDEO,
                video.get(),
                Optional.of(recording.shown.toString())
                    .filter(text -> text.length() <= ShownText.MAX_CHARACTERS)
                    .map(text -> new ShownText(text).without(List.of()))));
      }
    }
    return kept;
  }
}
