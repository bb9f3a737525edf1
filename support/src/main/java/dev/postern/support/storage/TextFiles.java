package dev.postern.support.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.postern.document.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the text files that people write. */
public final class TextFiles {
  private TextFiles() {}

  /** Reads up to the limit without asking for the size first, so that pipes work too. */
  public static String read(Path file, int maxBytes) {
    try (InputStream in = Files.newInputStream(file)) {
      return decode(file.toString(), in.readNBytes(maxBytes + 1), maxBytes);
    } catch (IOException e) {
      throw InvalidInputException.unreadable(file, e);
    }
  }

  public static String decode(String name, byte[] bytes, int maxBytes) {
    if (bytes.length > maxBytes) {
      throw new InvalidInputException(
          name + ": larger than the limit of " + maxBytes / 1024 + " KiB");
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException _) {
      throw new InvalidInputException(name + ": it is not UTF-8 text; save it as UTF-8");
    }
  }

  /** A file that ships with the program, in the package of {@code beside}. */
  public static String resource(Class<?> beside, String name) {
    try {
      return Resources.toString(Resources.getResource(beside, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
