package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.document.Labels;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Fault;
import dev.postern.proto.Phase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

  @Test
  void theTroubleshootingPageHasEveryClassWithItsRemedy() throws IOException {
    List<String> rows =
        Files.readAllLines(Path.of(System.getProperty("postern.checkout"), "docs/failures.md"));
    assertThat(FailureClass.getDescriptor().getValues().stream().skip(1).map(FailureClass::valueOf))
        .allSatisfy(failureClass ->
            assertThat(rows)
                .as(failureClass.name())
                .anyMatch(row ->
                    row.startsWith("| `" + Labels.of(failureClass) + "`")
                        && row.contains(
                            Failures.explain(Failures.of(Phase.PHASE_SETUP, failureClass, ""))
                                .getRemedy())));
  }
}
