package dev.postern.support;

import com.google.common.base.Ascii;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Where threads are, as text for the log. It has names of threads and methods, and no values. */
final class ThreadDump {
  private static final int MAX_CHARACTERS = 256 << 10;

  private ThreadDump() {}

  /** The stuck threads first, then all threads, since another may hold what they wait for. */
  static String of(List<Thread> stuck) {
    StringBuilder text = new StringBuilder();
    for (Thread thread : stuck) {
      text.append(thread).append(' ').append(thread.getState()).append('\n');
      for (StackTraceElement frame : thread.getStackTrace()) {
        text.append("    at ").append(frame).append('\n');
      }
    }
    try {
      text.append("All threads:\n").append(all());
    } catch (IOException | RuntimeException e) {
      text.append("Other threads cannot be listed: ").append(ErrorText.of(e));
    }
    return Ascii.truncate(text, MAX_CHARACTERS, "…");
  }

  /** Only this kind of dump has virtual threads, and it goes only to a file. */
  private static String all() throws IOException {
    Path file =
        Path.of(System.getProperty("java.io.tmpdir"), "postern-threads-" + Ids.next())
            .toAbsolutePath();
    try {
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
      return Files.readString(file);
    } finally {
      Files.deleteIfExists(file);
    }
  }
}
