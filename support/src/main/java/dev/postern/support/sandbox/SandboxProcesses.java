package dev.postern.support.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds a sandbox's processes on a shared Linux machine, including ones that left their parent. */
public final class SandboxProcesses {
  private SandboxProcesses() {}

  /** Those that carry the sandbox's mark in their environment, and all below them. */
  public static Set<ProcessHandle> of(String sandbox) {
    String mark = "\0" + SandboxLayout.NAME_VARIABLE + "=" + sandbox + "\0";
    Map<Long, List<ProcessHandle>> children = new HashMap<>();
    Deque<ProcessHandle> pending = new ArrayDeque<>();
    ProcessHandle.allProcesses()
        .forEach(process -> {
          process
              .parent()
              .ifPresent(parent ->
                  children.computeIfAbsent(parent.pid(), _ -> new ArrayList<>()).add(process));
          if (environment(process).contains(mark)) {
            pending.add(process);
          }
        });
    Set<ProcessHandle> found = new HashSet<>();
    while (!pending.isEmpty()) {
      ProcessHandle process = pending.remove();
      if (found.add(process)) {
        pending.addAll(children.getOrDefault(process.pid(), List.of()));
      }
    }
    return found;
  }

  /** Kills them all but the caller, waits for their end, and looks again for any new ones. */
  public static void kill(String sandbox) {
    Set<ProcessHandle> processes = new HashSet<>();
    for (int round = 0; round < 250; round++) {
      // One that has no mark of its own, as PostgreSQL, cannot be found again once its parent has
      // gone, and may take longer to end. A zombie has no command.
      processes.removeIf(process -> !process.isAlive() || process.info().command().isEmpty());
      processes.addAll(of(sandbox));
      processes.remove(ProcessHandle.current());
      if (processes.isEmpty()) {
        return;
      }
      processes.forEach(ProcessHandle::destroyForcibly);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
  }

  private static String environment(ProcessHandle process) {
    try {
      return "\0" + Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1);
    } catch (IOException _) {
      // It has ended, or it is another user's.
      return "";
    }
  }
}
