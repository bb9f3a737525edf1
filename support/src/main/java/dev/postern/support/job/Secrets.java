package dev.postern.support.job;

import com.google.common.base.CharMatcher;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which texts stand for a secret. */
public final class Secrets {
  /** Shorter values, such as 1 or on, occur everywhere, and hiding them would only show where. */
  public static final int MIN_LENGTH = 4;

  /** For all of a job's own secrets together, which bounds the memory that masking takes. */
  public static final int MAX_CHARACTERS = 64 * 1024;

  /**
   * A cookie that is shorter is a setting, such as a language, and is removed only where it stands.
   */
  public static final int MIN_COOKIE_LENGTH = 8;

  /** Headers whose values are credentials, in lower case. */
  public static final Set<String> HEADERS =
      Set.of(
          "authorization",
          "proxy-authorization",
          "cookie",
          "set-cookie",
          "x-api-key",
          "x-auth-token");

  private Secrets() {}

  /** Each value and the secrets inside it, such as a URL's password or the values of JSON. */
  public static List<String> parts(Collection<String> values) {
    return spacings(
        values.stream()
            .flatMap(value -> Stream.concat(Stream.of(value), SecretParts.of(value).stream()))
            // A line of JSON is either a part already, or says something like "type": "user".
            .flatMap(part -> SecretParts.isJson(part) ? Stream.of(part) : withLines(part)));
  }

  /** Each value, and each line of it, since output often changes what is between the lines. */
  public static List<String> lines(Collection<String> values) {
    return spacings(values.stream().flatMap(Secrets::withLines));
  }

  private static Stream<String> withLines(String value) {
    return Stream.concat(Stream.of(value), value.lines());
  }

  /** A page shows any white space as one space. */
  private static List<String> spacings(Stream<String> values) {
    return values
        .flatMap(value ->
            Stream.of(value.strip(), CharMatcher.whitespace().trimAndCollapseFrom(value, ' ')))
        .filter(part -> part.length() >= MIN_LENGTH)
        .distinct()
        .toList();
  }
}
