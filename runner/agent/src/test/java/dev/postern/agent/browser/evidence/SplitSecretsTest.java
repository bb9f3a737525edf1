package dev.postern.agent.browser.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.masking.Redactor;
import dev.postern.proto.agent.Assignment;
import java.util.List;
import org.junit.jupiter.api.Test;

class SplitSecretsTest {
  @Test
  void eachPieceOfASecretIsMaskedAndNothingElse() {
    var redactor =
        new Redactor(
            Assignment.newBuilder().putSecrets("KEY", "Qw7xKp2mZr9vLt4bNs8c").build(), List::of);
    String tree =
        """
        - paragraph:
          - text: "Key: %s"
          - link "%s" [disabled]:
            - /url: /keys
          - code: %s and more
        - text: Qw7x alone\
        """;

    assertThat(SplitSecrets.maskTree(tree.formatted("Qw7xKp", "2mZr9vL", "t4bNs8c"), redactor))
        .isEqualTo(tree.formatted("***", "***", "***"));
  }
}
