package dev.postern.agent.doctor;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import dev.postern.proto.Check;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.Checks;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.HostNames;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Gatherers;

/** What the pod can connect to without the proxy. */
final class PolicyChecks {
  private static final Duration LIMIT = Duration.ofSeconds(2);

  private PolicyChecks() {}

  static Check open(String service) {
    String host = HostAndPort.fromString(service).getHost();
    if (new InetSocketAddress(host, 0).isUnresolved()) {
      return Checks.failed("service", host + " does not resolve.", HostChecks.DNS);
    }
    boolean byAddress = HostNames.address(host).isPresent();
    String how = byAddress ? ", by its address alone: its entry has no names" : "";
    return connects(service)
        ? Checks.ok("service", service + " is reached" + how + ".")
        : Checks.failed(
            "service",
            service + " accepts no connection.",
            "Check its entry in egress.services, and that it is up.");
  }

  /** What every job waits for before it runs a branch's code. */
  static Check isolation(Optional<String> gap) {
    return gap.map(found ->
            Checks.failed(
                "isolation", new JobFailure(FailureClass.FAILURE_CLASS_NETWORK_OPEN, found)))
        .orElse(
            Checks.ok("isolation", "The NetworkPolicy holds, so jobs may run a branch's code."));
  }

  /** Each of these is known to listen, so a failure to connect is the NetworkPolicy's doing. */
  static Check closed(Map<String, String> listeners) {
    List<String> names = listeners.keySet().stream().sorted().toList();
    List<String> reached =
        names.stream()
            .gather(
                Gatherers.mapConcurrent(
                    names.size(),
                    name -> connects(requireNonNull(listeners.get(name))) ? name : ""))
            .filter(name -> !name.isEmpty())
            .toList();
    return reached.isEmpty()
        ? Checks.ok(
            "network policy", "The sandbox cannot reach " + String.join(" or ", names) + ".")
        : Checks.failed(
            "network policy",
            "The sandbox can reach " + String.join(" and ", reached) + ".",
            "Set networkPolicy.enabled, use a network plugin that enforces NetworkPolicy, and remove any other policy that opens these pods.");
  }

  private static boolean connects(String address) {
    HostAndPort server = HostAndPort.fromString(address);
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(
          new InetSocketAddress(server.getHost(), server.getPort()), (int) LIMIT.toMillis());
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
