package dev.postern.support.masking;

import com.google.common.base.CharMatcher;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds one sort of sensitive text by its shape. Policies see its name in artifact.detected.
 *
 * @param expression a customer's pattern; empty for one that is built in
 */
public record Detector(String name, String expression, Finder finder) {
  /** What artifact.detected holds when a known secret was masked. */
  public static final String KNOWN_SECRET = "known-secret";

  /** What it holds for a screenshot whose page could not be read. */
  public static final String UNSCANNED = "unscanned";

  private static final CharMatcher MAILBOX =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.anyOf("0123456789_.+-"))
          .precomputed();

  private static final Pattern WITHIN_A_LINE =
      Pattern.compile("\\\\[dwbBS\\p{Punct}]|\\(\\?(?:i?:|i\\)|P?<)");
  private static final Pattern SPANS_LINES = Pattern.compile("\\\\|\\[[\\^:]|\\(\\?|\\p{Cntrl}");

  /** Marks the bytes of its matches that start in {@code [from, to)}. */
  interface Finder {
    void find(Block block, BitSet found);
  }

  /** {@code text} has one character for each byte. */
  record Block(String text, int from, int to) {}

  /** Every repetition has a bound, so no input can make these slow. */
  public static final List<Detector> BUILT_IN =
      List.of(
          shape(
              "credential",
              "-----BEGIN",
              "-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=(?:\\s|\\\\[nr]){0,40}+(?:[A-Za-z0-9+/]{20}|Proc-Type|Version:))(?s:.{0,7000}?-----END [A-Z ]{0,50}-----|.{0,7000})"),
          shape("credential", "AKIA", "AKIA[A-Z0-9]{16}\\b"),
          shape("credential", "ASIA", "ASIA[A-Z0-9]{16}\\b"),
          shape("credential", "gh", "gh[pousr]_[A-Za-z0-9]{36,255}+"),
          shape("credential", "github_pat_", "github_pat_\\w{22,255}+"),
          shape("credential", "glpat-", "glpat-[\\w.-]{20,255}+"),
          shape("credential", "xox", "xox[abeprs]-[\\w-]{10,255}+"),
          shape("credential", "npm_", "npm_[A-Za-z0-9]{36}\\b"),
          shape("credential", "sk_live_", "sk_live_\\w{16,255}+"),
          shape("credential", "rk_live_", "rk_live_\\w{16,255}+"),
          shape("credential", "AIza", "AIza[\\w-]{35}"),
          shape("credential", "sk-", "sk-(?:ant|proj)-[\\w-]{20,255}+"),
          shape(
              "credential",
              "eyJ",
              "(?<![\\w-])eyJ[\\w-]{8,1000}+\\.eyJ[\\w-]{8,6000}+\\.[\\w-]{0,1000}+"),
          new Detector(
              "credential",
              matching(
                  ConnectionStrings::mayStartUserInfo,
                  "://" + ConnectionStrings.USER_INFO,
                  _ -> true)),
          shape("credential", "\\/\\/", "(?<=:)\\\\/\\\\/" + ConnectionStrings.USER_INFO),
          shape("credential", "jdbc:oracle:", ConnectionStrings.ORACLE),
          new Detector("credential", ConnectionStrings::findSettings),
          new Detector("credential", ConnectionStrings::findGoSources),
          shape("credential", "uthorization", AuthorizationValues.NAMED),
          shape("credential", "UTHORIZATION", AuthorizationValues.NAMED),
          shape("credential", "earer ", AuthorizationValues.BEARER),
          new Detector(
              "credential",
              matching(
                  (text, from) -> text.indexOf("Basic ", from),
                  AuthorizationValues.BASIC,
                  AuthorizationValues::isLogin)),
          // Not name@1.2.3, logo@2x.png or git@host, which are everywhere in a build's output.
          new Detector(
              "email",
              matching(
                  Detector::mayStartAddress,
                  "(?<![\\w.+-])(?!git@)[\\w.+-]{1,64}+(?:@|%40)(?!\\d++\\.\\d|\\dx\\.)(?:[A-Za-z0-9-]{1,63}+\\.){1,8}[A-Za-z]{2,24}+\\b",
                  _ -> true)),
          new Detector(
              "card-number",
              matching(
                  Detector::mayStartNumber,
                  "(?<![\\w.-])(?=2[2-7]|3[04-8]|4|5[1-5]|6[0245])(?:\\d{14,16}+|\\d{4}([ -])\\d{4}\\1\\d{4}\\1\\d{4}|\\d{4}([ -])\\d{6}\\2\\d{4,5}+)(?!\\w|[.-]\\d)",
                  Detector::passesLuhn)));

  private Detector(String name, Finder finder) {
    this(name, "", finder);
  }

  /** A customer's pattern, in RE2's syntax, which cannot be made to backtrack. */
  public static Detector custom(String name, String expression) {
    return new Detector(name, expression, CustomPattern.compile(expression));
  }

  /** The customer's patterns among these, by name, from which an agent makes them again. */
  public static Map<String, String> expressions(List<Detector> detectors) {
    return detectors.stream()
        .filter(detector -> !detector.expression().isEmpty())
        .collect(Collectors.toMap(Detector::name, Detector::expression));
  }

  /** True of a customer's pattern unless it has only parts that cannot match a line break. */
  boolean maySpanLines() {
    return SPANS_LINES.matcher(WITHIN_A_LINE.matcher(expression).replaceAll("x")).find();
  }

  /** Every match starts with {@code start}. */
  private static Detector shape(String name, String start, String expression) {
    return new Detector(
        name, matching((text, from) -> text.indexOf(start, from), expression, _ -> true));
  }

  /**
   * Trying a pattern at every byte is ten times as slow as finding the few places where it could
   * match.
   */
  private interface Starts {
    /** Negative when there is no more. */
    int next(String text, int from);
  }

  /** A group named value narrows what is marked. */
  private static Finder matching(Starts starts, String expression, Predicate<String> confirm) {
    Pattern pattern = Pattern.compile(expression);
    int group = pattern.namedGroups().getOrDefault("value", 0);
    return (block, found) -> {
      String text = block.text();
      Matcher matcher = pattern.matcher(text).useTransparentBounds(true);
      for (int at = starts.next(text, block.from()); at >= 0 && at < block.to(); ) {
        boolean matches = matcher.region(at, text.length()).lookingAt();
        if (matches
            && confirm.test(matcher.group())
            && !ConnectionStrings.isPlaceholder(matcher.group(group))) {
          found.set(matcher.start(group), matcher.end(group));
        }
        at = starts.next(text, matches ? matcher.end() : at + 1);
      }
    };
  }

  /** The start of the word before the next @ or %40 that has one. */
  private static int mayStartAddress(String text, int from) {
    int plain = text.indexOf('@', from);
    for (int at = from; ; at++) {
      plain = plain >= 0 && plain < at ? text.indexOf('@', at) : plain;
      // No further than the next @, so that each byte is looked at once.
      int escaped =
          text.indexOf("%40", Math.min(at, text.length()), plain < 0 ? text.length() : plain);
      at = escaped >= 0 ? escaped : plain;
      if (at < 0) {
        return -1;
      }
      int start = at;
      while (start > 0 && at - start <= 64 && MAILBOX.matches(text.charAt(start - 1))) {
        start--;
      }
      if (start < at && start >= from) {
        return start;
      }
    }
  }

  /** The start of the next run of four digits or more. */
  private static int mayStartNumber(String text, int from) {
    for (int at = from + 3; at < text.length(); at += 4) {
      if (isDigit(text, at)) {
        int start = at;
        while (start > from && isDigit(text, start - 1)) {
          start--;
        }
        if (isDigit(text, start + 1)
            && isDigit(text, start + 2)
            && isDigit(text, start + 3)
            && !isDigit(text, start - 1)) {
          return start;
        }
        while (isDigit(text, at + 1)) {
          at++;
        }
      }
    }
    return -1;
  }

  private static boolean isDigit(String text, int at) {
    return at >= 0 && at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  private static boolean passesLuhn(String number) {
    String digits = number.replaceAll("\\D", "");
    int sum = 0;
    for (int index = 0; index < digits.length(); index++) {
      int digit = (digits.charAt(digits.length() - 1 - index) - '0') * (index % 2 + 1);
      sum += digit / 10 + digit % 10;
    }
    return sum % 10 == 0;
  }
}
