package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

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
  private static final Pattern UNESCAPED = Pattern.compile("[\\w.-]*+");
  private static final Pattern WORD_START = Pattern.compile("(?<!\\p{L})\\p{L}");

  /** Node.js prints no more of a Buffer. */
  private static final int BYTES_OF_A_LOGGED_BUFFER = 50;

  private Encodings() {}

  /** Letter case is left to the search, as far as ASCII goes. */
  static Set<String> common(String secret) {
    Set<String> forms = new LinkedHashSet<>(List.of(secret));
    byte[] bytes = secret.getBytes(UTF_8);
    forms.add(HexFormat.of().formatHex(bytes));
    base64(bytes, forms);
    if (!UNESCAPED.matcher(secret).matches()) {
      UrlEncodings.common(new String(bytes, UTF_8)).forEach(forms::add);
      json(secret, forms);
      html(secret, forms);
    }
    return forms;
  }

  /** These are many more, for a secret with much punctuation. */
  static Set<String> rare(String secret) {
    Set<String> forms = new LinkedHashSet<>();
    byte[] bytes = secret.getBytes(UTF_8);
    forms.add(HexFormat.ofDelimiter(" ").formatHex(bytes));
    forms.add(
        HexFormat.ofDelimiter(" ")
            .formatHex(bytes, 0, Math.min(bytes.length, BYTES_OF_A_LOGGED_BUFFER)));
    if (!UNESCAPED.matcher(secret).matches()) {
      UrlEncodings.rare(new String(secret.getBytes(UTF_8), UTF_8)).forEach(forms::add);
      quoted(secret, forms);
      String lower = secret.toLowerCase(Locale.ROOT);
      forms.addAll(List.of(lower, secret.toUpperCase(Locale.ROOT), secret.replace(' ', '\u00a0')));
      forms.add(
          WORD_START.matcher(lower).replaceAll(letter -> letter.group().toUpperCase(Locale.ROOT)));
    }
    return forms;
  }

  /** In the literals of Python, JavaScript, shells, SQL, YAML and CSV, and in JSON within JSON. */
  private static void quoted(String secret, Set<String> forms) {
    String escaped =
        secret.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t");
    for (String literal : List.of(escaped, escaped.replace("'", "\\'"))) {
      forms.add(literal);
      forms.add(
          replace(
              new String(literal.getBytes(UTF_8), ISO_8859_1),
              unit -> unit < 0x7f ? Character.toString(unit) : "\\x%02x".formatted(unit)));
    }
    for (String apostrophe : List.of("''", "'\\''", "'\"'\"'")) {
      forms.add(secret.replace("'", apostrophe));
    }
    forms.add(secret.replace("\"", "\"\""));
    // Java's Properties.
    forms.add(escaped.replaceAll("[:=#!]", "\\\\$0"));
    Set<String> once = new LinkedHashSet<>();
    json(secret, once);
    once.forEach(form -> forms.add(form.replace("\\", "\\\\").replace("\"", "\\\"")));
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
        for (int above : List.of(0x7f, 0xffff)) {
          forms.add(
              replace(
                  slashes,
                  unit ->
                      unit > above || alsoEscaped.indexOf(unit) >= 0
                          ? "\\u%04x".formatted(unit)
                          : String.valueOf((char) unit)));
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

  static String replace(String text, IntFunction<String> eachUnit) {
    return text.chars().mapToObj(eachUnit).collect(Collectors.joining());
  }
}
