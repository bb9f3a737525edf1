package dev.postern.agent.browser.review;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.evidence.Evidence;
import dev.postern.agent.browser.evidence.PageCapture;
import dev.postern.agent.browser.evidence.Recorder;
import dev.postern.agent.browser.login.Logins;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.user.BrowserUser;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.HeaderLog;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Capture;
import dev.postern.proto.agent.View;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Does one piece of work after another, each in a fresh browser context, and keeps what it showed.
 */
final class PageRuns {
  private static final int MAX_TRIES = 3;

  /** Something to do in a run, which gives the finding its verdict. */
  interface Task {
    void run(RequirementRun run, PageProblems problems, Finding.Builder finding)
        throws JobFailure, IOException;
  }

  /** Gives a user's credentials. */
  interface SignIn {
    Credentials of(String user) throws JobFailure, IOException;
  }

  private final Browser browser;
  private final BrowserReview.Shared shared;
  private final Evidence evidence;
  private final Recorder recorder;
  private final Logins logins;

  PageRuns(Browser browser, Optional<HeaderLog> spare, BrowserReview.Shared shared) {
    this.browser = browser;
    this.shared = shared;
    Settings settings = shared.settings();
    evidence =
        new Evidence(shared.app(), shared.journal(), new ImageProcessor(browser), shared.inputs());
    recorder =
        new Recorder(
            browser, spare, evidence, Set.copyOf(settings.getRecordList()), shared.console());
    logins = new Logins(browser, settings, shared.application(), evidence, shared.log());
  }

  Evidence evidence() {
    return evidence;
  }

  Logins logins() {
    return logins;
  }

  InteractiveRun interactive() {
    return new InteractiveRun(shared, evidence, recorder, logins);
  }

  /**
   * {@code view} names what is seen at the end, and is asked after the task. Empty means that
   * nothing counts.
   */
  Finding run(
      Finding blank, String firstUser, SignIn signIn, Task task, Supplier<Optional<View>> view)
      throws JobFailure, IOException {
    for (int tries = 1; ; tries++) {
      Finding.Builder finding = blank.toBuilder();
      PageProblems problems = new PageProblems(shared.app(), shared.settings(), shared.log());
      RequirementRun run =
          new RequirementRun(firstUser, name -> recorder.open(signIn.of(name), problems));
      Optional<View> seen;
      List<String> pictures = List.of();
      try {
        task.run(run, problems, finding);
        requireWorking(run);
        seen = view.get();
        if (seen.isPresent()) {
          seen = Optional.of(look(run, problems, finding, seen.get()));
          pictures = picture(run, problems, finding, seen.get());
        }
      } finally {
        for (BrowserUser user : browser.isConnected() ? run.users() : List.<BrowserUser>of()) {
          run.evidence().addAll(recorder.close(user, blank.getId()));
        }
      }
      if (seen.isEmpty()) {
        evidence.journal().discard(run.evidence());
        return blank;
      }
      if (tries == MAX_TRIES
          || !problems.wereDisturbed()
          || !(finding.hasStep() || problems.hasProblems() || shared.observer().isPresent())) {
        shared.checks().add(problems, pictures);
        View counted = seen.get();
        shared
            .observer()
            .ifPresent(observer -> observer.add(counted, problems, finding.getVerdict()));
        return finding.addAllEvidence(run.evidence()).build();
      }
      shared
          .log()
          .note(
              "The dev server reloaded the page meanwhile, so "
                  + blank.getId()
                  + " is tried again.");
      evidence.journal().discard(run.evidence());
    }
  }

  /** Makes the checks of the page on which a run ends, and captures it if changes are wanted. */
  private View look(RequirementRun run, PageProblems problems, Finding.Builder finding, View view)
      throws JobFailure, IOException {
    Tab tab = run.user().lastSeen();
    View.Builder seen = view.toBuilder();
    try {
      if (tab.isReadable()) {
        seen.setPath(shared.app().show(tab.page().url())).setStatus(tab.status());
        tab.awaitPictures();
        problems.late(tab.requests().late());
        shared.accessibility().check(tab, problems);
        Optional<String> tree = recorder.tree(tab);
        if (tree.isPresent()) {
          evidence.keep(
              run,
              finding.getId() + "-accessibility",
              ArtifactKind.ARTIFACT_KIND_ACCESSIBILITY,
              tree.get());
        }
        if (shared.observer().isPresent()) {
          Capture capture = new PageCapture(evidence.screenshots()).take(tab);
          seen.addCaptures(evidence.journal().keepForController(capture.toByteArray()));
        }
      }
    } catch (StepFailure | PlaywrightException e) {
      requireWorking(run);
      shared.log().note("The page could not be read: " + PlaywrightErrors.summary(e));
    }
    return seen.build();
  }

  /** Returns the name of the closing picture, if one is due and could be taken. */
  private List<String> picture(
      RequirementRun run, PageProblems problems, Finding.Builder finding, View view)
      throws JobFailure, IOException {
    try {
      if (finding.getVerdict() != Verdict.VERDICT_UNSPECIFIED) {
        evidence.closingScreenshot(
            run,
            finding.getId(),
            finding.getVerdict(),
            finding.getId()
                + ": "
                + Labels.of(finding.getVerdict())
                + (finding.hasStep() ? " at step " + finding.getStep() : ""));
      } else if (run.user().lastSeen().isUnused()
          // Each picture may wait for an approver, so a linked page gets one only for a new
          // problem.
          || !(view.getReferrer().isEmpty() || shared.checks().wouldShow(problems))) {
        return List.of();
      } else {
        evidence.screenshot(run, finding.getId(), false);
      }
      return List.of(run.evidence().getLast());
    } catch (StepFailure | PlaywrightException e) {
      requireWorking(run);
      shared.log().note("No screenshot could be taken: " + PlaywrightErrors.summary(e));
      return List.of();
    }
  }

  /** A dead renderer says nothing about the application, so it is a failure and not a finding. */
  private void requireWorking(RequirementRun run) throws JobFailure {
    if (!browser.isConnected() || run.users().stream().anyMatch(BrowserUser::hasCrashed)) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
          "The browser, or its process for the page, ended during the review.");
    }
  }
}
