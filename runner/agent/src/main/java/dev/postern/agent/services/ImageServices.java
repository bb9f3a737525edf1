package dev.postern.agent.services;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.Times;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Service;
import dev.postern.proto.agent.ServiceStatus;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.Services;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Starts a job's services that have images, and says when they are ready or have failed. Only the
 * job's thread uses it. A message names a service and quotes nothing that the service wrote.
 */
public final class ImageServices {
  private static final Duration POLL = Duration.ofMillis(20);

  /** How long the kubelet may take to say that a container has ended. */
  private static final Duration STATUS_LAG = Duration.ofSeconds(5);

  private final SandboxContext sandbox;
  private final Journal journal;
  private final ServiceReports reports;
  private final List<Service> services = new ArrayList<>();
  private final List<String> logNames = new ArrayList<>();
  private final Set<Service> ready = new HashSet<>();

  public ImageServices(SandboxContext sandbox, Journal journal, ServiceReports reports) {
    this.sandbox = sandbox;
    this.journal = journal;
    this.reports = reports;
  }

  /**
   * Returns at once, so that the services start while the setup runs. It reads the checkout, so
   * none of the branch's code may have run.
   */
  public void start(List<Service> completed, Path source) throws JobFailure, IOException {
    Path checkout = source.toRealPath();
    for (Service service : completed) {
      int index = services.size();
      ArtifactKind kind = ArtifactKind.ARTIFACT_KIND_LOG;
      logNames.add(Artifacts.plainName("service-" + service.getName() + ".log", kind, logNames));
      PhaseLog log = journal.open(logNames.getLast(), kind);
      reports.add(log);
      services.add(service);
      if (sandbox.kind() == SandboxKind.PROCESS) {
        new LocalLauncher(sandbox, reports, checkout).start(index, service, log);
      } else {
        fillVolumes(index, new ServiceFiles(service, checkout));
      }
    }
    if (sandbox.kind() == SandboxKind.POD && !services.isEmpty()) {
      Files.createFile(sandbox.layout().startSignal());
    }
  }

  private void fillVolumes(int index, ServiceFiles files) throws JobFailure, IOException {
    List<String> volumes = files.service().getVolumesList();
    for (int volume = 0; volume < volumes.size(); volume++) {
      files.fill(
          Services.Volume.parse(volumes.get(volume)),
          sandbox.layout().services().resolve(SandboxLayout.serviceVolume(index, volume)));
    }
  }

  /** Each service gets the timeout from when it starts, which leaves out the pull of its image. */
  public void awaitReady(Duration timeout) throws JobFailure, InterruptedException {
    for (int index = 0; index < services.size(); index++) {
      Service service = services.get(index);
      if (ready.contains(service)) {
        continue;
      }
      for (long since = System.nanoTime(); !isReady(index); Thread.sleep(POLL)) {
        requireNoneEnded();
        since = reports.statusOf(index).getStarted() ? since : System.nanoTime();
        if (System.nanoTime() - since > timeout.toNanos()) {
          throw failure(index, "was not ready after " + Times.format(timeout) + ": " + lack(index));
        }
      }
      ready.add(service);
      journal.note("The service " + service.getName() + " is ready.");
    }
    requireNoneEnded();
  }

  private boolean isReady(int index) {
    Service service = services.get(index);
    ServiceStatus status = reports.statusOf(index);
    if (service.getOnce()) {
      return status.hasExitCode() && status.getExitCode() == 0;
    }
    // An open port needs no word from the kubelet, which takes a second longer.
    return (status.getHealthy() || (service.hasPort() && service.getHealthcheckCount() == 0))
        && (!service.hasPort() || Readiness.answers(service));
  }

  private String lack(int index) {
    Service service = services.get(index);
    if (service.getOnce()) {
      return "it had not exited";
    }
    return service.hasPort() && !Readiness.answers(service)
        ? "nothing answered on port " + service.getPort()
        : "its healthcheck had not passed";
  }

  /** Throws if a service has ended, which may be the true cause of whatever else went wrong. */
  public void requireRunning() throws JobFailure, InterruptedException {
    for (int index = 0; index < services.size(); index++) {
      Service service = services.get(index);
      if (ready.contains(service) && service.hasPort() && !service.getOnce()) {
        long since = System.nanoTime();
        while (!Readiness.isOpen(service.getPort())) {
          requireNoneEnded();
          if (System.nanoTime() - since > STATUS_LAG.toNanos()) {
            throw failure(index, "has closed its port " + service.getPort());
          }
          Thread.sleep(POLL);
        }
      }
    }
    requireNoneEnded();
  }

  private void requireNoneEnded() throws JobFailure {
    for (int index = 0; index < services.size(); index++) {
      Service service = services.get(index);
      ServiceStatus status = reports.statusOf(index);
      if (status.getOutOfMemory()) {
        String limit = status.getMemoryLimit();
        throw JobFailure.unquoted(
            FailureClass.FAILURE_CLASS_OUT_OF_MEMORY,
            "The service %s ran out of memory%s."
                .formatted(service.getName(), limit.isEmpty() ? "" : "; its limit is " + limit));
      }
      if (status.hasExitCode() && !(service.getOnce() && status.getExitCode() == 0)) {
        String when = ready.contains(service) ? " while the job ran" : " before it was ready";
        throw failure(index, "exited with code " + status.getExitCode() + when);
      }
    }
  }

  private JobFailure failure(int index, String problem) {
    Service service = services.get(index);
    return JobFailure.unquoted(
        FailureClass.FAILURE_CLASS_SERVICE_FAILED,
        "The service %s (%s) %s. Its log is %s."
            .formatted(service.getName(), service.getImage(), problem, logNames.get(index)));
  }
}
