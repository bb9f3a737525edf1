package dev.postern.controller.masking;

import com.google.protobuf.ByteString;
import com.google.re2j.PatternSyntaxException;
import dev.postern.support.InvalidInputException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds one sort of sensitive text by its shape. Policies see its name in artifact.detected. */
public record Detector(String name, Finder finder) {
  /** What artifact.detected holds when a known secret was masked. */
  public static final String KNOWN_SECRET = "known-secret";

  /** What it holds for a screenshot whose page had too much text to read. */
  public static final String UNSCANNED = "unscanned";

  /** Marks the bytes of its matches that start in {@code [from, to)}. */
  interface Finder {
    void find(Block block, BitSet found);
  }

  /** The same bytes twice: {@code text} has one character for each. */
  record Block(ByteString bytes, String text, int from, int to) {}

  /** Every repetition has a bound, so no input can make these slow. */
  public static final List<Detector> BUILT_IN =
      List.of(
          shape(
              "credential",
              "PRIVATE KEY",
              "-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=(?:\\s|\\\\[nr]){0,40}+(?:[A-Za-z0-9+/]{20}|Proc-Type|Version:))(?s:.{0,7000}?-----END [A-Z ]{0,50}-----|.{0,7000})"),
          shape("credential", "AKIA", "AKIA[A-Z0-9]{16}\\b"),
          shape("credential", "ASIA", "ASIA[A-Z0-9]{16}\\b"),
          shape("credential", "gh", "gh[pousr]_[A-Za-z0-9]{36,255}+"),
          shape("credential", "github_pat_", "github_pat_\\w{22,255}+"),
          shape("credential", "glpat-", "glpat-[\\w.-]{20,255}+"),
          shape("credential", "xox", "xox[abeprs]-[\\w-]{10,255}+"),
          shape("credential", "npm_", "npm_[A-Za-z0-9]{36}\\b"),
          shape("credential", "k_live_", "[sr]k_live_\\w{16,255}+"),
          shape("credential", "AIza", "AIza[\\w-]{35}"),
          shape("credential", "sk-", "sk-(?:ant|proj)-[\\w-]{20,255}+"),
          shape(
              "credential",
              "eyJ",
              "(?<![\\w-])eyJ[\\w-]{8,1000}+\\.eyJ[\\w-]{8,6000}+\\.[\\w-]{0,1000}+"),
          shape("credential", "://", "://[\\w.%+-]{0,100}+:(?<value>[^\\s/@\"'<>${}]{1,255}+)@"),
          shape(
              "credential",
              "uthorization",
              "uthorization\\\\?[\"']?[:=] ?\\\\?[\"']?(?:[Bb]earer|[Bb]asic|[Tt]oken) (?<value>[\\w.~+/=-]{8,7000}+)"),
          // Not name@1.2.3, logo@2x.png or git@host, which are everywhere in a build's output.
          shape(
              "email",
              "",
              "(?<![\\w.+-])(?!git@)[\\w.+-]{1,64}+(?:@|%40)(?!\\d++\\.\\d|\\dx\\.)(?:[A-Za-z0-9-]{1,63}+\\.){1,8}[A-Za-z]{2,24}+\\b"),
          new Detector(
              "card-number",
              matching(
                  "",
                  "(?<![\\w.-])(?=2[2-7]|3[04-8]|4|5[1-5]|6[0245])(?:\\d{14,16}+|\\d{4}([ -])\\d{4}\\1\\d{4}\\1\\d{4}|\\d{4}([ -])\\d{6}\\2\\d{4,5}+)(?!\\w|[.-]\\d)",
                  Detector::passesLuhn)));

  /** A customer's pattern, in RE2's syntax, which cannot be made to backtrack. */
  public static Detector custom(String name, String expression) {
    try {
      var pattern = com.google.re2j.Pattern.compile(expression, com.google.re2j.Pattern.MULTILINE);
      if (pattern.matcher("").find()) {
        throw new InvalidInputException("matches empty text, and so everything");
      }
      return new Detector(
          name,
          (block, found) -> {
            var matcher = pattern.matcher(block.bytes().toByteArray());
            for (boolean more = matcher.find(block.from());
                more && matcher.start() < block.to();
                more = matcher.find()) {
              found.set(matcher.start(), matcher.end());
            }
          });
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException("is not a valid RE2 pattern: " + e.getDescription());
    }
  }

  private static Detector shape(String name, String hint, String expression) {
    return new Detector(name, matching(hint, expression, _ -> true));
  }

  /** {@code hint} is text that every match holds. A group named value narrows what is marked. */
  private static Finder matching(String hint, String expression, Predicate<String> confirm) {
    Pattern pattern = Pattern.compile(expression);
    int group = pattern.namedGroups().getOrDefault("value", 0);
    return (block, found) -> {
      if (!block.text().contains(hint)) {
        return;
      }
      Matcher matcher = pattern.matcher(block.text());
      for (boolean more = matcher.find(block.from());
          more && matcher.start() < block.to();
          more = matcher.find()) {
        if (confirm.test(matcher.group()) && !matcher.group(group).equals(Masker.MARK)) {
          found.set(matcher.start(group), matcher.end(group));
        }
      }
    };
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
