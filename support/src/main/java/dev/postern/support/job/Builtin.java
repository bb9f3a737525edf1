package dev.postern.support.job;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * The checks that every review makes. Their ids and texts are Postern's own, not a job's content.
 */
public enum Builtin {
  SERVER_ERROR("server-error", "No page is a server error"),
  UNCAUGHT_EXCEPTION("uncaught-exception", "No page throws an uncaught exception");

  private final String name;
  private final String text;

  Builtin(String name, String text) {
    this.name = name;
    this.text = text;
  }

  public static Optional<Builtin> withId(String id) {
    return Stream.of(values()).filter(check -> check.id().equals(id)).findFirst();
  }

  public String id() {
    return SettingsRules.BUILTIN_PREFIX + name;
  }

  public String text() {
    return text;
  }
}
