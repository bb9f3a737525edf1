package dev.postern.controller.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.PercentEscaper;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The forms in which programs print a secret without meaning to hide it. */
final class Encodings {
  /**
   * What encodeURIComponent, encodeURI, Python's quote, forms and strict encoders leave as it is.
   */
  private static final List<String> URL_SAFE =
      List.of("-_.!~*'()", "-_.!~*'();/?:@&=+$,#", "-_.~/", "-_.*", "-_.~");

  private static final Pattern PERCENT = Pattern.compile("%\\p{XDigit}{2}");

  private Encodings() {}

  static Set<String> of(String secret) {
    Set<String> forms = new LinkedHashSet<>(List.of(secret));
    byte[] bytes = secret.getBytes(UTF_8);
    forms.add(HexFormat.of().formatHex(bytes));
    forms.add(HexFormat.of().withUpperCase().formatHex(bytes));
    base64(bytes, forms);
    url(new String(bytes, UTF_8), forms);
    json(secret, forms);
    html(secret, forms);
    return forms;
  }

  /**
   * Inside longer base64 the secret may start at any of three offsets, each with its own letters.
   */
  private static void base64(byte[] secret, Set<String> forms) {
    for (Base64.Encoder encoder : List.of(Base64.getEncoder(), Base64.getUrlEncoder())) {
      for (int offset = 0; offset < 3; offset++) {
        byte[] shifted = new byte[offset + secret.length];
        System.arraycopy(secret, 0, shifted, offset, secret.length);
        String encoded = encoder.encodeToString(shifted);
        // Letters at the edges also carry bits of the neighbours, unless the text ends there.
        int first = Math.ceilDiv(offset * 8, 6);
        forms.add(encoded.substring(first, shifted.length * 8 / 6));
        forms.add(encoded.substring(first));
      }
    }
  }

  private static void url(String secret, Set<String> forms) {
    for (String safe : URL_SAFE) {
      String escaped = new PercentEscaper(safe, false).escape(secret);
      forms.add(escaped);
      forms.add(escaped.replace("%20", "+"));
      forms.add(
          PERCENT.matcher(escaped).replaceAll(escape -> escape.group().toLowerCase(Locale.ROOT)));
    }
  }

  private static void json(String secret, Set<String> forms) {
    String minimal =
        replace(
            secret,
            unit ->
                switch (unit) {
                  case '"' -> "\\\"";
                  case '\\' -> "\\\\";
                  case '\n' -> "\\n";
                  case '\r' -> "\\r";
                  case '\t' -> "\\t";
                  default -> unit < ' ' ? "\\u%04x".formatted(unit) : String.valueOf((char) unit);
                });
    for (String slashes : List.of(minimal, minimal.replace("/", "\\/"))) {
      for (String alsoEscaped : List.of("", "<", "<>&", "<>&'=")) {
        for (String format : List.of("\\u%04x", "\\u%04X")) {
          for (int above : List.of(0x7f, 0xffff)) {
            forms.add(
                replace(
                    slashes,
                    unit ->
                        unit > above || alsoEscaped.indexOf(unit) >= 0
                            ? format.formatted(unit)
                            : String.valueOf((char) unit)));
          }
        }
      }
    }
  }

  private static void html(String secret, Set<String> forms) {
    String ampersands = secret.replace("&", "&amp;");
    for (String base :
        List.of(
            ampersands,
            ampersands.replace("<", "&lt;"),
            ampersands.replace("<", "&lt;").replace(">", "&gt;"))) {
      for (String quote : List.of("\"", "&quot;", "&#34;")) {
        for (String apostrophe : List.of("'", "&#39;", "&#039;", "&#x27;", "&apos;")) {
          forms.add(base.replace("\"", quote).replace("'", apostrophe));
        }
      }
    }
  }

  private static String replace(String text, IntFunction<String> eachUnit) {
    return text.chars().mapToObj(eachUnit).collect(Collectors.joining());
  }
}
