package dev.postern.controller.changes;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells a change of a text from what differs between any two runs: clocks, random values, ports and
 * hashes.
 *
 * @param ports the application's own, on both sides
 */
record Noise(Instant before, Instant after, Set<Integer> ports) {
  private static final String TIME =
      "(?<![\\d.:])(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d++)?Z?)?(?:\\h?(?i:([ap])\\.?m)\\b)?";
  private static final Pattern CLOCK = Pattern.compile(TIME);

  private static final Pattern TOKEN =
      Pattern.compile(TIME + "|\\d++(?:[.,]\\d++)++|[\\p{L}\\p{N}_-]++|\\S");

  private static final Pattern ISO_SEPARATOR = Pattern.compile("(?<=\\d{4}-\\d\\d-\\d\\d)T(?=\\d)");
  private static final Pattern NUMBER = Pattern.compile("\\b\\d{4,5}\\b");

  /** Of a countdown. */
  private static final String SPAN =
      "\\b(?:\\d{1,3} ?(?:d|days?|h|hours?)\\b,? ){1,2}\\d{1,2} ?(?:m|mins?|minutes?)\\b";

  /** What the base's own runs may well agree on, and another commit or a later hour would not. */
  private static final Pattern VARIABLE =
      Pattern.compile(
          String.join(
              "|",
              "\\b\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\b",
              // A bundle's hash, as Vite and webpack write it, and a query that only defeats
              // caches.
              "(?<=[.-])(?!\\d{8}\\.(?!m?js|css))(?:(?=[\\w-]{0,7}[A-Z\\d])[\\w-]{8}|\\p{XDigit}{8,32})(?=(?:\\.chunk|\\.min)?\\.(?:m?js|css|map|woff2?|png|jpe?g|svg|webp|avif)\\b)",
              "(?<=[?&](?:v|t|_|ts|dpl|_rsc)=)(?=[a-zA-Z]{0,40}\\d)\\w{5,64}\\b",
              "(?<=\\.[jt]sx?|\\.mjs|\\.vue|\\.svelte):\\d++(?::\\d++)?",
              "(?<=localhost:|127\\.0\\.0\\.1:)\\d{5}\\b",
              // The sandbox's name, as a host name or in a path.
              "\\bpostern-(?=[a-z-]{0,20}\\d)[a-z\\d-]{8,60}",
              "(?i:\\b(?:about |less than )?(?:\\d{1,3}|an?|a few)\\h?(?:s|m|h|secs?|mins?|seconds?|minutes?|hours?) ago\\b|\\bjust now\\b)",
              "(?<=\\bin )" + SPAN + "|" + SPAN + "(?= left| remaining)",
              // How long the server took.
              "(?<=\\b(?:in|took|[Tt]ime:?) )(?:\\d{1,6}(?:\\.\\d{1,20})?\\h?(?:ms|µs|milliseconds)|\\d{1,3}\\.\\d{2,20}\\h?(?:s|secs?|seconds))\\b"));

  private static final long HALF_DAY = Duration.ofHours(12).toSeconds();

  /** A clock may show no seconds, and a page is captured a while after it was made. */
  private static final long SLACK = 100;

  /** The text with all that is never a change replaced. */
  String normal(String text) {
    String plain = VARIABLE.matcher(ISO_SEPARATOR.matcher(text).replaceAll(" ")).replaceAll("0");
    return NUMBER
        .matcher(plain)
        .replaceAll(
            number -> ports.contains(Integer.valueOf(number.group())) ? "0" : number.group());
  }

