package dev.postern.egress;

import com.google.common.net.HostAndPort;
import dev.postern.proto.egress.Grant;
import dev.postern.support.network.AddressRange;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HostRule;
import dev.postern.support.network.ProxyChooser;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Decides where a request may go. It blocks on DNS, so it runs on a virtual thread. */
record Router(
    ProxyChooser chooser,
    Lookup lookup,
    BiFunction<InetAddress, List<AddressRange>, Optional<String>> reasonToRefuse) {
  /** Finds a name's addresses as the grant's name servers know them. */
  interface Lookup {
    List<InetAddress> addresses(String host, Grant grant) throws Refusal, InterruptedException;
  }

  /** How to reach a target. */
  sealed interface Route {
    /** These very addresses, so that a second lookup cannot give another answer. */
    record Direct(List<InetSocketAddress> addresses) implements Route {}

    record Chained(CorporateProxy proxy) implements Route {}
  }

  Route route(Target target, Grant grant) throws Refusal, InterruptedException {
    HostAndPort server = target.server();
    if (!grant.getAnyServer() && !HostRule.anyMatches(grant.getHostsList(), server)) {
      throw new Refusal(Refusal.Kind.BLOCKED, "is not in egress.hosts");
    }
    Optional<CorporateProxy> proxy =
        grant.containsAliases(server.getHost())
            ? Optional.empty()
            : target.path().isEmpty() ? chooser.forTunnel(server) : chooser.forPlainHttp(server);
    Optional<InetAddress> known =
        HostNames.address(grant.getAliasesOrDefault(server.getHost(), server.getHost()));
    if (proxy.isPresent() && known.isEmpty()) {
      // The name may resolve only there, so what it leads to is for that proxy to judge.
      return new Route.Chained(proxy.get());
    }
    List<AddressRange> listed =
        grant.getPrivateRangesList().stream().map(AddressRange::parse).toList();
    List<InetAddress> found =
        known.isPresent() ? List.of(known.get()) : lookup.addresses(server.getHost(), grant);
    List<InetSocketAddress> usable =
        found.stream()
            .filter(address -> reasonToRefuse.apply(address, listed).isEmpty())
            .map(address -> new InetSocketAddress(address, server.getPort()))
            .toList();
    if (usable.isEmpty()) {
      throw new Refusal(
          Refusal.Kind.BLOCKED, reasonToRefuse.apply(found.getFirst(), listed).orElseThrow());
    }
    return proxy.isPresent() ? new Route.Chained(proxy.get()) : new Route.Direct(usable);
  }
}
