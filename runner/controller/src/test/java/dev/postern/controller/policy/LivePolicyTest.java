package dev.postern.controller.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.controller.context.RunnerFiles;
import dev.postern.controller.ledger.Ledger;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.database.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LivePolicyTest {
  @TempDir Path directory;
  private Database database;
  private Ledger ledger;

  @BeforeEach
  void open() throws IOException {
    RunnerFiles files = new RunnerFiles(directory);
    database = files.openDatabase();
    ledger = files.ledger(database, InstantSource.system(), _ -> {});
  }

  @AfterEach
  void close() {
    database.close();
  }

  private PolicyOrigin write(String text) throws IOException {
    return new PolicyOrigin.InFile(Files.writeString(directory.resolve("policy.conf"), text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rules = [{ name = a, when = \"artifact.kind == 'traces'\", action = deny }, { name = b, when = \"true\", action = allow }]",
        "rules = [{ name = a, when = \"true\", action = deny }], rules = [{ name = b, when = \"true\", action = allow }]"
      })
  void aSlipThatAnEarlierReleaseAcceptedDoesNotStayInForce(String text) throws IOException {
    PolicyOrigin origin = write(text);
    ledger.append(
        LedgerEntry.newBuilder()
            .setEvent(Happening.HAPPENING_POLICY_LOADED)
            .setName(origin.name())
            .setText(origin.read().canonicalText()));

    LivePolicy live = new LivePolicy(origin, ledger);
    assertThat(live.current()).isEmpty();
    assertThat(live.problem().orElseThrow()).contains("policy.conf, line 1");

    var _ = write("rules = []");
    live.reload();
    assertThat(live.current()).isPresent();
  }

  @Test
  void aRunnersBaselineBindsAPolicyThatIgnoresItOrIsInvalid() throws IOException {
    String denial =
        "rules = [{ name = company, when = \"artifact.kind == 'trace'\", action = deny }]";
    Path baseline =
        Files.writeString(directory.resolve("baseline.conf"), "findings = redacted, " + denial);
    PolicyOrigin origin = write("extends = open").extending(baseline);
    LivePolicy live = new LivePolicy(origin, ledger);
    assertThat(live.current().orElseThrow().rules())
        .extracting(Rule::name)
        .containsExactly("company", "everything");

    var _ = write("extends = baseline.conf, findings = redacted");
    live.reload();
    assertThat(live.current().orElseThrow().rules())
        .extracting(Rule::name)
        .containsExactly("company");

    var _ = write("rules = [");
    assertThat(new LivePolicy(origin, ledger).current()).isPresent();
    Files.writeString(baseline, denial);
    live.reload();
    assertThat(live.current()).isEmpty();
    assertThat(new LivePolicy(origin, ledger).current()).isEmpty();
  }
}
