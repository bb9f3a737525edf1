package dev.postern.controller.sandbox.kubernetes;

import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Waiting;
import dev.postern.support.job.JobFailure;
import java.time.Duration;
import java.util.Optional;

/** Reads why the API server did not create a pod. */
final class CreateErrors {
  static final int FORBIDDEN = 403;
  private static final int CONFLICT = 409;
  private static final int TOO_MANY_REQUESTS = 429;

  private CreateErrors() {}

  /**
   * Returns what to wait for, or nothing if the pod exists. {@code code} is not positive when there
   * was no answer.
   */
  static Optional<Waiting> classify(int code, String message, Duration waited, PodSettings settings)
      throws JobFailure {
    if (code == CONFLICT && message.contains("already exists")) {
      return Optional.empty();
    }
    // A conflict here is two pods charging one quota at once.
    boolean quota =
        code == CONFLICT
            || (code == FORBIDDEN
                && message.matches("(?s).*(exceeded quota|status unknown for quota).*"));
    if (quota || code <= 0 || code >= 500 || code == TOO_MANY_REQUESTS) {
      Duration limit = quota ? settings.quotaTimeout() : settings.startTimeout();
      if (waited.compareTo(limit) < 0) {
        return Optional.of(quota ? Waiting.WAITING_QUOTA : Waiting.WAITING_CLUSTER);
      }
      throw new JobFailure(
          quota
              ? FailureClass.FAILURE_CLASS_QUOTA_EXCEEDED
              : FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
          "Kubernetes did not create the sandbox's pod in " + Times.format(limit) + ": " + message);
    }
    throw new JobFailure(
        code == 401 || message.contains("cannot create resource")
            ? FailureClass.FAILURE_CLASS_KUBERNETES_FORBIDDEN
            : FailureClass.FAILURE_CLASS_POD_REJECTED,
        "Kubernetes did not create the sandbox's pod: " + message);
  }
}
