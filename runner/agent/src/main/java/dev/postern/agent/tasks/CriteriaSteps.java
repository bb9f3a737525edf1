package dev.postern.agent.tasks;

import dev.postern.agent.browser.review.ModelAccess;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.plan.StepAuthor;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.Weight;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CriteriaQuery;
import dev.postern.proto.agent.Criterion;
import dev.postern.proto.agent.Desk;
import dev.postern.support.job.Findings;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Checks a pull request's acceptance criteria. They come after every other verdict, so that what
 * their steps do to the application's data can change none.
 */
record CriteriaSteps(AppSteps app) {
  /** Where GitHub and GitLab look for them. */
  private static final Pattern TEMPLATES =
      Pattern.compile(
          "(?i)(\\.github/|\\.gitlab/|docs/)?(pull_request|merge_request|issue)_templates?(/[^/]+)?\\.(md|txt)");

  private static final int MAX_TEMPLATES = 20;
  private static final int MAX_TEMPLATE_BYTES = 64 * 1024;

  /** Empty if no criteria are wanted. To be called while the git server can still be reached. */
  static Optional<CriteriaQuery> query(SourceSteps source, Settings settings)
      throws JobFailure, IOException, InterruptedException {
    Assignment assignment = source.job().assignment();
    if (!assignment.getCriteria() || settings.getCriteria() == Weight.WEIGHT_OFF) {
      return Optional.empty();
    }
    CriteriaQuery.Builder query =
        CriteriaQuery.newBuilder()
            .setBlocking(settings.getCriteria() == Weight.WEIGHT_BLOCKING)
            .setTrusted(
                !assignment.hasSnapshot()
                    && (assignment.getAllowForkSecrets()
                        || source.checkout().isOwn(source.repository())));
    Repository base = source.checkout().base().orElse(source.repository());
    for (String path : base.files(TEMPLATES).keySet().stream().limit(MAX_TEMPLATES).toList()) {
      base.text(path, MAX_TEMPLATE_BYTES).ifPresent(query::addTemplates);
    }
    return Optional.of(query.build());
  }

  /** Asks the controller for the criteria, checks them, and returns them. */
  List<Criterion> run(CriteriaQuery query) throws JobFailure, IOException, InterruptedException {
    Job job = app.job();
    PhaseLog log = job.journal().begin(Phase.PHASE_CRITERIA);
    List<Criterion> criteria =
        job.actions()
            .serve(Desk.newBuilder().setCriteria(query), _ -> ActResponse.getDefaultInstance())
            .getCriteriaList();
    job.journal().plannedMore(criteria.size());
    check(criteria, job.model(), log);
    return criteria;
  }

  /** Adds a finding for each, in their order. */
  void check(List<Criterion> criteria, Optional<ModelAccess> model, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    Job job = app.job();
    Set<String> taken =
        job.outcome().findings().stream().map(Finding::getId).collect(Collectors.toSet());
    List<Finding> all = new ArrayList<>();
    for (Criterion criterion : criteria) {
      String id = criterion.getId();
      while (!taken.add(id)) {
        id = "pr-" + id;
      }
      all.add(blank(criterion, id));
    }
    List<Finding> open = all.stream().filter(each -> each.getVerdictValue() == 0).toList();
    Map<String, Finding> settled = new HashMap<>();
    try {
      if (!open.isEmpty()) {
        app.review(StepAuthor.CRITERION, Map.of(), model, log, Optional.empty())
            .checkCriteria(job.chromium(), open, each -> settled.put(each.getId(), each));
      }
    } catch (JobFailure e) {
      // The other verdicts stand, though a criterion's login has fewer secrets than theirs.
      if (e.failureClass() != FailureClass.FAILURE_CLASS_LOGIN_FAILED
          && e.failureClass() != FailureClass.FAILURE_CLASS_BROWSER_CRASHED) {
        throw e;
      }
      open.forEach(each ->
          settled.putIfAbsent(
              each.getId(),
              each.toBuilder()
                  .clearForPerson()
                  .setVerdict(Verdict.VERDICT_UNVERIFIED)
                  .setSummary(e.summary())
                  .setDetail(e.getMessage())
                  .build()));
    }
    all.forEach(each -> job.outcome().add(leftToPerson(settled.getOrDefault(each.getId(), each))));
  }

  /** The mark stays only where no browser has settled the criterion after all. */
  private static Finding leftToPerson(Finding finding) {
    if (!finding.getForPerson() || finding.getVerdict() != Verdict.VERDICT_UNVERIFIED) {
      return finding.toBuilder().clearForPerson().build();
    }
    Finding.Builder marked = finding.toBuilder().setBlocking(false);
    return (finding.getText().isEmpty()
            ? marked
            : Findings.unquoted(marked, "No browser can show this."))
        .build();
  }

  /**
   * It has no verdict if a browser is to give it one. One that would block is tried even if it is
   * marked as for a person, so that a single wrong answer of the model cannot pass a branch.
   */
  private Finding blank(Criterion criterion, String id) {
    boolean blocks = app.project().settings().getCriteria() == Weight.WEIGHT_BLOCKING;
    Finding.Builder finding =
        Finding.newBuilder()
            .setId(id)
            .setText(criterion.getText())
            .setSource(criterion.getSource())
            .setForPerson(criterion.getForPerson())
            .setBlocking(blocks);
    if (!criterion.getProblem().isEmpty() || (criterion.getForPerson() && !blocks)) {
      finding
          .setVerdict(Verdict.VERDICT_UNVERIFIED)
          .setSummary(criterion.getProblem())
          .setDetail((criterion.getProblem() + " " + criterion.getDetail()).strip());
    }
    return finding.build();
  }
}
