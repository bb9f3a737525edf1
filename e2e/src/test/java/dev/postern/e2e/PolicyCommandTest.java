package dev.postern.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The policy commands, on the example that the manual uses. */
class PolicyCommandTest {
  private static final Path POLICY = Shell.CHECKOUT.resolve("examples/policy/policy.conf");
  private static final Path CASES = POLICY.resolveSibling("cases.conf");

  @TempDir Path directory;

  @Test
  void theExamplePassesItsCasesAndALooserPolicyFailsThem() throws Exception {
    Postern postern = Postern.in(directory);
    assertThat(postern.run("policy", "check", "--strict", POLICY).exitCode()).isZero();
    assertThat(postern.run("policy", "test", POLICY, CASES).out())
        .endsWith("5 passed, 0 failed.\n");

    Shell.Result loose = postern.run("policy", "test", "open", CASES);
    assertThat(loose.out())
        .contains("FAIL  traces never leave: expected deny; got allow, by the rule everything");
    assertThat(loose.exitCode()).isEqualTo(1);
  }

  @Test
  void explainNamesEachRuleThatWasTried() throws Exception {
    assertThat(
            Postern.in(directory)
                .run("policy", "explain", POLICY, "--kind", "log", "--detected", "email")
                .out())
        .containsPattern("no-traces +no match")
        .containsPattern("clean-logs +not reached")
        .contains(
            "Decision: hold, by the rule personal-data. It waits 168h for an approver in privacy.");
  }
}
