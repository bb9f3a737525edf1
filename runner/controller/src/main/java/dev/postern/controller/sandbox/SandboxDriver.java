package dev.postern.controller.sandbox;

import com.google.common.net.HostAndPort;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Isolation;
import dev.postern.support.Signal;
import dev.postern.support.job.JobFailure;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Makes and removes sandboxes, by name. Any thread may call it. */
public interface SandboxDriver extends Closeable {
  /** {@code lifetime} is for a backstop that works when the controller does not. */
  record Request(String name, String runtime, Duration lifetime) {}

  /** How a sandbox is doing. */
  sealed interface State {
    record Starting(String reason) implements State {}

    /** {@code pin} is the agent's key, when the driver has a safe way to learn it. */
    record Ready(HostAndPort agent, Optional<String> pin) implements State {}

    /** Trying again would not help. */
    record Failed(FailureClass failureClass, String message) implements State {}

    /** Trying again might. */
    record Lost(String reason) implements State {}
  }

  Isolation isolation();

  /** Does nothing if the sandbox exists. */
  void create(Request request) throws JobFailure;

  State observe(String name);

  /** Raised when the state of some sandbox may have changed. */
  Signal changes();

  /** Does nothing if the sandbox does not exist. */
  void remove(String name) throws IOException;

  /** All that exist of this runner, including any from before a restart. */
  List<String> names() throws IOException;
}
