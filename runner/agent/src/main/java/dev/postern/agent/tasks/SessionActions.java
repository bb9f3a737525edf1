package dev.postern.agent.tasks;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.postern.agent.actions.ActResponses;
import dev.postern.agent.actions.ActionQueue;
import dev.postern.agent.actions.WorkspaceActions;
import dev.postern.agent.app.Application;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.BrowserReview;
import dev.postern.agent.browser.Chromium;
import dev.postern.agent.browser.InteractiveRun;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.masking.Redactor;
import dev.postern.proto.Action;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Opening;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Desk;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.masking.Scrubber;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** A session, from the start of its application until it is closed. */
final class SessionActions {
  /** Makes a browser visit for the application on a port. */
  interface Visits {
    BrowserReview on(int port, Map<String, Path> files) throws IOException;
  }

  /** What the job has by the time its setup has run. */
  record Parts(
      Assignment assignment,
      Settings settings,
      Journal journal,
      Shim shim,
      Application application,
      WorkspaceActions workshop,
      Chromium chromium,
      PhaseLog startLog,
      Path scratch,
      Redactor redactor) {}

  private final Parts parts;
  private final Visits visits;
  private final Map<String, Path> files;
  private Optional<Integer> port;
  private Optional<BrowserReview> inspection = Optional.empty();
  private Optional<InteractiveRun> browsing = Optional.empty();

  /** Stays true if the session is stopped while the browser works. */
  private boolean busy;

  /** {@code port} is empty if the application did not start. */
  SessionActions(Parts parts, Optional<Integer> port, Map<String, Path> files, Visits visits) {
    this.parts = parts;
    this.port = port;
    this.files = new ConcurrentHashMap<>(files);
    this.visits = visits;
  }

  void run(ActionQueue desks) throws JobFailure, IOException, InterruptedException {
    port.ifPresent(open -> parts.journal().serving(open, parts.application().listeners().https()));
    try {
      var _ =
          desks.serve(
              Desk.newBuilder()
                  .setSession(port.isPresent() ? Opening.OPENING_READY : Opening.OPENING_BROKEN),
              this::take);
    } catch (InterruptedException e) {
      // Closing the browser's contexts tells every cookie, so that the logs need not be cut.
      if (!busy) {
        leaveBrowser();
      }
      throw e;
    }
    leaveBrowser();
  }

  private ActResponse take(Action action) throws JobFailure, IOException, InterruptedException {
    // The kind alone, since a value could be a password.
    parts.journal().note("Step: " + ActionRules.name(action));
    Optional<ActResponse> worked =
        action.hasLog()
            ? Optional.of(log(Verdict.VERDICT_MET, ""))
            : action.hasRestart()
                ? Optional.of(restart())
                : parts.workshop().take(action, parts.settings().getValidate());
    if (worked.isEmpty()) {
      return browse(action);
    }
    // The answer may show a cookie that a page was given after the last step.
    if (browsing.isPresent()) {
      useBrowser(_ -> browsing.orElseThrow().noteSecrets());
    }
    return worked.get();
  }

  private ActResponse log(Verdict verdict, String last) throws IOException {
    parts.shim().drain();
    return ActResponses.of(
        verdict,
        ArtifactKind.ARTIFACT_KIND_LOG,
        ActResponses.end(
                parts.startLog().tail(PhaseLog.TAIL_BYTES + Scrubber.REACH),
                PhaseLog.TAIL_BYTES,
                parts.redactor())
            + last);
  }

  private ActResponse restart() throws JobFailure, IOException, InterruptedException {
    parts.application().reset(List.of());
    Optional<Integer> before = port;
    try {
      port = Optional.of(parts.application().start(parts.startLog()));
    } catch (JobFailure e) {
      if (!parts.application().canRun()) {
        throw e;
      }
      port = Optional.empty();
      return log(Verdict.VERDICT_UNMET, "[postern] " + e.getMessage() + "\n");
    }
    if (!port.equals(before)) {
      leaveBrowser();
    }
    return ActResponses.met(ArtifactKind.ARTIFACT_KIND_LOG, "The application has started again.");
  }

  private ActResponse browse(Action action) throws JobFailure, IOException, InterruptedException {
    if (port.isEmpty()) {
      return ActResponses.of(
          Verdict.VERDICT_UNVERIFIED,
          ArtifactKind.ARTIFACT_KIND_STEP,
          "The application is not running. See log for why, mend it, and restart.");
    }
    for (String name :
        parts.assignment().getAllowFiles()
            ? ProjectFile.filesOf(action.getStep())
            : List.<String>of()) {
      Optional<ByteString> bytes = parts.workshop().bytes(name);
      if (bytes.isPresent()) {
        files.put(
            name,
            Files.write(
                Files.createDirectories(parts.scratch()).resolve(Digests.of(name)),
                bytes.get().toByteArray()));
      }
    }
    if (inspection.isEmpty()) {
      inspection = Optional.of(visits.on(port.get(), files));
    }
    AtomicReference<ActResponse> answer = new AtomicReference<>();
    useBrowser(browser -> {
      if (browsing.isEmpty()) {
        browsing = Optional.of(inspection.orElseThrow().browse(browser, parts.chromium()));
      }
      answer.set(browsing.orElseThrow().take(action));
    });
    parts.application().requireOwnPorts();
    return requireNonNull(answer.get());
  }

  private void leaveBrowser() throws JobFailure, IOException, InterruptedException {
    if (browsing.isPresent()) {
      useBrowser(_ -> {
        browsing.orElseThrow().close("session");
        inspection.orElseThrow().endBrowsing();
      });
    }
    inspection = Optional.empty();
    browsing = Optional.empty();
  }

  private void useBrowser(Chromium.Work work) throws JobFailure, IOException, InterruptedException {
    busy = true;
    parts
        .chromium()
        .use(browser -> {
          if (!browser.isConnected()) {
            throw JobFailure.unquoted(
                FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
                "The browser ended during the session.");
          }
          work.with(browser);
        });
    busy = false;
  }
}
