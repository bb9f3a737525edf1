package dev.postern.support.masking;

import com.google.common.base.CharMatcher;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the password in a connection string, in each place where drivers take one. */
final class ConnectionStrings {
  /** What follows the two slashes of a URL. A port is not a password, even before an @. */
  static final String USER_INFO =
      "(?![A-Za-z]:/)[\\w.%+~!$&*=@-]{0,100}+:(?!(?:\\d{1,5}+|\\$?\\{[^}]{0,50}+\\})[/?',)`\\\\])"
          + "(?<value>[^\\s@\"<>]{0,255}+(?:@[^\\s/?@\"'<>,;]{0,255}+(?=@)){0,4}+)@";

  static final String ORACLE =
      "jdbc:oracle:\\w{3,4}+:[\\w$#]{1,128}+/(?<value>\"[^\"\\n]{1,255}+\"|[^\\s@]{1,255}+)@";

  /** Source code and templates name a password in these ways, and do not show it. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "[\"']?(?:\\*{3}|\\$\\{.*\\}|\\$[A-Z_]+|\\$\\d|\\{\\{.*\\}\\}|%s|<.*>|)[\"']?");

  private static final Pattern EXPRESSION =
      Pattern.compile("\\{[A-Za-z_.]*\\}.*|[A-Za-z_.]+(?:[,)]+:?|[(\\[]['\"]?)|[=>].*|true|false");

  private static final int LOOK_BACK = 300;
  private static final CharMatcher KEY_END = CharMatcher.anyOf("dDsSyYtT").precomputed();
  private static final CharMatcher WORD_END = CharMatcher.anyOf(" \t\r\n\"'`").precomputed();
  private static final Pattern KEY =
      Pattern.compile("(?i)(?<=password|passwd|pwd|secret|accountkey|accesskey|[?&;]pass) ?= ?");
  private static final Pattern IN_QUERY = Pattern.compile("(?<=(?:[?&]|&amp;)[\\w.-]{1,40})=");
  private static final Pattern IN_LIST =
      Pattern.compile("(?<=; ?[\\w.-]{1,40} ?)=|=[^;\\r\\n]{1,255}+; ?[A-Za-z ]{1,40}+=");
  private static final Pattern AFTER_SETTING =
      Pattern.compile(
          "(?i)\\b(?:host|server|data source|port|user|user id|uid|dbname|database) ?= ?[^;=\\r\\n]{1,100}[; ] ?\\w{1,20} ?\\z");

  private static final String QUOTED =
      "'(?:[^'\\\\\\r\\n]|''|\\\\.){1,255}+'|\"(?![,;:}\\]) ])(?:[^\"\\r\\n]|\"\"){1,255}+\"|\\\\\"[^\"\\r\\n]{1,255}+\"";
  private static final Pattern QUERY_VALUE = Pattern.compile("[^\\s&\"<>]{1,255}+");
  private static final Pattern LIST_VALUE =
      Pattern.compile("\\{(?:[^}\\r\\n]|\\}\\}){1,255}+\\}|" + QUOTED + "|[^;\"\\r\\n]{1,255}+");
  private static final Pattern WORD_VALUE = Pattern.compile(QUOTED + "|(?:\\\\ |[^\\s\"]){1,255}+");
  private static final Pattern GO_ADDRESS =
      Pattern.compile("@(?:(?:tcp[46]?|unix|cloudsql[\\w-]{0,20})?\\(|/)");

  private ConnectionStrings() {}

  static boolean isPlaceholder(String value) {
    return PLACEHOLDER.matcher(value).matches();
  }

  /** The next :// that has a colon before any slash, and an @ near enough. Negative if none. */
  static int mayStartUserInfo(String text, int from) {
    for (int at = text.indexOf("://", from); at >= 0; at = text.indexOf("://", at + 1)) {
      int end = Math.min(text.length(), at + 2 * LOOK_BACK);
      int colon = text.indexOf(':', at + 3, end);
      if (colon >= 0
          && text.indexOf('/', at + 3, colon) < 0
          && text.indexOf('@', colon, end) >= 0) {
        return at;
      }
    }
    return -1;
  }

  /** A query's parameter, or a setting of JDBC, ADO.NET, ODBC or libpq. */
  static void findSettings(Detector.Block block, BitSet found) {
    String text = block.text();
    Matcher key = KEY.matcher(text).useTransparentBounds(true);
    int searched = 0;
    for (int equals = text.indexOf('=', Math.max(2, block.from()));
        equals >= 0 && equals < block.to();
        equals = text.indexOf('=', Math.max(searched, equals + 1))) {
      int keyEnd = text.charAt(equals - 1) == ' ' ? equals - 1 : equals;
      if (!KEY_END.matches(text.charAt(keyEnd - 1))
          || !key.region(keyEnd, text.length()).lookingAt()
          // With spaces it is an assignment in source code, unless it follows another setting.
          || (key.end() - keyEnd > 1
              && !AFTER_SETTING
                  .matcher(text)
                  .region(Math.max(0, equals - LOOK_BACK), equals)
                  .find())
          // The working directory.
          || text.startsWith("PWD=/", equals - 3)) {
        continue;
      }
      Pattern syntax =
          isAt(IN_QUERY, text, equals)
              ? QUERY_VALUE
              : isAt(IN_LIST, text, equals) ? LIST_VALUE : WORD_VALUE;
      Matcher value = syntax.matcher(text).region(key.end(), text.length());
      if (!value.lookingAt()) {
        continue;
      }
      searched = value.end();
      if (!isPlaceholder(value.group())
          && !(syntax.equals(WORD_VALUE) && EXPRESSION.matcher(value.group()).matches())) {
        found.set(value.start(), value.end());
      }
    }
  }

  /** Go's user:password@tcp(host)/database, which has no scheme to start from. */
  static void findGoSources(Detector.Block block, BitSet found) {
    String text = block.text();
    Matcher address = GO_ADDRESS.matcher(text);
    int searched = 0;
    for (int at = text.indexOf('@', block.from());
        at >= 0 && at + 1 < text.length();
        at = text.indexOf('@', at + 1)) {
      if ("tuc(/".indexOf(text.charAt(at + 1)) >= 0
          && address.region(at, text.length()).lookingAt()) {
        int start = at;
        while (start > Math.max(searched, at - LOOK_BACK)
            && !WORD_END.matches(text.charAt(start - 1))) {
          start--;
        }
        int colon = text.indexOf(':', start, at);
        if (colon < 0) {
          searched = at;
        } else if (colon > start
            && colon >= block.from()
            && colon < block.to()
            && !text.startsWith("://", colon)
            && !isPlaceholder(text.substring(colon + 1, at))) {
          found.set(colon + 1, at);
        }
      }
    }
  }

  private static boolean isAt(Pattern pattern, String text, int at) {
    return pattern.matcher(text).useTransparentBounds(true).region(at, text.length()).lookingAt();
  }
}
