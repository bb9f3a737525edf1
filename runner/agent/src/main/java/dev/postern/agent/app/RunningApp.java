package dev.postern.agent.app;

import com.google.protobuf.ByteString;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** What a review needs of an application that has started. */
public interface RunningApp {
  /** For pages that no application serves, such as the warm-up's. */
  RunningApp NOTHING =
      new RunningApp() {
        @Override
        public Optional<Integer> exitCode() {
          return Optional.empty();
        }

        @Override
        public Shim.Printed capture(String command, String origin, Duration limit, int maxBytes) {
          return new Shim.Printed(Optional.empty(), ByteString.EMPTY);
        }
      };

  /** Present once a start command has failed. */
  Optional<Integer> exitCode();

  /** Throws if the pages seen so far may have come from another program on its ports. */
  default void requireOwnPorts() throws JobFailure, IOException {}

  /** Runs a command beside it, with its variables and with its origin in POSTERN_ORIGIN. */
  Shim.Printed capture(String command, String origin, Duration limit, int maxBytes)
      throws JobFailure, IOException, InterruptedException;
}
