package dev.postern.support.job;

import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.OptionsProto;
import dev.postern.proto.Phase;

/** Makes failures, and adds the fault and the remedy that their class declares. */
public final class Failures {
  private Failures() {}

  public static Failure of(Phase phase, FailureClass failureClass, String message) {
    return Failure.newBuilder()
        .setPhase(phase)
        .setFailureClass(failureClass)
        .setMessage(message)
        .build();
  }

  /** For a failure whose message has only Postern's words, the operator's and the caller's. */
  public static Failure unquoted(Failure failure) {
    return failure.toBuilder().setSummary(failure.getMessage()).build();
  }

  public static Failure explain(Failure failure) {
    if (failure.getFailureClass() == FailureClass.UNRECOGNIZED) {
      return failure;
    }
    var options = failure.getFailureClass().getValueDescriptor().getOptions();
    return failure.toBuilder()
        .setFault(options.getExtension(OptionsProto.fault))
        .setRemedy(options.getExtension(OptionsProto.remedy))
        .build();
  }
}
