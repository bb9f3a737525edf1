package dev.postern.agent.app;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.agent.app.Ports.Listener;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Where a sandbox has to use the machine's ports, checks that no other program uses them too. */
final class SharedPorts {
  private static final Pattern REFUSED = Pattern.compile("(?i).*(EADDRINUSE|already in use).*");

  private final Ports ports;
  private final boolean shared;

  /** Sockets whose owner has been looked for. */
  @GuardedBy("this")
  private final Set<String> known = new HashSet<>();

  @GuardedBy("this")
  private final Set<String> own = new HashSet<>();

  /** Each port on which the sandbox has been seen to listen. */
  @GuardedBy("this")
  private final Set<Integer> used = new HashSet<>();

  @GuardedBy("this")
  private final List<SocketChannel> reservations = new ArrayList<>();

  /** The servers' log, once they have been started on the machine's ports. */
  @GuardedBy("this")
  private Optional<PhaseLog> log = Optional.empty();

  SharedPorts(SandboxContext sandbox) {
    ports = new Ports(sandbox);
    shared = sandbox.kind() == SandboxKind.PROCESS && sandbox.privatePorts().isEmpty();
  }

  synchronized void beforeStart(PhaseLog startLog) throws IOException {
    if (!shared) {
      return;
    }
    startLog.note("The application shares this machine's ports with other programs.");
    log = Optional.of(startLog);
    for (SocketChannel reservation : reservations) {
      reservation.close();
    }
    reservations.clear();
    used.clear();
  }

  /**
   * Throws if another program listens on a port that the sandbox has used, or that its log says a
   * server could not get.
   */
  synchronized void requireOwn() throws JobFailure, IOException {
    if (log.isEmpty()) {
      return;
    }
    List<Listener> seen = Ports.listeners();
    if (known.addAll(seen.stream().map(Listener::socket).toList())) {
      own.addAll(ports.sandboxDescriptors());
    }
    for (Listener listener : seen) {
      if (own.contains(listener.socket()) && used.add(listener.port())) {
        reserve(listener.port());
      }
    }
    List<String> refusals = log.get().tail().lines().filter(REFUSED.asMatchPredicate()).toList();
    // Read again, since a socket of the sandbox's that closed meanwhile seems to be nobody's.
    for (Listener listener : Ports.listeners()) {
      int port = listener.port();
      if (listener.onLocalhost()
          && (used.contains(port) || refusals.stream().anyMatch(line -> names(line, port)))
          && !own.contains(listener.socket())
          && (known.contains(listener.socket())
              || !ports.sandboxDescriptors().contains(listener.socket()))) {
        throw inUse("Another program listens on port " + port + ", which the application uses.");
      }
    }
    // Python names no port.
    if (refusals.stream().anyMatch(line -> line.contains("[Errno 98]"))) {
      throw inUse("One of the application's servers says that its port is in use.");
    }
  }

  private static boolean names(String line, int port) {
    return Pattern.compile("(?i)(:|port )" + port + "\\b").matcher(line).find();
  }

  private static JobFailure inUse(String what) {
    return JobFailure.unquoted(
        FailureClass.FAILURE_CLASS_PORT_IN_USE,
        what + " There is no verdict, since the other program's pages could be taken for its own.");
  }

  /**
   * A server on 127.0.0.1 leaves ::1 free, where a program could come and go between two checks.
   */
  @GuardedBy("this")
  private void reserve(int port) throws IOException {
    for (String address : List.of("127.0.0.1", "::1")) {
      SocketChannel reservation = SocketChannel.open();
      try {
        reservations.add(reservation.bind(new InetSocketAddress(address, port)));
      } catch (IOException | UnsupportedAddressTypeException _) {
        // The sandbox has it, or the machine has no such address, or the next check finds who does.
        reservation.close();
      }
    }
  }
}
