package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Fault;
import dev.postern.proto.Phase;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void everyClassHasAFaultAndARemedy() {
    assertThat(FailureClass.getDescriptor().getValues().stream().skip(1).map(FailureClass::valueOf))
        .isNotEmpty()
        .allSatisfy(failureClass -> {
          Failure failure = Failures.explain(Failures.of(Phase.PHASE_SETUP, failureClass, ""));
          assertThat(failure.getRemedy()).isNotBlank();
          assertThat(failure.getFault()).isNotEqualTo(Fault.FAULT_UNSPECIFIED);
        });
  }
}
