package dev.postern.support;

import java.util.Map;

/** What the current thread's log lines are about, such as a job. */
public final class LogFields {
  private static final ScopedValue<Map<String, String>> CURRENT = ScopedValue.newInstance();

  private LogFields() {}

  public static void with(Map<String, String> fields, Runnable work) {
    ScopedValue.where(CURRENT, fields).run(work);
  }

  public static Map<String, String> current() {
    return CURRENT.orElse(Map.of());
  }
}
