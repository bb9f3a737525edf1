package dev.postern.agent.browser.review;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.actions.ActionQueue;
import dev.postern.agent.app.RunningApp;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.evidence.Accessibility;
import dev.postern.agent.browser.evidence.StepFiles;
import dev.postern.agent.browser.launch.Chromium;
import dev.postern.agent.browser.user.NavigationGuard;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Recording;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.support.document.Labels;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The review phase: each requirement in a fresh context, then the built-in checks. */
public final class BrowserReview {
  /** What the checkers of all threads work with. */
  record Shared(
      AppUnderTest app,
      Settings settings,
      StepFiles inputs,
      Journal journal,
      PhaseLog log,
      Optional<PhaseLog> console,
      RunningApp application,
      BuiltinChecks checks,
      Accessibility accessibility,
      Optional<ActionQueue> model) {}

  private final Shared shared;
  private final AtomicInteger next = new AtomicInteger();
  private Optional<NavigationGuard> sessionGuard = Optional.empty();

  @GuardedBy("this")
  private final Map<Integer, Finding> early = new HashMap<>();

  @GuardedBy("this")
  private int handedOver;

  /**
   * {@code files} are those that steps name. {@code model} is where to ask about a requirement that
   * has no steps.
   */
  public BrowserReview(
      AppUnderTest app,
      Settings settings,
      Map<String, Path> files,
      Journal journal,
      PhaseLog log,
      RunningApp application,
      Optional<ActionQueue> model)
      throws IOException {
    shared =
        new Shared(
            app,
            settings,
            new StepFiles(files),
            journal,
            log,
            settings.getRecordList().contains(Recording.RECORDING_CONSOLE)
                ? Optional.of(journal.open("console.log", ArtifactKind.ARTIFACT_KIND_CONSOLE))
                : Optional.empty(),
            application,
            new BuiltinChecks(settings),
            new Accessibility(),
            model);
  }

  /**
   * Findings are handed over one by one and in order, so that a job that is stopped keeps those it
   * has.
   */
  public void run(Chromium chromium, Consumer<Finding> findings)
      throws JobFailure, IOException, InterruptedException {
    Settings settings = shared.settings();
    BuiltinChecks checks = shared.checks();
    try {
      chromium.use(browser -> {
        try (NavigationGuard guard = new NavigationGuard(browser, shared.app().destinations())) {
          checkRequirements(browser, chromium, guard, findings);
        }
      });
    } catch (PlaywrightException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
          "The browser failed: " + PlaywrightErrors.summary(e));
    }
    shared.application().requireOwnPorts();
    shared
        .application()
        .exitCode()
        .ifPresent(code ->
            checks.add(
                Builtin.SERVER_ERROR,
                "The application exited with code " + code + " during the review."));
    if (settings.hasPort() && !shared.app().isServedOn(settings.getPort())) {
      checks.add(
          Builtin.PORT,
          "The port is set to "
              + settings.getPort()
              + ", but the application opened "
              + shared.app().listeners().port()
              + ", where it was reviewed.");
    }
    shared
        .accessibility()
        .gap(checks.sawBrokenPage())
        .ifPresent(why -> checks.couldNotMake(Builtin.ACCESSIBILITY, why));
    checks.findings().forEach(findings);
  }

  private void checkRequirements(
      Browser browser, Chromium chromium, NavigationGuard guard, Consumer<Finding> findings)
      throws JobFailure, IOException, InterruptedException {
    int atOnce =
        Math.min(shared.settings().getParallel(), shared.settings().getRequirementsCount());
    // Every page waits for the guard's thread, so that one may not wait for a model or a command.
    boolean onlyGuards = atOnce > 1 && guard.isActive();
    List<Future<Browser>> others =
        chromium.alongside(
            browser,
            onlyGuards ? atOnce : atOnce - 1,
            connected ->
                checkRemaining(
                    new RequirementChecker(connected, Optional.empty(), shared), findings));
    RequirementChecker checker = new RequirementChecker(browser, chromium.takeSpare(), shared);
    if (onlyGuards) {
      try (BrowserContext idle = browser.newContext()) {
        idle.waitForCondition(
            () -> others.stream().allMatch(Future::isDone),
            new BrowserContext.WaitForConditionOptions().setTimeout(0));
      }
    } else {
      checkRemaining(checker, findings);
    }
    for (Future<Browser> other : others) {
      Chromium.result(other);
    }
    if (!shared.checks().sawHome() || !checker.hasRequirements()) {
      shared.log().note("Opening / for the built-in checks");
      shared.checks().addHome(checker.checkHome());
    }
  }

  /** After {@link #run}: true if every page, the home page included, answered 404. */
  public boolean foundNoPage() {
    return shared.checks().sawOnlyMissingPages();
  }

  /** After the last run of {@link #browse} has closed. */
  public void endBrowsing() {
    sessionGuard.ifPresent(NavigationGuard::close);
  }

  /** In place of {@link #run}, for a session. */
  public InteractiveRun browse(Browser browser, Chromium chromium) {
    sessionGuard = Optional.of(new NavigationGuard(browser, shared.app().destinations()));
    return new RequirementChecker(browser, chromium.takeSpare(), shared).interactive();
  }

  private void checkRemaining(RequirementChecker checker, Consumer<Finding> findings)
      throws JobFailure, IOException, InterruptedException {
    List<Requirement> requirements = shared.settings().getRequirementsList();
    try {
      for (int index = next.getAndIncrement();
          index < requirements.size();
          index = next.getAndIncrement()) {
        Finding finding =
            checker.check(
                requirements.get(index), ProjectFile.idOf(requirements.get(index), index));
        shared.application().requireOwnPorts();
        shared
            .log()
            .note(
                finding.getId()
                    + " is "
                    + Labels.of(finding.getVerdict())
                    + ". "
                    + finding.getDetail());
        handOver(index, finding, findings);
      }
    } finally {
      // One that fails stops the others too.
      next.set(requirements.size());
    }
  }

  private synchronized void handOver(int index, Finding finding, Consumer<Finding> findings) {
    early.put(index, finding);
    for (Finding due; (due = early.remove(handedOver)) != null; handedOver++) {
      findings.accept(due);
    }
  }
}
