package dev.postern.support;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a server's own failure into what its client is told. */
public final class Statuses {
  private static final Logger LOG = LoggerFactory.getLogger(Statuses.class);

  private Statuses() {}

  /** Logs what the client is not told. */
  public static Status of(Exception error) {
    if (error instanceof StatusRuntimeException known) {
      return known.getStatus();
    }
    if (error instanceof InvalidInputException) {
      return Status.INVALID_ARGUMENT.withDescription(error.getMessage());
    }
    if (ErrorText.of(error).matches("(?s).*(SQLITE_FULL|No space left).*")) {
      LOG.warn("The disk is full");
      return Status.INTERNAL.withDescription("its disk is full, so nothing was changed");
    }
    if (error instanceof IOException
        || Throwables.getCausalChain(error).stream().anyMatch(SQLException.class::isInstance)) {
      LOG.warn("Storage failed: {}", ErrorText.of(error));
      return Status.UNAVAILABLE.withDescription("its storage failed; try again");
    }
    LOG.warn("A call failed", error);
    return Status.INTERNAL.withDescription("the server failed; see its log");
  }
}
