package dev.postern.agent.tasks;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import dev.postern.agent.actions.ActionQueue;
import dev.postern.agent.actions.WorkspaceActions;
import dev.postern.agent.app.Application;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.AppUnderTest;
import dev.postern.agent.browser.BrowserReview;
import dev.postern.agent.browser.Chromium;
import dev.postern.agent.browser.Cover;
import dev.postern.agent.browser.SeenSecrets;
import dev.postern.agent.cache.CacheSaver;
import dev.postern.agent.cache.CacheStaging;
import dev.postern.agent.cache.DependencyCache;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.FixBranch;
import dev.postern.agent.checkout.HistoryHint;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.masking.Redactor;
import dev.postern.agent.network.Network;
import dev.postern.agent.plan.Plan;
import dev.postern.agent.plan.Planner;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.agent.plan.ProjectSettings;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.GitHistory;
import dev.postern.proto.Phase;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.Repair;
import dev.postern.proto.agent.Workload;
import dev.postern.support.job.Builtin;
import dev.postern.support.job.Failures;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Workloads;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The sandbox's one job, phase by phase. */
public final class JobRunner {
  /** A volume with less room than this is full, for any build's purposes. */
  private static final long FULL_BYTES = 1 << 20;

  private final SandboxContext surroundings;
  private final Journal journal;
  private final Shim shim;
  private final SeenSecrets seen;
  private final List<Finding> findings = new CopyOnWriteArrayList<>();
  private String withheld = "";
  private GitHistory history = GitHistory.GIT_HISTORY_NONE;
  private final BrowserAndNetwork equipment;
  private final CacheStaging staging;
  private final ActionQueue desks;
  private volatile Optional<DependencyCache> dependencies = Optional.empty();

  @GuardedBy("this")
  private @Nullable Thread thread;

  public JobRunner(
      SandboxContext surroundings,
      Journal journal,
      Shim shim,
      BrowserAndNetwork equipment,
      CacheStaging staging) {
    this.equipment = equipment;
    this.staging = staging;
    this.surroundings = surroundings;
    this.journal = journal;
    this.shim = shim;
    seen = new SeenSecrets(journal::markLogs);
    desks =
        new ActionQueue(
            journal,
            () ->
                ActResponse.newBuilder()
                    .addAllSeenSecrets(seen.all())
                    .setSeenSecretsOverflowed(seen.overflowed())
                    .build());
  }

  public ActionQueue desks() {
    return desks;
  }

  public synchronized void start(Assignment assignment) {
    if (thread == null) {
      thread = Thread.ofPlatform().name("review").daemon().start(() -> run(assignment));
    }
  }

  public Optional<DependencyCache> dependencies() {
    return dependencies;
  }

  public synchronized void stop() {
    if (thread == null) {
      journal.finish(Finished.newBuilder());
    } else {
      thread.interrupt();
    }
  }

  private void run(Assignment assignment) {
    Optional<Failure> failure = Optional.empty();
    try {
      BrowserAndNetwork.Kit kit = equipment.launch(assignment);
      Network network = kit.network();
      network.admit(assignment);
      try {
        phases(assignment, network, kit.chromium());
      } catch (JobFailure e) {
        throw diagnosed(e, network);
      }
    } catch (JobFailure e) {
      failure = Optional.of(e.in(journal.phase()));
    } catch (InterruptedException _) {
      failure =
          Optional.of(
              JobFailure.unquoted(FailureClass.FAILURE_CLASS_CANCELLED, "The job was stopped.")
                  .in(journal.phase()));
    } catch (IOException | RuntimeException e) {
      // Not logged here: the text may be the job's, and a pod's log does not pass the gate.
      failure =
          Optional.of(
              Failures.of(
                  journal.phase(),
                  FailureClass.FAILURE_CLASS_INTERNAL_ERROR,
                  "The agent failed: " + e));
    }
    shim.drain();
    if (!seen.seal()) {
      journal.cutLogsAtMark(
          "The rest is withheld: the browser's headers could not all be read, so it may hold a cookie that cannot be masked.");
    }
    Finished.Builder finished =
        Finished.newBuilder()
            .addAllFindings(findings)
            .addAllSeenSecrets(seen.all())
            .setSeenSecretsOverflowed(seen.overflowed())
            .setKilled(
                shim.isGone()
                    || failure
                        .filter(known ->
                            known.getFailureClass() == FailureClass.FAILURE_CLASS_BROWSER_CRASHED)
                        .isPresent());
    failure.ifPresent(finished::setFailure);
    // After a session or a fix, the workspace is no longer the commit's own.
    if (failure.isEmpty() && !assignment.hasSession() && !assignment.hasRepair()) {
      dependencies.flatMap(DependencyCache::claim).ifPresent(finished::setCacheClaim);
    }
    journal.finish(finished);
  }

