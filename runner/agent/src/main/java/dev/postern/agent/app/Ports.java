package dev.postern.agent.app;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.support.sandbox.SandboxProcesses;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The TCP ports that are listening, read from /proc. */
record Ports(SandboxContext sandbox) {
  private static final String LISTENING = "0A";
  private static final Duration POLL = Duration.ofMillis(5);

  /** Every address, 127.0.0.1 in either family, or ::1, as the tables write them. */
  private static final Pattern LOCALHOST = Pattern.compile("0+|(0+FFFF0+)?0100007F|0{24}01000000");

  /** {@code port} is the machine's. {@code onLocalhost} if a request for that name may reach it. */
  record Listener(String socket, int port, boolean onLocalhost) {}

  static int free() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Ports, as the sandbox numbers them, by the link that /proc/PID/fd shows for their socket. */
  Map<String, Integer> listening() throws IOException {
    Map<String, Integer> ports = new HashMap<>();
    listeners().forEach(each -> ports.put(each.socket(), numberOf(each)));
    return ports;
  }

  /** Whether a server that the sandbox starts now would find the port in use. */
  boolean isTaken(int port) throws IOException {
    return listeners().stream()
        .filter(each -> sandbox.privatePorts().isEmpty() || isPrivate(each))
        .anyMatch(each -> numberOf(each) == port);
  }

  private int numberOf(Listener listener) {
    return inSandbox(listener).orElse(listener.port());
  }

  private boolean isPrivate(Listener listener) {
    return inSandbox(listener).isPresent();
  }

  private Optional<Integer> inSandbox(Listener listener) {
    return sandbox.privatePorts().flatMap(ports -> ports.inSandbox(listener.port()));
  }

  static List<Listener> listeners() throws IOException {
    List<Listener> listeners = new ArrayList<>();
    for (String row : rows("tcp")) {
      List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(row);
      if (fields.get(3).equals(LISTENING)) {
        List<String> local = Splitter.on(':').splitToList(fields.get(1));
        listeners.add(
            new Listener(
                "socket:[" + fields.get(9) + "]",
                Integer.parseInt(local.getLast(), 16),
                LOCALHOST.matcher(local.getFirst()).matches()));
      }
    }
    return listeners;
  }

  /**
   * Changes when a socket starts to listen, among other times. Reading it costs next to nothing,
   * where the tables make the kernel walk all its connections' hash.
   */
  static List<String> socketCounts() throws IOException {
    return rows("sockstat").stream()
        .filter(row -> row.startsWith("TCP"))
        .map(row -> Splitter.on(' ').splitToList(row).get(2))
        .toList();
  }

  /** The rows of a table in /proc/net, for both IPv4 and IPv6. */
  private static List<String> rows(String table) throws IOException {
    List<String> rows = new ArrayList<>();
    for (Path file : List.of(Path.of("/proc/net", table), Path.of("/proc/net", table + "6"))) {
      rows.addAll(Files.exists(file) ? Files.readAllLines(file) : List.of());
    }
    return rows;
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
    List<Listener> opened =
        listeners().stream().filter(each -> !before.containsKey(each.socket())).toList();
    Supplier<Set<String>> own = Suppliers.memoize(this::sandboxDescriptors);
    return opened.stream()
        .filter(each ->
            sandbox.kind() == SandboxKind.POD
                || isPrivate(each)
                || own.get().contains(each.socket()))
        .map(this::numberOf)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  Set<String> sandboxDescriptors() {
    Set<String> links = new HashSet<>();
    for (ProcessHandle process : SandboxProcesses.of(sandbox.name())) {
      try {
        for (Path descriptor : Directories.list(Path.of("/proc/" + process.pid() + "/fd"))) {
          try {
            links.add(Files.readSymbolicLink(descriptor).toString());
          } catch (NoSuchFileException _) {
            // It was closed meanwhile.
          }
        }
      } catch (IOException | UncheckedIOException _) {
        // It ended meanwhile.
      }
    }
    return links;
  }
}
