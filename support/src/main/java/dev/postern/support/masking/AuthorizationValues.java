package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Base64;

/**
 * The shapes of an Authorization header's value. A program may print the header's name on another
 * line or not at all, so a value that can be nothing else is found by its scheme alone.
 */
final class AuthorizationValues {
  private static final String TOKEN = "[\\w.~+/=|-]";

  /** What follows the name in a sentence, as in "Authorization token required." */
  private static final String PROSE =
      "[, ]{1,20}+[a-z]{5,6}+ [a-z](?-i:[a-z./-]{0,24}+)(?!%s)".formatted(TOKEN);

  /** After the name's first letter, in the notation of any language's maps and lists. */
  static final String NAMED =
      "(?i)uthorization(?!%s)(?:[\\\\\"'\\]\\[{:=>, ]|b'|string|value){1,20}+(?:bearer|basic|token) (?<value>%s{8,7000}+)"
          .formatted(PROSE, TOKEN);

  /** After the scheme's first letter. The digit tells a token from a long word. */
  static final String BEARER =
      "(?<=[Bb])earer (?=%s{0,100}\\d)(?<value>%1$s{16,7000}+)".formatted(TOKEN);

  static final String BASIC = "Basic (?<value>[A-Za-z0-9+/]{8,7000}+={0,2})";

  private AuthorizationValues() {}

  /** True if a match of {@link #BASIC} encodes a user and a password. */
  static boolean isLogin(String match) {
    String encoded = match.substring("Basic ".length());
    return encoded.length() % 4 == 0
        && new String(Base64.getDecoder().decode(encoded), ISO_8859_1)
            .matches("[ -9;-~]*+:[ -~]++");
  }
}
