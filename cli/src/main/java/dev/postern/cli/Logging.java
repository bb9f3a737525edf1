package dev.postern.cli;

import com.google.common.base.Throwables;
import dev.postern.cli.context.Installation;
import dev.postern.support.document.Json;
import java.io.PrintStream;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** A server logs what it does; any other command shows only warnings. Both go to standard error. */
final class Logging {
  /** The logging library holds its loggers weakly, and would forget their levels. */
  private static final List<Logger> CONFIGURED = new ArrayList<>();

  private Logging() {}

  static void configure(boolean server) {
    boolean json =
        server
            && Installation.variable("POSTERN_LOG_FORMAT")
                .filter("json"::equalsIgnoreCase)
                .isPresent();
    LogManager.getLogManager().reset();
    Map.of(
            "",
            server ? Level.WARNING : Level.SEVERE,
            "dev.postern",
            server ? Level.INFO : Level.WARNING,
            // These log failures that they also throw, and that Postern reports in its own
            // words.
            "io.javalin",
            Level.OFF,
            "io.grpc",
            Level.SEVERE,
            "com.zaxxer.hikari",
            Level.SEVERE)
        .forEach((name, level) -> {
          CONFIGURED.add(Logger.getLogger(name));
          CONFIGURED.getLast().setLevel(level);
        });
    Formatter formatter =
        new Formatter() {
          @Override
          public String format(LogRecord entry) {
            String time = entry.getInstant().truncatedTo(ChronoUnit.MILLIS).toString();
            String level =
                entry.getLevel().getName().replace("SEVERE", "ERROR").replace("WARNING", "WARN");
            String message =
                formatMessage(entry)
                    + (entry.getThrown() == null
                        ? ""
                        : "\n" + Throwables.getStackTraceAsString(entry.getThrown()).strip());
            return (json
                    ? Json.compact(
                        Map.of(
                            "time",
                            time,
                            "level",
                            level,
                            "logger",
                            String.valueOf(entry.getLoggerName()),
                            "message",
                            message))
                    : (server ? time + " " : "") + level + " " + message)
                + "\n";
          }
        };
    if (server) {
      var output = new NonBlockingOutput(System.err, count -> formatter.format(dropNotice(count)));
      System.setErr(new PrintStream(output, true, System.err.charset()));
    }
    ConsoleHandler handler = new ConsoleHandler();
    handler.setFormatter(formatter);
    Logger.getLogger("").addHandler(handler);
  }

  private static LogRecord dropNotice(long count) {
    var entry =
        new LogRecord(
            Level.WARNING, count + " messages were dropped while standard error was not read");
    entry.setLoggerName(Logging.class.getName());
    return entry;
  }
}
