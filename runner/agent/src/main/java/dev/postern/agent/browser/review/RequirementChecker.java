package dev.postern.agent.browser.review;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.actions.ActionQueue;
import dev.postern.agent.browser.access.AppUnderTest;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.evidence.Accessibility;
import dev.postern.agent.browser.evidence.Evidence;
import dev.postern.agent.browser.evidence.Recorder;
import dev.postern.agent.browser.login.Logins;
import dev.postern.agent.browser.page.ImageProcessor;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.agent.browser.page.Tab;
import dev.postern.agent.browser.steps.Steps;
import dev.postern.agent.browser.user.BrowserUser;
import dev.postern.agent.browser.user.HeaderLog;
import dev.postern.agent.browser.user.RequirementRun;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Claim;
import dev.postern.proto.agent.Desk;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.job.ActionRules;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.Findings;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.StepRules;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks one requirement after another, on one thread. */
final class RequirementChecker {
  private static final int MAX_TRIES = 3;

  private final Browser browser;
  private final AppUnderTest app;
  private final Settings settings;
  private final PhaseLog log;

  private final Evidence evidence;
  private final Recorder recorder;
  private final Logins logins;
  private final BuiltinChecks checks;
  private final Accessibility accessibility;
  private final BrowserReview.Shared shared;

  /** Something to do in a run, which gives the finding its verdict. */
  private interface Task {
    void run(RequirementRun run, PageProblems problems, Finding.Builder finding)
        throws JobFailure, IOException;
  }

  RequirementChecker(Browser browser, Optional<HeaderLog> spare, BrowserReview.Shared shared) {
    this.browser = browser;
    this.shared = shared;
    app = shared.app();
    settings = shared.settings();
    log = shared.log();
    checks = shared.checks();
    accessibility = shared.accessibility();
    evidence = new Evidence(app, shared.journal(), new ImageProcessor(browser), shared.inputs());
    recorder =
        new Recorder(
            browser, spare, evidence, Set.copyOf(settings.getRecordList()), shared.console());
    logins = new Logins(browser, settings, shared.application(), evidence, log);
  }

  /** Returns the names of its evidence. */
  List<String> checkHome() throws JobFailure, IOException {
    return runTask(Finding.newBuilder().setId("home").build(), StepRules.FIRST, this::openHome)
        .getEvidenceList();
  }

  InteractiveRun interactive() {
    return new InteractiveRun(shared, evidence, recorder, logins);
  }

  Finding check(Requirement requirement, String id)
      throws JobFailure, IOException, InterruptedException {
    Finding blank =
        Finding.newBuilder()
            .setId(id)
            .setText(requirement.getText())
            .setBlocking(!requirement.hasBlocking() || requirement.getBlocking())
            .build();
    int count = requirement.getStepsCount();
    if (count == 0 && shared.model().isPresent()) {

      return checkWithModel(blank, shared.model().get());
    }
    if (count == 0) {
      return Findings.unquoted(
              blank.toBuilder(), "It has no steps, and this runner has no model to work them out.")
          .setVerdict(Verdict.VERDICT_UNVERIFIED)
          .build();
    }
    return runTask(
        blank,
        requirement.getSteps(0).hasUser() ? requirement.getSteps(0).getUser() : StepRules.FIRST,
        (run, _, finding) -> {
          Steps steps = new Steps(run, app.access().steps(), evidence);
          if (requirement.hasTimeout()) {
            steps.setTimeout(Times.toDuration(requirement.getTimeout()));
          }
          try {
            steps.takeAll(requirement.getStepsList(), progress -> log.note(id + ", " + progress));
            Findings.unquoted(
                    finding, count == 1 ? "Its step held." : "All " + count + " steps held.")
                .setVerdict(Verdict.VERDICT_MET);
          } catch (StepFailure e) {
            finding
                .setVerdict(e.verdict())
                .setStep(steps.number())
                .setSummary(
                    (Findings.summaryOf(requirement.getSteps(steps.number() - 1), e.verdict())
                            + "\n"
                            + e.reason())
                        .strip())
                .setDetail(e.detail());
            // One that ran out of time would only do so again.
            if (e.verdict() == Verdict.VERDICT_UNMET) {
              lookAfterFailure(run.user().lastSeen());
            }
          }
        });
  }

  /** Its pages are left out of the built-in checks: the model may go where nothing links to. */
  private Finding checkWithModel(Finding blank, ActionQueue model)
      throws JobFailure, IOException, InterruptedException {
    InteractiveRun interactive = interactive();
    Claim claim =
        model.serve(
            Desk.newBuilder().setRequirement(blank.getText()),
            action -> {
              ActResponse answer = interactive.take(action);
              String verdict = Labels.of(answer.getVerdict());
              log.note(
                  blank.getId() + ", the model's " + ActionRules.name(action) + ": " + verdict);
              return answer;
            });
    Finding.Builder finding = blank.toBuilder();
    interactive.judge(claim, finding);
    return finding.build();
  }

