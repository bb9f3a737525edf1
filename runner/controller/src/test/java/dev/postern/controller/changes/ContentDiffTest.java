package dev.postern.controller.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.agent.Capture;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentDiffTest {
  private static final Noise NOISE =
      new Noise(
          Instant.parse("2030-01-01T06:42:10Z"),
          Instant.parse("2030-01-01T08:01:30Z"),
          Set.of(41234, 8123));

  private static Capture capture(String lines) {
    return Capture.newBuilder().setTree(lines.replaceAll("(^| ; )", "\n- text: ").strip()).build();
  }

  private static Optional<String> diff(String base, String repeat, String head) {
    return ContentDiff.of(
        List.of(capture(base), capture(repeat == null ? base : repeat)), capture(head), NOISE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          It is 06:42                   |                               | It is 08:01
          It is 12:12 PM in Pune        |                               | It is 1:31 PM in Pune
          At 2030-01-01T06:42:10.123Z   | At 2030-01-01T06:42:14.900Z   | At 2030-01-01T08:01:30.004Z
          Saved just now                |                               | Saved 2 minutes ago
          Made in 3 ms                  |                               | Made in 11.5 ms
          Ends in 40 hours 23 minutes   |                               | Ends in 39 hours 4 minutes
          On port 41234                 |                               | On port 8123
          /assets/index-Bx_k9Q-a.js     |                               | /assets/index-CdE81zzk.js
          /main.3f2b8c1e0a.css?v=9f8e7d |                               | /main.77aa01bc3d.css?v=00a1b2
          Build 3fc9f1d                 |                               | Build c07c204
          Visitor 7 pays 4.50           | Visitor 9123 pays 4.50        | Visitor 52 pays 4.50
          Haste makes waste             | The early bird gets the worm  | Time is money, they say
          a ; b ; c ; d                 | b ; a ; d ; c                 | d ; c ; a ; b
          top ; end                     | top ; tip one ; end           | top ; tip two ; end
          """)
  void whatDiffersBetweenAnyTwoRunsIsNoChange(String base, String repeat, String head) {
    assertThat(diff(base, repeat, head)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Open from 09:00       |                        | Open from 10:20
          Train at 08:12        |                        | Train at 08:14
          Doors at 7:31 AM      |                        | Doors at 8:50 PM
          Timeout: 500 ms       |                        | Timeout: 3000 ms
          SKU ab12345           |                        | SKU ab99871
          /report-20240101.png  |                        | /report-20250630.png
          Ends 2030-02-01       |                        | Ends 2030-02-02
          Call 5550100          |                        | Call 5550199
          /logo-original.png    |                        | /logo-inverted.png
          Visitor 7 pays 4.50   | Visitor 9123 pays 4.50 | Visitor 52 pays 4.80
          Updated 06:42:10      | Updated 06:42:14       | Checked 08:01:30
          Ticket a8Zk2 is open  | Ticket Qq71x is open   | Ticket 9bb0P is not open
          """)
  void aChangeBesideItStillIs(String base, String repeat, String head) {
    assertThat(diff(base, repeat, head)).contains("- text: " + base + "\n+ text: " + head);
  }

  @Test
  void aClockThatIsRemovedIsAChange() {
    assertThat(diff("top ; 06:42:10 ; end", "top ; 06:42:14 ; end", "top ; end"))
        .contains("- text: 06:42:10");
  }

  @Test
  void everyItemIsAlignedOnceAndInOrder() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<String> before =
          random.ints(random.nextInt(15), 10, 40).mapToObj(Integer::toString).toList();
      List<String> after =
          random.ints(random.nextInt(15), 10, 40).mapToObj(Integer::toString).toList();

      List<Alignment.Pair> pairs =
          Alignment.of(before, after, item -> item, item -> item.substring(0, 1));

      assertThat(pairs.stream().map(Alignment.Pair::before).filter(index -> index >= 0))
          .isEqualTo(IntStream.range(0, before.size()).boxed().toList());
      assertThat(pairs.stream().map(Alignment.Pair::after).filter(index -> index >= 0))
          .isEqualTo(IntStream.range(0, after.size()).boxed().toList());
      assertThat(pairs)
          .filteredOn(pair -> pair.before() >= 0 && pair.after() >= 0)
          .allMatch(
              pair -> before.get(pair.before()).charAt(0) == after.get(pair.after()).charAt(0));
    }
  }
}
