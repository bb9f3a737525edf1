package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The JavaScript that runs in pages. Each file says what it is for. */
final class Scripts {
  static final String WATCH = read("watch.js");
  static final String RESTED = "async () => (await self[Symbol.for('postern')]?.rested(), true)";
  static final String WORK = "() => self[Symbol.for('postern')]?.work()";
  static final String WATCHES_SCROLLING = "() => self[Symbol.for('postern')]?.watchesScrolling()";
  static final String OVERLAY = read("overlay.js");
  static final String WORDS = read("words.js");
  static final String HYDRATED = read("hydrated.js");
  static final String SHOWN = read("shown.js");

  private Scripts() {}

  static String read(String name) {
    try (InputStream in = requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As a literal, so that it stays data in a script. */
  static String literal(Object value) {
    return new Gson().toJson(value);
  }
}
