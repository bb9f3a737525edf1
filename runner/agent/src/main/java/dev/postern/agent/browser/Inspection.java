package dev.postern.agent.browser;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Requirement;
import dev.postern.proto.Settings;
import dev.postern.proto.Step;
import dev.postern.proto.Verdict;
import dev.postern.support.document.Labels;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The review phase: each requirement in a fresh context, then the built-in checks. */
public final class Inspection {
  private final Site site;
  private final Journal journal;
  private final PhaseLog log;
  private final Supplier<Optional<Integer>> appExitCode;
  private final Consumer<Finding> findings;
  private final BuiltinChecks checks;

  /** Findings are handed over one by one, so that a job that is stopped keeps those it has. */
  public Inspection(
      Site site,
      Journal journal,
      PhaseLog log,
      Supplier<Optional<Integer>> appExitCode,
      Consumer<Finding> findings) {
    this.site = site;
    this.journal = journal;
    this.log = log;
    this.appExitCode = appExitCode;
    this.findings = findings;
    this.checks = new BuiltinChecks(site, log);
  }

  public void run(Browser browser, Settings settings) throws JobFailure, IOException {
    List<Requirement> requirements = settings.getRequirementsList();
    Recorder recorder =
        new Recorder(browser, site, journal, checks, Set.copyOf(settings.getRecordList()));
    try {
      for (int index = 0; index < requirements.size(); index++) {
        Finding finding =
            check(
                recorder,
                requirements.get(index),
                ProjectFile.idOf(requirements.get(index), index));
        log.note(
            finding.getId()
                + " is "
                + Labels.of(finding.getVerdict())
                + ". "
                + finding.getDetail());
        findings.accept(finding);
      }
      List<String> evidence = checks.sawHome() ? List.of() : visitHome(recorder);
      appExitCode
          .get()
          .ifPresent(code ->
              checks.serverError(
                  "The application exited with code " + code + " during the review."));
      checks.findings(evidence).forEach(findings);
    } catch (PlaywrightException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
          "The browser failed: " + PlaywrightErrors.summary(e));
    }
  }

  private Finding check(Recorder recorder, Requirement requirement, String id)
      throws JobFailure, IOException {
    Finding.Builder finding =
        Finding.newBuilder()
            .setId(id)
            .setText(requirement.getText())
            .setBlocking(!requirement.hasBlocking() || requirement.getBlocking());
    int count = requirement.getStepsCount();
    if (count == 0) {
      return finding
          .setVerdict(Verdict.VERDICT_UNVERIFIED)
          .setDetail("It has no steps, and this runner has no model to work them out.")
          .build();
    }
    Tab tab = recorder.open();
    Steps steps = new Steps(tab, site, journal);
    int taken = 0;
    try {
      for (Step step : requirement.getStepsList()) {
        // The kind alone: a value could be a password, for a field that is never found.
        log.note(
            id + ", step " + ++taken + ": " + step.getActionCase().name().toLowerCase(Locale.ROOT));
        steps.take(step);
      }
      finding
          .setVerdict(Verdict.VERDICT_MET)
          .setDetail(count == 1 ? "Its step held." : "All " + count + " steps held.");
    } catch (StepFailure e) {
      requireWorking(tab);
      finding.setVerdict(e.verdict()).setStep(taken).setDetail(e.detail());
      screenshotIfPossible(tab, steps, id + "-" + Labels.of(e.verdict()));
    }
    return finding.addAllEvidence(steps.evidence()).addAllEvidence(recorder.close(tab, id)).build();
  }

  /** The built-in checks cover the home page even when no requirement opens it. */
  private List<String> visitHome(Recorder recorder) throws JobFailure, IOException {
    log.note("Opening / for the built-in checks");
    Tab tab = recorder.open();
    Steps steps = new Steps(tab, site, journal);
    try {
      tab.open(site.absolute("/"));
    } catch (PlaywrightException e) {
      requireWorking(tab);
      // An API may answer / with no content or with a file, which is no error.
      if (!PlaywrightErrors.summary(e).matches(".*(ERR_ABORTED|Download is starting).*")) {
        checks.serverError("The page / did not load: " + PlaywrightErrors.summary(e));
      }
    }
    screenshotIfPossible(tab, steps, "home");
    return Stream.concat(steps.evidence().stream(), recorder.close(tab, "home").stream()).toList();
  }

  private void screenshotIfPossible(Tab tab, Steps steps, String name)
      throws JobFailure, IOException {
    try {
      if (!tab.isBlank()) {
        steps.screenshot(name, false);
      }
    } catch (StepFailure | PlaywrightException e) {
      requireWorking(tab);
      log.note("No screenshot could be taken: " + PlaywrightErrors.summary(e));
    }
  }

  /** A dead renderer says nothing about the application, so it is a failure and not a finding. */
  private static void requireWorking(Tab tab) throws JobFailure {
    if (tab.isBroken()) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_CRASHED,
          "The browser, or its process for the page, ended during the review.");
    }
  }
}