  /** Adds what the sandbox knows of the cause, which the failed command could not. */
  private JobFailure diagnosed(JobFailure failure, Network network) throws IOException {
    if (ranOutOfMemory()) {
      return outOfMemory();
    }
    shim.drain();
    if (Files.getFileStore(surroundings.layout().workspace()).getUsableSpace() < FULL_BYTES
        || Ascii.toLowerCase(journal.tail()).contains("no space left on device")) {
      return new JobFailure(
          FailureClass.FAILURE_CLASS_DISK_LIMIT,
          failure.getMessage() + " The workspace reached its disk limit.");
    }
    String hint =
        journal.phase() == Phase.PHASE_SETUP || journal.phase() == Phase.PHASE_START
            ? HistoryHint.after(journal.tail(), history)
            : "";
    String causes = network.refusals().diagnosis() + hint;
    return new JobFailure(
        failure.failureClass(),
        failure.getMessage().replaceFirst("(?<![.?])$", causes.isEmpty() ? "" : ".")
            + causes
            + withheld,
        (failure.summary() + hint + withheld).stripLeading());
  }

  /** On a shared machine the count of kills is not the sandbox's own. */
  private boolean ranOutOfMemory() {
    return surroundings.kind() == SandboxKind.POD && shim.ranOutOfMemory();
  }

  private static JobFailure outOfMemory() {
    return JobFailure.unquoted(
        FailureClass.FAILURE_CLASS_OUT_OF_MEMORY, "The app container ran out of memory.");
  }

  private void phases(Assignment offered, Network network, Chromium chromium)
      throws JobFailure, IOException, InterruptedException {
    chromium.openSpare();
    Path source = Files.createDirectories(surroundings.layout().workspace().resolve("source"));

    Repair repair = offered.getRepair();
    PhaseLog checkoutLog =
        journal.begin(repair.getPush() ? Phase.PHASE_PUSH : Phase.PHASE_CHECKOUT);
    Checkout checkout = new Checkout(surroundings, offered, network, checkoutLog);
    if (offered.hasRepair() && isPushed(checkout.toFix(), repair)) {
      return;
    }
    Repository repository = checkout.into(source);
    history = checkout.history();
    journal.commit(repository.commit());
    Optional<ByteString> patch =
        repair.getPatch().isEmpty()
            ? Optional.empty()
            : Optional.of(checkout.toFix().apply(repository, source));
    ProjectSettings project =
        ProjectSettings.of(
            offered,
            repository,
            checkout,
            source,
            surroundings.layout().agent().resolve("inputs"),
            checkoutLog);
    ProjectFiles checkedOut = new ProjectFiles(source);
    Plan plan =
        offered.hasRepair()
            ? ValidateFixTask.plan(project.settings(), checkedOut)
            : Planner.plan(project.settings(), checkedOut);
    Settings settings = plan.settings();
    if (!plan.detected().isEmpty()) {
      checkoutLog.note(plan.detected());
    }
    String runtime =
        settings.hasRuntime()
            ? settings.getRuntime()
            : plan.runtime().choose(offered.getRuntime(), offered.getRuntimesList());
    if (!runtime.equals(offered.getRuntime())) {
      if (!offered.getRuntime().isEmpty()) {
        journal.needRuntime(runtime);
        return;
      }
      checkoutLog.note(
          "The local driver uses this machine's programs in place of " + runtime + ".");
    }
    journal.planned(
        offered.hasSession() || offered.hasRepair()
            ? Workload.newBuilder().setVerdicts(1).build()
            : Workloads.of(settings));
    Assignment assignment = forCommit(offered, checkout, repository);
    var cache =
        new DependencyCache(
            surroundings,
            assignment,
            settings,
            repository,
            staging,
            new CacheSaver(surroundings, assignment, shim, seen));
    dependencies = Optional.of(cache);
    cache.ask(journal, checkout, !withheld.isEmpty());

    network.awaitPolicy(checkoutLog::note);
    Application application =
        new Application(surroundings, assignment, network, settings, source, shim);
    journal.announce(checkoutLog);
    if (chromium.hasFailed() && !offered.hasRepair()) {
      // Said now, so that nobody waits for an install first.
      chromium.awaitReady(journal.begin(Phase.PHASE_BROWSER));
    }

    PhaseLog setupLog = journal.begin(Phase.PHASE_SETUP);
    boolean installed = cache.restore(checkout, setupLog);
    network.endCheckout(assignment.getClientCertificatesCount() > 0);
    if (installed) {
      setupLog.note("Setup is skipped, as cache.skipSetup asks.");
    } else {
      cache.orAfresh(
          application,
          setupLog,
          false,
          () -> {
            application.setUp(setupLog);
            return true;
          });
    }

    Redactor redactor = new Redactor(assignment, seen::all);
    Cover cover = new Cover(assignment.getCoverList(), seen, redactor);
    desks.cutAnswersWith(redactor);
    WorkspaceActions workshop =
        new WorkspaceActions(surroundings.layout(), shim, application, source, redactor);
    if (assignment.hasRepair()) {
      findings.add(
          new ValidateFixTask(repair, settings.getValidate(), journal, application, workshop)
              .run(patch, desks));
      return;
    }

    // The application's output goes to this log until the job ends.
    PhaseLog startLog = journal.begin(Phase.PHASE_START);
    shim.sendOutputTo(startLog);
    journal.announce(setupLog);
    Optional<Integer> port = start(assignment, application, cache, startLog);

    PhaseLog browserLog = journal.begin(Phase.PHASE_BROWSER);
    chromium.awaitReady(browserLog);
    PhaseLog reviewLog = journal.begin(Phase.PHASE_REVIEW);
    journal.announce(browserLog);
    SessionActions.Visits visits =
        (opened, files) ->
            new BrowserReview(
                new AppUnderTest(
                    HostAndPort.fromParts(network.appHost(), opened),
                    application.listeners(),
                    new AccessRules(assignment, project, plan, application.variables())
                        .access(checkedOut, application.servicePorts()),
                    redactor,
                    seen,
                    cover),
                settings,
                files,
                journal,
                reviewLog,
                application,
                Optional.of(desks).filter(_ -> assignment.getModel()));
    if (assignment.hasSession()) {
      new SessionActions(
              new SessionActions.Parts(
                  assignment,
                  settings,
                  journal,
                  shim,
                  application,
                  workshop,
                  chromium,
                  startLog,
                  surroundings.layout().agent().resolve("inputs"),
                  redactor),
              port,
              project.files(),
              visits)
          .run(desks);
    } else {
      visits
          .on(port.orElseThrow(), project.files())
          .run(chromium, finding -> findings.add(explained(finding, network)));
    }
    if (ranOutOfMemory()) {
      throw outOfMemory();
    }
  }

