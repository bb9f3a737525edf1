package dev.postern.agent.browser.driver;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.ConsoleMessage;
import com.microsoft.playwright.PlaywrightException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What Postern's scripts in a page tell the agent, as marked console messages. Playwright's exposed
 * functions would not do: it answers each call from within whatever else it is doing, and fails
 * that other work if the page has closed meanwhile.
 */
public final class PageMessages {
  private static final String MARK = "postern-message:";
  private static final Duration LONGEST_ANSWER = Duration.ofSeconds(15);

  private PageMessages() {}

  /** Returns an expression for an init script: a function that gives the listener a text. */
  public static String listen(BrowserContext context, String topic, Consumer<String> listener) {
    String start = MARK + topic + ":";
    onStartingWith(
        context, start, message -> listener.accept(message.text().substring(start.length())));
    return "(log => (text = '') => log(%s + text))(console.debug)"
        .formatted(Scripts.literal(start));
  }

  /** Returns an expression for an init script: a function that promises the supplier's text. */
  public static String answer(BrowserContext context, String topic, Supplier<String> supplier) {
    String start = MARK + topic + ":";
    onStartingWith(context, start, message -> resolve(message, supplier.get()));
    return "(log => async () => { const answer = Promise.withResolvers(); log(%s, answer.resolve); return answer.promise })(console.debug)"
        .formatted(Scripts.literal(start));
  }

  private static void onStartingWith(
      BrowserContext context, String start, Consumer<ConsoleMessage> listener) {
    context.onConsoleMessage(message -> {
      if (message.text().startsWith(start)) {
        listener.accept(message);
      }
    });
  }

  private static void resolve(ConsoleMessage question, String text) {
    try (CallTimeout timer = new CallTimeout(() -> LONGEST_ANSWER)) {
      try {
        question.args().getLast().evaluate("(resolve, text) => resolve(text)", text);
      } catch (PlaywrightException e) {
        // A page that has gone or hangs needs no answer. Another's interrupt must reach its call.
        if (e.getCause() instanceof InterruptedException && !timer.hasFired()) {
          throw e;
        }
      }
    }
  }

  /** Tells the listener what the application logs, without these messages. */
  public static void onConsole(BrowserContext context, Consumer<ConsoleMessage> listener) {
    context.onConsoleMessage(message -> {
      if (!message.text().startsWith(MARK)) {
        listener.accept(message);
      }
    });
  }

  /**
   * They hold what a page copied or showed for a moment, which a trace would not have otherwise.
   */
  public static void removeFromTrace(Path trace) throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(trace, Map.of("useTempFile", true))) {
      Path events = archive.getPath("trace.trace");
      Path kept = archive.getPath("kept");
      try (BufferedReader in = Files.newBufferedReader(events);
          Writer out = Files.newBufferedWriter(kept)) {
        for (String line; (line = in.readLine()) != null; ) {
          if (!(line.startsWith("{\"type\":\"console\"") && line.contains(MARK))) {
            out.append(line).append('\n');
          }
        }
      }
      Files.move(kept, events, StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
