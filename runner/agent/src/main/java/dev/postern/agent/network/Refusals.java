package dev.postern.agent.network;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.support.network.HostNames;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The hosts that the sandbox asked for and did not reach, for the job's diagnosis. */
public final class Refusals {
  private static final int MAX_KEPT = 100;
  private static final int MAX_NAMED = 5;

  private final Consumer<String> log;

  @GuardedBy("this")
  private final Map<HostAndPort, Uplink.Refused> byServer = new LinkedHashMap<>();

  Refusals(Consumer<String> log) {
    this.log = log;
  }

  synchronized void add(HostAndPort server, Uplink.Refused refusal) {
    if (byServer.size() < MAX_KEPT
        && HostNames.canonical(server.getHost()).isPresent()
        && byServer.put(server, refusal) == null) {
      log.accept(sentence(server, refusal));
    }
  }

  /** It has been reached since. */
  synchronized void remove(HostAndPort server) {
    byServer.remove(server);
  }

  public synchronized boolean anyBlocked() {
    return byServer.values().stream().anyMatch(Uplink.Refused::isBlocked);
  }

  /** Sentences to put after a message, each with a space before it. */
  public synchronized String diagnosis() {
    return byServer.entrySet().stream()
            .limit(MAX_NAMED)
            .map(each -> " " + sentence(each.getKey(), each.getValue()))
            .collect(Collectors.joining())
        + (byServer.size() > MAX_NAMED ? " The logs name more such hosts." : "");
  }

  private static String sentence(HostAndPort server, Uplink.Refused refusal) {
    return (refusal.isBlocked() ? "Blocked: " : "Not reached: ")
        + server
        + " "
        + refusal.getMessage()
        + ".";
  }
}