  /** {@code repeats} are the other texts that the base showed in the place of {@code base}. */
  boolean explains(String base, String head, Collection<String> repeats) {
    List<String> was = tokens(base);
    List<String> is = tokens(head);
    BitSet varies = new BitSet();
    BitSet grows = new BitSet();
    for (String repeat : repeats) {
      for (Alignment.Hunk hunk : differences(was, tokens(repeat))) {
        varies.set(hunk.beforeStart(), hunk.beforeEnd());
        if (hunk.beforeEnd() - hunk.beforeStart() != hunk.afterEnd() - hunk.afterStart()) {
          grows.set(hunk.beforeStart(), hunk.beforeEnd() + 1);
        }
      }
    }
    // Such as a quotation that is picked at random. Two of them may share a word.
    long words = varies.stream().filter(index -> was.get(index).matches("\\p{L}+")).count();
    if (words > 1 && 2 * varies.cardinality() > was.size()) {
      return true;
    }
    return differences(was, is).stream()
        .allMatch(hunk ->
            hunk.beforeStart() == hunk.beforeEnd()
                ? grows.get(hunk.beforeStart())
                : isOneForOne(hunk)
                    ? varies.get(hunk.beforeStart())
                        || isNoise(was.get(hunk.beforeStart()), is.get(hunk.afterStart()))
                    : varies.nextClearBit(hunk.beforeStart()) >= hunk.beforeEnd()
                        && (grows.get(hunk.beforeStart()) || words > 0));
  }

  private static boolean isOneForOne(Alignment.Hunk hunk) {
    return hunk.beforeEnd() - hunk.beforeStart() == 1 && hunk.afterEnd() - hunk.afterStart() == 1;
  }

  /**
   * Token by token if there are equally many, since a diff would pair equal values from different
   * places.
   */
  private static List<Alignment.Hunk> differences(List<String> was, List<String> is) {
    return was.size() != is.size()
        ? Alignment.hunks(was, is).stream().flatMap(Noise::split).toList()
        : split(new Alignment.Hunk(0, was.size(), 0, is.size()))
            .filter(hunk -> !was.get(hunk.beforeStart()).equals(is.get(hunk.afterStart())))
            .toList();
  }

  private static Stream<Alignment.Hunk> split(Alignment.Hunk hunk) {
    int length = hunk.beforeEnd() - hunk.beforeStart();
    return length != hunk.afterEnd() - hunk.afterStart()
        ? Stream.of(hunk)
        : IntStream.range(0, length)
            .mapToObj(index ->
                new Alignment.Hunk(
                    hunk.beforeStart() + index,
                    hunk.beforeStart() + index + 1,
                    hunk.afterStart() + index,
                    hunk.afterStart() + index + 1));
  }

  private List<String> tokens(String text) {
    return TOKEN.matcher(normal(text)).results().map(MatchResult::group).toList();
  }

  private boolean isNoise(String was, String is) {
    return areHashes(was, is) || areClocks(was, is);
  }

  /** Such as a commit's id in a footer. */
  private static boolean areHashes(String was, String is) {
    String start = Strings.commonPrefix(was, is);
    // Two hashes seldom start alike, and two numbers of one series do.
    return was.length() == is.length()
        && start.matches("(?:.*-g?)?[0-9a-f]?")
        && (was.substring(start.length()) + is.substring(start.length()))
            .matches("(?=.*\\d)(?=.*[a-f])[0-9a-f]{12,128}");
  }

  /** True if as much time lies between the two as between the captures, in whatever time zone. */
  private boolean areClocks(String was, String is) {
    Matcher first = CLOCK.matcher(was);
    Matcher second = CLOCK.matcher(is);
    if (!first.matches() || !second.matches()) {
      return false;
    }
    long elapsed = Duration.between(before, after).toSeconds();
    // Opening hours are round, and are a clock only if it was that minute.
    boolean round = seconds(first) % 300 == 0 && seconds(second) % 300 == 0;
    return isNear(
            seconds(second) - seconds(first),
            elapsed,
            first.group(4) == null ? HALF_DAY : 2 * HALF_DAY,
            SLACK)
        && (!round || isNear(seconds(first), before.getEpochSecond(), 1800, SLACK));
  }

  private static boolean isNear(long one, long other, long period, long slack) {
    long apart = Math.floorMod(one - other, period);
    return Math.min(apart, period - apart) < slack;
  }

  private static long seconds(Matcher time) {
    return Long.parseLong(time.group(1)) % 12 * 3600
        + ("p".equalsIgnoreCase(time.group(4)) ? HALF_DAY : 0)
        + Long.parseLong(time.group(2)) * 60
        + Long.parseLong(requireNonNullElse(time.group(3), "0"));
  }
}
