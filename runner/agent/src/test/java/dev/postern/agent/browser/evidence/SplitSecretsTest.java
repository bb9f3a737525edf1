package dev.postern.agent.browser.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.agent.browser.review.InBrowser;
import dev.postern.agent.masking.Redactor;
import dev.postern.proto.Reply;
import dev.postern.proto.agent.Assignment;
import java.util.List;
import org.junit.jupiter.api.Test;

class SplitSecretsTest extends InBrowser {
  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    return new Reply(
        200,
        """
        <p>Found</p><p><strong>annabel</strong>@corp.example</p><p>Next</p>
        <table><tr><td>4242<td>4242<td>4242<td>4242</table>
        <p><span>bert</span>@corp.example</p>
        """);
  }

  @Test
  void whatADetectorFindsAcrossElementsIsMaskedUnlessThePolicyUnmasksIt() throws Exception {
    reviewWith("record: [accessibility]\nchecks: {accessibility: off}", "goto: /");

    assertThat(files.resolve("requirement-1-accessibility.txt"))
        .content()
        .doesNotContain("annabel", "text: \"@corp")
        .contains("strong: ***", "Found", "Next", "4242", "bert@corp.example");
  }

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

    assertThat(
            new SplitSecrets(redactor, List.of())
                .maskTree(tree.formatted("Qw7xKp", "2mZr9vL", "t4bNs8c")))
        .isEqualTo(tree.formatted("***", "***", "***"));
  }
}