  /** The step may have failed because the one before it emptied the page. */
  private void lookAfterFailure(Tab tab) {
    try {
      tab.requireUsable();
    } catch (StepFailure | PlaywrightException e) {
      log.note(PlaywrightErrors.summary(e));
    }
  }

  /** The built-in checks cover the home page even when no requirement opens it. */
  private void openHome(RequirementRun run, PageProblems problems, Finding.Builder unused) {
    try {
      run.user().goTo(app.absolute("/"));
      if (run.tab().status() >= 400 && run.tab().status() < 500 && !hasRequirements()) {
        requirePage(run, problems);
      }
    } catch (StepFailure e) {
      log.note(e.detail());
      if (e.verdict() == Verdict.VERDICT_UNVERIFIED) {
        checks.couldNotMake(Builtin.BLANK_PAGE, "The page / could not be checked. " + e.detail());
      }
    } catch (PlaywrightException e) {
      // An API may answer / with no content or with a file, which is no error.
      if (!PlaywrightErrors.summary(e).matches(".*(ERR_ABORTED|Download is starting).*")) {
        problems.add(
            Builtin.SERVER_ERROR, "The page / did not load: " + PlaywrightErrors.summary(e));
      }
    }
  }

  /** Advisory ones cannot fail a review, so they do not count. */
  boolean hasRequirements() {
    return settings.getRequirementsList().stream()
        .anyMatch(each -> !each.hasBlocking() || each.getBlocking());
  }

  /**
   * With no requirements and no home page, a pass would stand for nothing. An API has its health
   * path.
   */
  private void requirePage(RequirementRun run, PageProblems problems) throws StepFailure {
    int status = run.tab().status();
    String answered = "There are no requirements, and the page / answered " + status + ".";
    if (settings.getHealth().hasPath()) {
      log.note(answered);
      run.user().goTo(app.absolute(settings.getHealth().getPath()));
    } else if (status == 401 || status == 403) {
      checks.couldNotMake(Builtin.MISSING_PAGE, answered + " Say how to sign in, with auth.");
    } else {
      problems.add(
          Builtin.MISSING_PAGE,
          answered + " Write a requirement that opens a page, or set health.path.");
    }
  }

  private Finding runTask(Finding blank, String firstUser, Task task)
      throws JobFailure, IOException {
    for (int tries = 1; ; tries++) {
      Finding.Builder finding = blank.toBuilder();
      PageProblems problems = new PageProblems(app, settings, log);
      RequirementRun run =
          new RequirementRun(firstUser, name -> recorder.open(logins.of(name), problems));
      List<String> pictures;
      try {
        task.run(run, problems, finding);
        requireWorking(run);
        pictures = conclude(run, problems, finding);
      } finally {
        for (BrowserUser user : browser.isConnected() ? run.users() : List.<BrowserUser>of()) {
          run.evidence().addAll(recorder.close(user, blank.getId()));
        }
      }
      if (tries == MAX_TRIES
          || !problems.wereDisturbed()
          || !(finding.hasStep() || problems.hasProblems())) {
        checks.add(problems, pictures);

        return finding.addAllEvidence(run.evidence()).build();
      }
      log.note(
          "The dev server reloaded the page meanwhile, so " + blank.getId() + " is tried again.");
      evidence.journal().discard(run.evidence());
    }
  }

  /** Returns the name of the closing picture, if one could be taken. */
  private List<String> conclude(RequirementRun run, PageProblems problems, Finding.Builder finding)
      throws JobFailure, IOException {
    Tab tab = run.user().lastSeen();
    try {
      if (tab.isReadable()) {
        tab.awaitPictures();
        problems.late(tab.requests().late());
        accessibility.check(tab, problems);
        Optional<String> tree = recorder.tree(tab);
        if (tree.isPresent()) {
          evidence.keep(
              run,
              finding.getId() + "-accessibility",
              ArtifactKind.ARTIFACT_KIND_ACCESSIBILITY,
              tree.get());
        }
      }
      if (finding.getVerdict() != Verdict.VERDICT_UNSPECIFIED) {
        evidence.closingScreenshot(
            run,
            finding.getId(),
            finding.getVerdict(),
            finding.getId()
                + ": "
                + Labels.of(finding.getVerdict())
                + (finding.hasStep() ? " at step " + finding.getStep() : ""));
      } else if (tab.isUnused()) {
        return List.of();
      } else {
        evidence.screenshot(run, finding.getId(), false);
      }
      return List.of(run.evidence().getLast());
    } catch (StepFailure | PlaywrightException e) {
      requireWorking(run);
      log.note("No screenshot could be taken: " + PlaywrightErrors.summary(e));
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
