package dev.postern.controller.sandbox;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.Profile;
import dev.postern.proto.Check;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Isolation;
import dev.postern.proto.Service;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.ServiceStatus;
import dev.postern.support.Signal;
import dev.postern.support.job.JobFailure;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Makes and removes sandboxes by name, for the {@link SandboxRegistry}. Any thread may call it. */
public interface SandboxDriver extends Closeable {
  /**
   * A sandbox to make.
   *
   * @param services those that have images, with their secrets
   * @param askedAt when it was first wanted
   * @param deadline for a backstop that works when the controller does not
   * @param job empty for a sandbox that no job waits for
   */
  record Request(
      String name,
      Profile profile,
      String runtime,
      List<Service> services,
      Instant askedAt,
      Instant deadline,
      String job) {
    public Request(
        String name,
        Profile profile,
        String runtime,
        List<Service> services,
        Instant askedAt,
        Instant deadline) {
      this(name, profile, runtime, services, askedAt, deadline, "");
    }

    public Request(
        String name, Profile profile, String runtime, Instant askedAt, Instant deadline) {
      this(name, profile, runtime, List.of(), askedAt, deadline);
    }

    public Request forJob(String id) {
      return new Request(name, profile, runtime, services, askedAt, deadline, id);
    }

    @Override
    public String toString() {
      return "Request[" + name + "]";
    }
  }

  /** How a sandbox is doing. */
  sealed interface State {
    /** {@code waiting} is unspecified while nothing is amiss. */
    record Starting(Waiting waiting) implements State {}

    /** {@code pin} is the agent's key, when the driver has a safe way to learn it. */
    record Ready(HostAndPort agent, Optional<String> pin) implements State {}

    /** Trying again would not help. */
    record Failed(FailureClass failureClass, String message) implements State {}

    /** Trying again might. */
    record Lost(String reason) implements State {}
  }

  Isolation isolation();

  /** Adds the metrics of what the driver runs in this process. */
  default void reportTo(MeterRegistry meters) {}

  /** Adds what the agent needs to know of this kind of sandbox. */
  default Assignment equip(Assignment assignment, Request request) throws JobFailure {
    return assignment;
  }

  /**
   * Empty once the sandbox exists, now or from before. Otherwise it says what to wait for before
   * calling again.
   */
  Optional<Waiting> create(Request request) throws JobFailure;

  /** For a warm sandbox that a job has taken. It does not wait. */
  default void protectFromEviction(String name) {}

  State observe(String name);

  /** How one of a request's services is doing. */
  default ServiceStatus serviceStatus(String name, int index) {
    return ServiceStatus.getDefaultInstance();
  }

  /** What a service that has started prints, from its first byte until it ends. */
  default InputStream serviceLog(String name, int index) throws IOException {
    return InputStream.nullInputStream();
  }

  /** Why a job really ended, where the platform knows more than the agent. */
  default Optional<JobFailure> causeOf(String name, Finished finished) throws InterruptedException {
    return Optional.empty();
  }

  /** Raised when the state of some sandbox may have changed. */
  Signal changes();

  /** Does nothing if the sandbox does not exist. */
  void remove(String name) throws IOException;

  /** The names of this runner's sandboxes, including any from before a restart. */
  List<String> names() throws IOException;

  /** The doctor's checks of the driver itself. Running images may take more permissions. */
  List<Check> check(boolean runsImages);
}
