package dev.postern.agent.browser.review;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.app.RunningApp;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.evidence.Accessibility;
import dev.postern.agent.browser.evidence.StepFiles;
import dev.postern.agent.browser.launch.Chromium;
import dev.postern.agent.browser.user.NavigationGuard;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.Labels;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Recording;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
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
      Optional<ModelAccess> model,
      Optional<Observer> observer) {
    /** Advisory ones cannot fail a review, so they do not count. */
    boolean hasRequirements() {
      return settings.getRequirementsList().stream()
          .anyMatch(each -> !each.hasBlocking() || each.getBlocking());
    }
  }

  private final Shared shared;
  private final AtomicInteger next = new AtomicInteger();
  private Optional<NavigationGuard> sessionGuard = Optional.empty();

  @GuardedBy("this")
  private final Map<Integer, Finding> early = new HashMap<>();

  @GuardedBy("this")
  private int handedOver;

  /**
   * {@code files} are those that steps name. {@code model} settles a requirement that has no steps.
   */
  public BrowserReview(
      AppUnderTest app,
      Settings settings,
      Map<String, Path> files,
      Journal journal,
      PhaseLog log,
      RunningApp application,
      Optional<ModelAccess> model,
      Optional<Observer> observer)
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
            new Accessibility(
                settings.getExplore().getEnabled() ? settings.getExplore().getPages() : 0),
            model,
            observer);
    observer.ifPresent(each -> each.servedOn(app.listeners().port()));
  }

  /**
   * Findings are handed over one by one and in order, so that a job that is stopped keeps those it
   * has.
   */
  public void run(Chromium chromium, Consumer<Finding> findings)
      throws JobFailure, IOException, InterruptedException {
    Settings settings = shared.settings();
    BuiltinChecks checks = shared.checks();
    openPages(chromium, findings);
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

  /** In place of {@link #run}: has the model settle each of these, which have no verdict yet. */
  public void checkCriteria(Chromium chromium, List<Finding> criteria, Consumer<Finding> findings)
      throws JobFailure, IOException, InterruptedException {
    inBrowser(
        chromium,
        (_, _, runs) -> {
          var checker = new ModelChecker(runs, shared.model().orElseThrow(), shared.log());
          for (Finding criterion : criteria) {
            Finding finding = checker.check(criterion);
            shared.application().requireOwnPorts();
            // Without the detail, which may quote a ticket.
            shared.log().note(finding.getId() + " is " + Labels.of(finding.getVerdict()) + ".");
            findings.accept(finding);
          }
        });
  }

  /** In place of {@link #run}, for its observer alone. */
  public void repeat(Chromium chromium) throws JobFailure, IOException, InterruptedException {
    openPages(chromium, _ -> {});
  }

  /** As {@link #repeat}, without the requirements, which may change the application's data. */
  public void repeatPages(Chromium chromium) throws JobFailure, IOException, InterruptedException {
    next.set(shared.settings().getRequirementsCount());
    repeat(chromium);
  }

  private void openPages(Chromium chromium, Consumer<Finding> findings)
      throws JobFailure, IOException, InterruptedException {
    inBrowser(
        chromium,
        (browser, guard, runs) -> {
          checkRequirements(browser, chromium, guard, runs, findings);
          if (shared.settings().getExplore().getEnabled()
              || !shared.checks().sawHome()
              || !shared.hasRequirements()) {
            new Explorer(runs, shared).run().ifPresent(findings);
          }
        });
  }

  private interface GuardedWork {
    void with(Browser browser, NavigationGuard guard, PageRuns runs)
        throws JobFailure, IOException, InterruptedException;
  }

  private void inBrowser(Chromium chromium, GuardedWork work)
      throws JobFailure, IOException, InterruptedException {
    try {
      chromium.use(browser -> {
        try (NavigationGuard guard = new NavigationGuard(browser, shared.app().destinations())) {
          work.with(browser, guard, new PageRuns(browser, chromium.takeSpare(), shared));
        }
      });
    } catch (PlaywrightException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
          "The browser failed: " + PlaywrightErrors.summary(e));
    }
  }

  private void checkRequirements(
      Browser browser,
      Chromium chromium,
      NavigationGuard guard,
      PageRuns runs,
      Consumer<Finding> findings)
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
                    new RequirementChecker(
                        new PageRuns(connected, Optional.empty(), shared), shared),
                    findings));
    if (onlyGuards) {
      try (BrowserContext idle = browser.newContext()) {
        idle.waitForCondition(
            () -> others.stream().allMatch(Future::isDone),
            new BrowserContext.WaitForConditionOptions().setTimeout(0));
      }
    } else {
      checkRemaining(new RequirementChecker(runs, shared), findings);
    }
    for (Future<Browser> other : others) {
      Chromium.result(other);
    }
  }

  /** After {@link #run}: true if every page, the home page included, answered 404. */
  public boolean foundNoPage() {
    return shared.checks().sawOnlyMissingPages();
  }

  /** After {@link #run}: true if a script or a style sheet was missing, or the pages were. */
  public boolean foundSignsOfNoBuild() {
    return shared.checks().sawSignsOfNoBuild();
  }

  /** After the last run of {@link #browse} has closed. */
  public void endBrowsing() {
    sessionGuard.ifPresent(NavigationGuard::close);
  }

  /** In place of {@link #run}, for a session. */
  public InteractiveRun browse(Browser browser, Chromium chromium) {
    sessionGuard = Optional.of(new NavigationGuard(browser, shared.app().destinations()));
    return new PageRuns(browser, chromium.takeSpare(), shared).interactive();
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
