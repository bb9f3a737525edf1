package dev.postern.support;

import com.google.common.base.Throwables;
import dev.postern.document.InvalidInputException;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The errors that a server's client is told, over gRPC and over REST alike. */
public final class Statuses {
  private static final Logger LOG = LoggerFactory.getLogger(Statuses.class);

  private Statuses() {}

  public static StatusRuntimeException notFound(String message) {
    return Status.NOT_FOUND.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException exhausted(String message) {
    return Status.RESOURCE_EXHAUSTED.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException failedPrecondition(String message) {
    return Status.FAILED_PRECONDITION.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException unauthenticated(String message) {
    return Status.UNAUTHENTICATED.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException denied(String message) {
    return Status.PERMISSION_DENIED.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException alreadyExists(String message) {
    return Status.ALREADY_EXISTS.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException unavailable(String message) {
    return Status.UNAVAILABLE.withDescription(message).asRuntimeException();
  }

  public static StatusRuntimeException invalid(String message) {
    return Status.INVALID_ARGUMENT.withDescription(message).asRuntimeException();
  }

  /** Logs what the client is not told. */
  public static Status of(Exception error) {
    if (error instanceof StatusRuntimeException known) {
      return known.getStatus();
    }
    if (error instanceof InvalidInputException) {
      return Status.INVALID_ARGUMENT.withDescription(error.getMessage());
    }
    if (ErrorText.isDiskFull(error)) {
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
