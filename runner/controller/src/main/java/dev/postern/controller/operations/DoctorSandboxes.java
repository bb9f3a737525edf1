package dev.postern.controller.operations;

import dev.postern.controller.admission.Profile;
import dev.postern.controller.jobs.AttemptDependencies;
import dev.postern.controller.sandbox.AgentLink;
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
final class DoctorSandboxes {
  private static final Duration LIFETIME = Duration.ofMinutes(10);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration DIAL = Duration.ofSeconds(30);

  private final AttemptDependencies services;
  private final SandboxDriver driver;
  private volatile String current = "";

  DoctorSandboxes(AttemptDependencies services) {
    this.services = services;
    driver = services.driver();
  }

  boolean owns(String sandbox) {
    return sandbox.equals(current);
  }

  void run(Profile profile, DiagnoseRequest checks, Consumer<Check> report)
      throws IOException, InterruptedException {
    Instant now = services.host().clock().instant();
    var request =
        new SandboxDriver.Request(
            "postern-doctor-" + Ids.next(),
            profile,
            checks.getAssignment().getRuntime(),
            now,
            now.plus(LIFETIME));
    String name = ("runtime " + request.runtime()).strip();
    current = request.name();
    try {
      Assignment assignment = driver.equip(checks.getAssignment(), request);
      while (driver.create(request).isPresent()) {
        Thread.sleep(Duration.ofSeconds(1));
      }
      try (AgentLink link = dial(request.name())) {
        link.diagnose(checks.toBuilder().setAssignment(assignment).build(), report);
      }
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
      current = "";
      driver.remove(request.name());
    }
  }

  private AgentLink dial(String sandbox) throws JobFailure, IOException, InterruptedException {
    for (long readyAt = System.nanoTime(); ; Thread.sleep(POLL)) {
      if (SandboxDriver.alive(driver.observe(sandbox)) instanceof SandboxDriver.State.Ready ready) {
        AgentLink link = new AgentLink(ready.agent(), ready.pin(), services.identity());
        try {
          var _ = link.identify(sandbox);
          return link;
        } catch (AgentLink.Broken e) {
          link.close();
          if (System.nanoTime() - readyAt > DIAL.toNanos()) {
            throw e;
          }
        }
      } else {
        readyAt = System.nanoTime();
      }
    }
  }
}