  /** Pushes if this is the sandbox for it, and says whether the branch now has the fix. */
  private boolean isPushed(FixBranch branch, Repair repair)
      throws JobFailure, IOException, InterruptedException {
    Optional<String> earlier;
    try {
      earlier = branch.pushedEarlier();
    } catch (JobFailure e) {
      // This sandbox has only the credentials to write, so those are what was refused.
      throw repair.getPush() && e.failureClass() == FailureClass.FAILURE_CLASS_GIT_ACCESS_DENIED
          ? new JobFailure(FailureClass.FAILURE_CLASS_PUSH_REJECTED, String.valueOf(e.getMessage()))
          : e;
    }
    Optional<String> pushed =
        earlier.isEmpty() && repair.getPush() ? Optional.of(branch.push()) : earlier;
    pushed.ifPresent(commit -> {
      journal.note((earlier.isPresent() ? "An earlier attempt pushed " : "Pushed ") + commit);
      journal.pushed(commit);
      if (!repair.getPush()) {
        findings.add(ValidateFixTask.finding(0).build());
      }
    });
    return pushed.isPresent();
  }

  /** Returns its port, which only a session can do without. */
  private Optional<Integer> start(
      Assignment assignment, Application application, DependencyCache cache, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    try {
      return Optional.of(cache.orAfresh(application, log, true, () -> application.start(log)));
    } catch (JobFailure e) {
      if (!assignment.getSession().getEvenIfBroken() || !application.canRun()) {
        throw e;
      }
      shim.drain();
      log.note(e.getMessage());
      return Optional.empty();
    }
  }

  /** Adds what the sandbox refused or withheld, to a finding that may follow from it. */
  private Finding explained(Finding finding, Network network) {
    boolean unrelated =
        finding.getVerdict() == Verdict.VERDICT_MET
            || (!finding.getBlocking()
                && Builtin.withId(finding.getId())
                    .filter(check -> check != Builtin.FAILED_REQUESTS)
                    .isPresent());
    return unrelated
        ? finding
        : finding.toBuilder()
            .setSummary((finding.getSummary() + withheld).stripLeading())
            .setDetail(finding.getDetail() + network.refusals().diagnosis() + withheld)
            .build();
  }

  /**
   * Anyone can put a commit in a repository by way of a pull request, so being there earns no
   * secret.
   */
  private Assignment forCommit(Assignment offered, Checkout checkout, Repository repository)
      throws JobFailure, IOException, InterruptedException {
    Assignment bare = AssignedSecrets.withheld(offered);
    if (offered.getAllowForkSecrets()
        || offered.hasSnapshot()
        || bare.equals(offered)
        || checkout.isOwn(repository)) {
      return offered;
    }
    withheld =
        " The commit is on no branch or tag of the repository, so it got no secrets; see allow.forkSecrets.";
    journal.note(withheld.strip());
    return bare;
  }
}
