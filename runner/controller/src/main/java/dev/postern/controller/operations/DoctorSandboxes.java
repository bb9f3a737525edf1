package dev.postern.controller.operations;

import dev.postern.controller.admission.Profile;
import dev.postern.controller.jobs.AttemptDependencies;
import dev.postern.controller.sandbox.AgentLink;
import dev.postern.controller.sandbox.Lease;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.Check;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.DiagnoseRequest;
import dev.postern.support.Ids;
import dev.postern.support.job.Checks;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** Starts a sandbox as a job would, has its agent run the checks, and removes it. */
record DoctorSandboxes(AttemptDependencies dependencies) {
  private static final Duration LIFETIME = Duration.ofMinutes(10);

  private static final Duration DIAL = Duration.ofSeconds(30);

  void run(Profile profile, DiagnoseRequest checks, Consumer<Check> report)
      throws IOException, InterruptedException {
    Instant now = dependencies.process().clock().instant();
    var request =
        new SandboxDriver.Request(
            "postern-doctor-" + Ids.next(),
            profile,
            checks.getAssignment().getRuntime(),
            now,
            now.plus(LIFETIME));
    String name = ("runtime " + request.runtime()).strip();
    Lease lease = dependencies.sandboxes().acquire(request.name());
    try {
      Assignment assignment = dependencies.driver().equip(checks.getAssignment(), request);
      while (lease.create(request).isPresent()) {
        Thread.sleep(Duration.ofSeconds(1));
      }
      lease
          .awaitAgent(DIAL, () -> true)
          .diagnose(checks.toBuilder().setAssignment(assignment).build(), report);
    } catch (JobFailure e) {
      report.accept(Checks.failed(name, e));
    } catch (AgentLink.Broken e) {
      report.accept(
          Checks.failed(
              name,
              "The controller cannot talk to the sandbox's agent: " + e.getMessage(),
              "Let the controller reach port "
                  + SandboxLayout.POD_PORT
                  + " of sandbox pods, outside any mesh."));
    } finally {
      lease.release();
    }
  }
}
