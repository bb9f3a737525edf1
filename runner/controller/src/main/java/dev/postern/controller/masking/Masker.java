package dev.postern.controller.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.job.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A set of known secrets, ready to be masked. It is immutable, and its streams are independent. */
public final class Masker {
  public static final String MARK = "***";

  private final Automaton automaton;

  public Masker(Collection<String> secrets) {
    automaton =
        new Automaton(
            Stream.concat(
                    secrets.stream()
                        .filter(secret -> secret.strip().length() >= Secrets.MIN_LENGTH),
                    Secrets.parts(secrets).stream())
                .distinct()
                .flatMap(part -> Encodings.of(part).stream())
                .map(form -> form.replace("\r", "").replace("\n", ""))
                .distinct()
                .map(form -> form.getBytes(UTF_8))
                .filter(form -> form.length >= Secrets.MIN_LENGTH)
                .toList());
  }

  /** Closing the result writes what it held back, and closes {@code out}. */
  OutputStream masking(OutputStream out, Runnable onMatch) {
    return new MaskingStream(automaton, out, onMatch);
  }

  public String mask(String text) {
    return through(out -> masking(out, () -> {}), text);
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
