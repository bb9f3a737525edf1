package dev.postern.agent.app;

import com.google.common.base.Splitter;
import dev.postern.agent.Place;
import dev.postern.agent.Surroundings;
import dev.postern.support.sandbox.SandboxProcesses;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The TCP ports that are listening, read from /proc. */
final class Ports {
  private static final String LISTENING = "0A";
  private static final Duration POLL = Duration.ofMillis(5);

  private final Surroundings surroundings;

  Ports(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  static int free() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Ports by the link that /proc/PID/fd shows for their socket. */
  Map<String, Integer> listening() throws IOException {
    Map<String, Integer> ports = new HashMap<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String row : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(row);
        if (fields.get(3).equals(LISTENING)) {
          ports.put(
              "socket:[" + fields.get(9) + "]",
              Integer.parseInt(fields.get(1).substring(fields.get(1).indexOf(':') + 1), 16));
        }
      }
    }
    return ports;
  }

  /**
   * Changes when a socket starts to listen, among other times. Reading it costs next to nothing,
   * where the tables make the kernel walk all its connections' hash.
   */
  static List<String> socketCounts() throws IOException {
    List<String> counts = new ArrayList<>();
    for (Path file : List.of(Path.of("/proc/net/sockstat"), Path.of("/proc/net/sockstat6"))) {
      for (String row : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
        if (row.startsWith("TCP")) {
          counts.add(Splitter.on(' ').splitToList(row).get(2));
        }
      }
    }
    return counts;
  }

  /** Returns once a port may have opened since the counts were taken, or the limit has passed. */
  static void awaitChange(List<String> counts, Duration limit)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (counts.equals(socketCounts()) && System.nanoTime() - start < limit.toNanos()) {
      Thread.sleep(POLL);
    }
  }

  /** The ports that the sandbox has opened since {@code before}. Another program's never count. */
  NavigableSet<Integer> openedSince(Map<String, Integer> before) throws IOException {
    Map<String, Integer> opened = listening();
    opened.keySet().removeAll(before.keySet());
    if (surroundings.place() == Place.PROCESS && !opened.isEmpty()) {
      opened.keySet().retainAll(sandboxDescriptors());
    }
    return new TreeSet<>(opened.values());
  }

  private Set<String> sandboxDescriptors() {
    Set<String> links = new HashSet<>();
    for (ProcessHandle process : SandboxProcesses.of(surroundings.name())) {
      try {
        for (Path descriptor : Directories.list(Path.of("/proc/" + process.pid() + "/fd"))) {
          links.add(Files.readSymbolicLink(descriptor).toString());
        }
      } catch (IOException | UncheckedIOException _) {
        // It ended or closed something meanwhile; the next look will see it.
      }
    }
    return links;
  }
}
