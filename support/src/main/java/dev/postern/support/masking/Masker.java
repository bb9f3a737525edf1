package dev.postern.support.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.postern.support.job.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A set of known secrets, ready to be masked. It is immutable, and its streams are independent. */
public final class Masker {
  public static final String MARK = "***";

  /**
   * Rare forms are added, for the job's own secrets first, until they come to this many characters.
   */
  private static final int MAX_RARE_CHARACTERS = 1 << 20;

  /** A longer secret is a key or a document, whose parts and lines have rare forms of their own. */
  private static final int LONGEST_WITH_RARE_FORMS = 512;

  private final Automaton automaton;

  public Masker(Collection<String> secrets) {
    this(secrets, List.of());
  }

  /** What the browser has {@code seen} is not taken apart: much of a cookie's JSON is settings. */
  public Masker(Collection<String> secrets, Collection<String> seen) {
    List<String> values =
        Stream.of(
                Secrets.parts(secrets).stream(),
                Secrets.lines(seen).stream(),
                // With the white space at their ends, which base64 would include.
                Stream.concat(secrets.stream(), seen.stream())
                    .filter(secret -> secret.strip().length() >= Secrets.MIN_LENGTH))
            .flatMap(Function.identity())
            .distinct()
            .toList();
    Set<String> forms = new LinkedHashSet<>();
    values.forEach(value -> Encodings.common(value).forEach(form -> forms.add(searched(form))));
    int rare = 0;
    for (String value : values) {
      if (rare < MAX_RARE_CHARACTERS && value.length() <= LONGEST_WITH_RARE_FORMS) {
        for (String form : Encodings.rare(value)) {
          rare += forms.add(searched(form)) ? form.length() : 0;
        }
      }
    }
    automaton =
        new Automaton(
            forms.stream()
                .map(form -> form.getBytes(UTF_8))
                .filter(form -> form.length >= Secrets.MIN_LENGTH)
                .toList());
  }

  private static String searched(String form) {
    return Ascii.toLowerCase(Gap.removeFrom(form));
  }

  /** Closing the result writes what it held back, and closes {@code out}. */
  OutputStream masking(OutputStream out, Consumer<MaskingStream.Match> onMatch) {
    return new MaskingStream(automaton, out, onMatch);
  }

  /** In bytes, of any form of any secret. */
  int longest() {
    return automaton.longest();
  }

  public String mask(String text) {
    return through(out -> masking(out, _ -> {}), text);
  }

  static String through(UnaryOperator<OutputStream> filter, String text) {
    ByteArrayOutputStream filtered = new ByteArrayOutputStream();
    try (OutputStream stream = filter.apply(filtered)) {
      stream.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return filtered.toString(UTF_8);
  }
}
