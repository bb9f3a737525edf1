package dev.postern.controller.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.LogTail;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrowingLogTest extends GateFixture {
  private static final AttemptState STATE =
      AttemptState.newBuilder()
          .setOffer(Offer.newBuilder().setAttempt(ATTEMPT))
          .setAssignment(Assignment.newBuilder().putSecrets("KEY", "known-value"))
          .build();
  private static final String ALLOW = "{ name = all, when = \"true\", action = allow }";

  private String written = "";
  private List<String> seen = List.of();

  /** A fake agent. */
  private Optional<TailLogsResponse> read(TailLogsRequest request) {
    return Optional.of(
        TailLogsResponse.newBuilder()
            .addAllSeenSecrets(seen)
            .addLogs(
                LogTail.newBuilder()
                    .setName("setup.log")
                    .setOffset(request.getOffset())
                    .setContent(
                        ByteString.copyFromUtf8(written).substring((int) request.getOffset())))
            .build());
  }

  private String after(String more, GrowingLog log) throws IOException {
    written += more;
    StringBuilder lines = new StringBuilder();
    for (var next = log.next(this::read); next.isPresent(); next = log.next(this::read)) {
      lines.append(next.get().toStringUtf8());
    }
    return lines.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          artifact.kind == 'log'                                       ; allow ; true
          artifact.kind == 'screenshot' && artifact.size > 10          ; deny  ; true
          artifact.size > 10 && artifact.kind == 'screenshot'          ; hold  ; true
          artifact.name == 'setup.log' || artifact.size < 10           ; allow ; true
          artifact.kind == 'log'                                       ; hold  ; false
          artifact.size > 1000000                                      ; deny  ; false
          artifact.size < 1000000                                      ; allow ; false
          'email' in artifact.detected                                 ; hold  ; false
          artifact.detected.exists(name, name == 'credential')         ; deny  ; false
          size(artifact.detected) == 0                                 ; allow ; false
          !(artifact.size > 5) ? false : artifact.kind == 'log'        ; deny  ; false
          """)
  void aLogStreamsOnlyIfNothingThatItCouldHoldWouldKeepItIn(
      String when, String action, boolean streams) throws IOException {
    open(
        "rules = [{ name = first, when = \""
            + when
            + "\", action = "
            + action
            + " }, "
            + ALLOW
            + "]");

    assertThat(policy.problem()).isEmpty();
    assertThat(gate.streams(gate.growingLog("setup.log", STATE, 0))).isEqualTo(streams);
  }

  @Test
  void eachPartIsMaskedAndInTheLedgerUntilThePolicyChanges() throws IOException {
    open("rules = [" + ALLOW + "]");
    GrowingLog log = gate.growingLog("setup.log", STATE, 0);

    assertThat(after("first ...\nit is known-\n", log)).isEqualTo("first ...\n");
    String lines = after("value ...\n", log);
    gate.of(STATE).liveLog(log, ByteString.copyFromUtf8(lines));
    Files.writeString(directory.resolve("policy.conf"), "rules = []");
    policy.reload();
    gate.of(STATE).liveLog(log, ByteString.copyFromUtf8(after("later ...\n", log)));

    assertThat(gate.outbox().after(ATTEMPT, 0))
        .singleElement()
        .extracting(sent -> sent.event().getLog().getData().toStringUtf8())
        .isEqualTo("it is *** ...\n");
    assertThat(ledger.last(Happening.HAPPENING_RELEASED).orElseThrow())
        .extracting(LedgerEntry::getSha256, LedgerEntry::getRule)
        .containsExactly(Digests.of(lines), "all");
  }

  @Test
  void aRestartRepeatsNoLineAndASecretThatTheBrowserSawIsMaskedAndEndsStreaming()
      throws IOException {
    open("rules = [" + ALLOW + "]");
    GrowingLog log = gate.growingLog("setup.log", STATE, 1);

    assertThat(after("sent ...\nnew ...\n", log)).isEqualTo("new ...\n");
    seen = List.of("session-cookie");
    assertThat(after("got session-cookie ...\n", log)).isEqualTo("got *** ...\n");
    assertThat(gate.streams(log)).isFalse();
  }
}
