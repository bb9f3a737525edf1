package dev.postern.cli;

import java.util.Map;

/** A server logs what it does; any other command shows only warnings. Both go to standard error. */
final class Logging {
  private Logging() {}

  static void configure(boolean server) {
    Map<String, String> settings =
        Map.of(
            "defaultLogLevel", server ? "warn" : "error",
            "log.dev.postern", server ? "info" : "warn",
            // It logs, with a stack trace, failures that it also throws.
            "log.io.javalin", "off",
            "showDateTime", Boolean.toString(server),
            "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "showThreadName", "false",
            "showLogName", "false");
    settings.forEach(
        (key, value) -> System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
    // gRPC uses this other logger, to repeat errors that the tunnel reports in its own words.
    java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.SEVERE);
  }
}
