package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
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
  private final AppUnderTest site;
  private final Settings settings;
  private final PhaseLog log;

  private final Evidence evidence;
  private final Recorder recorder;
  private final Logins logins;
  private final BuiltinChecks checks;
  private final Accessibility accessibility;
  private final BrowserReview.Shared shared;

  /** Something to do in a visit, which gives the finding its verdict. */
  private interface Task {
    void run(RequirementRun visit, PageProblems sightings, Finding.Builder finding)
        throws JobFailure, IOException;
  }

  RequirementChecker(Browser browser, Optional<HeaderLog> spare, BrowserReview.Shared shared) {
    this.browser = browser;
    this.shared = shared;
    site = shared.site();
    settings = shared.settings();
    log = shared.log();
    checks = shared.checks();
    accessibility = shared.accessibility();
    evidence = new Evidence(site, shared.journal(), new ImageProcessor(browser), shared.inputs());
    recorder =
        new Recorder(
            browser, spare, evidence, Set.copyOf(settings.getRecordList()), shared.console());
    logins = new Logins(browser, settings, shared.application(), evidence, log);
  }

  /** Returns the names of its evidence. */
  List<String> visitHome() throws JobFailure, IOException {
    return visit(Finding.newBuilder().setId("home").build(), StepRules.FIRST, this::openHome)
        .getEvidenceList();
  }

  InteractiveRun browsing() {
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
      // What it meets does not go to the built-in checks: it may wander to pages that nobody links
      // to.
      InteractiveRun browsing = browsing();
      Finding.Builder finding = blank.toBuilder();
      browsing.judge(
          shared
              .model()
              .get()
              .serve(
                  Desk.newBuilder().setRequirement(requirement.getText()),
                  action -> {
                    ActResponse answer = browsing.take(action);
                    log.note(
                        id
                            + ", the model's "
                            + ActionRules.name(action)
                            + ": "
                            + Labels.of(answer.getVerdict()));
                    return answer;
                  }),
          finding);
      return finding.build();
    }
    if (count == 0) {
      return Findings.unquoted(
              blank.toBuilder(), "It has no steps, and this runner has no model to work them out.")
          .setVerdict(Verdict.VERDICT_UNVERIFIED)
          .build();
    }
    return visit(
        blank,
        requirement.getSteps(0).hasUser() ? requirement.getSteps(0).getUser() : StepRules.FIRST,
        (visit, _, finding) -> {
          Steps steps = new Steps(visit, site, evidence);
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
              lookAfterFailure(visit.visitor().lastSeen());
            }
          }
        });
  }

  /** The step may have failed because the one before it emptied the page. */
  private void lookAfterFailure(Tab tab) {
    try {
      tab.requireSound();
    } catch (StepFailure | PlaywrightException e) {
      log.note(PlaywrightErrors.summary(e));
    }
  }

  /** The built-in checks cover the home page even when no requirement opens it. */
  private void openHome(RequirementRun visit, PageProblems sightings, Finding.Builder unused) {
    try {
      visit.visitor().goTo(site.absolute("/"));
      if (visit.tab().status() >= 400 && visit.tab().status() < 500 && !hasRequirements()) {
        requirePage(visit, sightings);
      }
    } catch (StepFailure e) {
      log.note(e.detail());
      if (e.verdict() == Verdict.VERDICT_UNVERIFIED) {
        checks.couldNotMake(Builtin.BLANK_PAGE, "The page / could not be checked. " + e.detail());
      }
    } catch (PlaywrightException e) {
      // An API may answer / with no content or with a file, which is no error.
      if (!PlaywrightErrors.summary(e).matches(".*(ERR_ABORTED|Download is starting).*")) {
        sightings.add(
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
  private void requirePage(RequirementRun visit, PageProblems sightings) throws StepFailure {
    int status = visit.tab().status();
    String answered = "There are no requirements, and the page / answered " + status + ".";
    if (settings.getHealth().hasPath()) {
      log.note(answered);
      visit.visitor().goTo(site.absolute(settings.getHealth().getPath()));
    } else if (status == 401 || status == 403) {
      checks.couldNotMake(Builtin.MISSING_PAGE, answered + " Say how to sign in, with auth.");
    } else {
      sightings.add(
          Builtin.MISSING_PAGE,
          answered + " Write a requirement that opens a page, or set health.path.");
    }
  }

  private Finding visit(Finding blank, String user, Task task) throws JobFailure, IOException {
    for (int tries = 1; ; tries++) {
      Finding.Builder finding = blank.toBuilder();
      PageProblems sightings = new PageProblems(site, settings, log);
      RequirementRun visit =
          new RequirementRun(site, user, name -> recorder.open(logins.of(name), sightings));
      List<String> pictures;
      try {
        task.run(visit, sightings, finding);
        requireWorking(visit);
        pictures = conclude(visit, sightings, finding);
      } finally {
        for (BrowserUser visitor :
            browser.isConnected() ? visit.visitors() : List.<BrowserUser>of()) {
          visit.evidence().addAll(recorder.close(visitor, blank.getId()));
        }
      }
      if (tries == MAX_TRIES
          || !sightings.wereDisturbed()
          || !(finding.hasStep() || sightings.hasProblems())) {
        checks.add(sightings, pictures);

        return finding.addAllEvidence(visit.evidence()).build();
      }
      log.note(
          "The dev server reloaded the page meanwhile, so " + blank.getId() + " is tried again.");
      evidence.journal().discard(visit.evidence());
    }
  }

  /** Returns the name of the closing picture, if one could be taken. */
  private List<String> conclude(
      RequirementRun visit, PageProblems sightings, Finding.Builder finding)
      throws JobFailure, IOException {
    Tab tab = visit.visitor().lastSeen();
    try {
      if (tab.isReadable()) {
        tab.awaitPictures();
        sightings.late(tab.traffic().late());
        accessibility.check(tab, sightings);
        Optional<String> tree = recorder.tree(tab);
        if (tree.isPresent()) {
          visit
              .evidence()
              .add(
                  evidence
                      .journal()
                      .keep(
                          finding.getId() + "-accessibility",
                          ArtifactKind.ARTIFACT_KIND_ACCESSIBILITY,
                          tree.get().getBytes(UTF_8),
                          Optional.empty()));
        }
      }
      if (finding.getVerdict() != Verdict.VERDICT_UNSPECIFIED) {
        evidence.close(
            visit,
            finding.getId(),
            finding.getVerdict(),
            finding.getId()
                + ": "
                + Labels.of(finding.getVerdict())
                + (finding.hasStep() ? " at step " + finding.getStep() : ""));
      } else if (tab.isUnused()) {
        return List.of();
      } else {
        evidence.screenshot(visit, finding.getId(), false);
      }
      return List.of(visit.evidence().getLast());
    } catch (StepFailure | PlaywrightException e) {
      requireWorking(visit);
      log.note("No screenshot could be taken: " + PlaywrightErrors.summary(e));
      return List.of();
    }
  }

  /** A dead renderer says nothing about the application, so it is a failure and not a finding. */
  private void requireWorking(RequirementRun visit) throws JobFailure {
    if (!browser.isConnected() || visit.visitors().stream().anyMatch(BrowserUser::hasCrashed)) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
          "The browser, or its process for the page, ended during the review.");
    }
  }
}
