package dev.postern.agent;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.agent.app.Application;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.Chromium;
import dev.postern.agent.browser.Inspection;
import dev.postern.agent.browser.SeenSecrets;
import dev.postern.agent.browser.Site;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.Repository;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.plan.Plan;
import dev.postern.agent.plan.Planner;
import dev.postern.agent.plan.ProjectFiles;
import dev.postern.agent.plan.ProjectSettings;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.support.job.Failures;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Secrets;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The sandbox's one job, phase by phase. */
final class Review {
  private final Surroundings surroundings;
  private final Journal journal;
  private final Shim shim;
  private final Chromium chromium;
  private final SeenSecrets seen = new SeenSecrets();
  private final List<Finding> findings = new CopyOnWriteArrayList<>();

  @GuardedBy("this")
  private @Nullable Thread thread;

  /** Gets the application's shim and the browser going, neither of which needs the job. */
  Review(Surroundings surroundings) throws IOException, InterruptedException {
    this.surroundings = surroundings;
    journal = new Journal(Files.createDirectories(surroundings.layout().agent().resolve("files")));
    shim = Shim.open(surroundings.layout().app());
    chromium = Chromium.launch(surroundings);
  }

  Journal journal() {
    return journal;
  }

  synchronized void start(Assignment assignment) {
    if (thread == null) {
      thread = Thread.ofPlatform().name("review").daemon().start(() -> run(assignment));
    }
  }

  synchronized void stop() {
    if (thread == null) {
      journal.finish(Finished.newBuilder());
    } else {
      thread.interrupt();
    }
  }

  private void run(Assignment assignment) {
    Optional<Failure> failure = Optional.empty();
    try {
      phases(assignment);
    } catch (JobFailure e) {
      failure = Optional.of(e.in(journal.phase()));
    } catch (InterruptedException _) {
      failure =
          Optional.of(
              Failures.of(
                  journal.phase(), FailureClass.FAILURE_CLASS_CANCELLED, "The job was stopped."));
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
    Finished.Builder finished =
        Finished.newBuilder()
            .addAllFindings(findings)
            .addAllSeenSecrets(seen.all())
            .setSeenSecretsOverflowed(seen.overflowed());
    failure.ifPresent(finished::setFailure);
    journal.finish(finished);
  }

  private void phases(Assignment assignment) throws JobFailure, IOException, InterruptedException {
    SandboxLayout layout = surroundings.layout();
    Path source = Files.createDirectories(layout.workspace().resolve("source"));

    PhaseLog checkoutLog = journal.begin(Phase.PHASE_CHECKOUT);
    Checkout checkout = new Checkout(surroundings, assignment, checkoutLog);
    Repository repository = checkout.into(source);
    journal.commit(repository.commit());
    Settings settings = ProjectSettings.of(assignment, repository, checkout, checkoutLog);
    if (settings.hasRuntime()
        && !assignment.getRuntime().isEmpty()
        && !settings.getRuntime().equals(assignment.getRuntime())) {
      journal.needRuntime(settings.getRuntime());
      return;
    }
    if (settings.hasRuntime() && assignment.getRuntime().isEmpty()) {
      checkoutLog.note(
          "The local driver uses this machine's programs in place of "
              + settings.getRuntime()
              + ".");
    }
    Plan plan = Planner.plan(settings, new ProjectFiles(source));
    Application application = Application.prepare(surroundings, assignment, plan, shim);
    journal.announce(checkoutLog);
    if (chromium.hasFailed()) {
      // Said now, so that nobody waits for an install first.
      chromium.awaitReady(journal.begin(Phase.PHASE_BROWSER));
    }

    PhaseLog setupLog = journal.begin(Phase.PHASE_SETUP);
    application.setUp(setupLog);

    // The application's output goes to this log until the job ends.
    PhaseLog startLog = journal.begin(Phase.PHASE_START);
    shim.sendOutputTo(startLog);
    journal.announce(setupLog);
    int port = application.start(startLog);

    chromium.awaitReady(journal.begin(Phase.PHASE_BROWSER));

    var site =
        new Site(
            port,
            assignment.getAllowOtherOrigins(),
            application.variables(),
            Secrets.parts(application.secrets()),
            seen,
            assignment.getCoverList());
    var inspection =
        new Inspection(
            site, journal, journal.begin(Phase.PHASE_REVIEW), application::exitCode, findings::add);
    chromium.use(browser -> inspection.run(browser, settings));
  }
}
