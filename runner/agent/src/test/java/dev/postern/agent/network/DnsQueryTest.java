package dev.postern.agent.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class DnsQueryTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final String HEADER = "abcd01000001000000000001";
  private static final String QUESTION = "02446204746573740000010001";

  private static DnsQuery query(String question) {
    return DnsQuery.parse(HEX.parseHex(HEADER + question)).orElseThrow();
  }

  @Test
  void aReplyDropsTheOptionsAndOneThatIsTooLongAsksForTcp() {
    DnsQuery query = query(QUESTION + "0000291000000000000000");
    byte[] address = {10, 0, 0, 1};

    assertThat(query.name()).isEqualTo("Db.test");
    assertThat(HEX.formatHex(query.reply(DnsQuery.NO_ERROR, List.of(address), 512)))
        .isEqualTo("abcd81800001000100000000" + QUESTION + "c00c000100010000000500040a000001");
    assertThat(HEX.formatHex(query.reply(DnsQuery.NO_ERROR, Collections.nCopies(40, address), 512)))
        .isEqualTo("abcd83800001000000000000" + QUESTION);
  }

  @Test
  void whatIsMalformedIsNoQueryAndANameCannotForgeALine() {
    byte[] whole = HEX.parseHex(HEADER + QUESTION);
    for (int length = 0; length < whole.length; length++) {
      assertThat(DnsQuery.parse(Arrays.copyOf(whole, length))).isEmpty();
    }
    for (String name : List.of("c00c", "0161".repeat(128) + "00")) {
      assertThat(DnsQuery.parse(HEX.parseHex(HEADER + name + "00010001"))).isEmpty();
    }
    assertThat(query("04610a2eff0000010001").name()).isEqualTo("a???");
  }

  @Test
  void theLogNamesEachRefusalOnceAndAHundredAtMost() {
    List<String> log = new ArrayList<>();
    Refusals refusals = new Refusals(log::add);
    for (int count = 0; count < 1000; count++) {
      refusals.addName(
          "n" + count / 2, new ProxyClient.Refused(ProxyClient.Refused.BLOCKED, "is closed"));
    }

    assertThat(log)
        .hasSize(101)
        .startsWith("Blocked: the name n0 is closed.", "Blocked: the name n1 is closed.");
    assertThat(log.getLast()).contains("the rest are not logged");
  }
}
