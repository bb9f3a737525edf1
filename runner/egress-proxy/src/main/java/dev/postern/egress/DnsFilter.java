package dev.postern.egress;

import dev.postern.proto.egress.Grant;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HostRule;
import java.util.List;
import java.util.stream.Stream;

/**
 * Decides what a name server may be asked. A name that the sandbox made up can carry data, so it
 * goes only into a domain that the grant opens.
 */
record DnsFilter(String clusterDomain) {
  /**
   * What to ask about a canonical name, in order, and nothing if it is not open. Those with no
   * final dot are for the resolver to complete with its search domains.
   */
  List<String> questions(String name, Grant grant) {
    // Other name servers would pass the cluster's names on to whoever they forward to.
    List<String> zones =
        grant.getNameserversCount() > 0
            ? List.of()
            : grant.getNamespacesList().stream()
                .map(each -> each + ".svc." + clusterDomain)
                .toList();
    List<HostRule> rules =
        Stream.of(
                grant.getHostsList().stream(),
                grant.getNamesList().stream(),
                zones.stream().map(zone -> "*." + zone))
            .flatMap(texts -> texts.map(HostRule::parse))
            .toList();
    Stream<String> asWritten =
        rules.stream().anyMatch(rule -> rule.host().equals(name) || rule.host().equals("*"))
            ? Stream.of(name)
            : Stream.of(name + ".").filter(_ -> rules.stream().anyMatch(rule -> rule.covers(name)));
    Stream<String> completed =
        Stream.of(
                zones,
                zones.isEmpty()
                    ? List.<String>of()
                    : List.of("svc." + clusterDomain, clusterDomain),
                grant.getSearchesList())
            .flatMap(List::stream)
            .filter(domain -> rules.stream().anyMatch(rule -> completes(rule, name, domain)))
            .flatMap(domain -> HostNames.canonical(name + "." + domain).stream())
            .map(full -> full + ".");
    return Stream.concat(asWritten, completed).distinct().toList();
  }

  /**
   * A search domain within a wildcard would make every name an allowed one, so it completes only
   * names of one label.
   */
  private static boolean completes(HostRule rule, String name, String domain) {
    return rule.covers(name + "." + domain)
        && !(rule.isWildcard() && name.contains(".") && rule.covers("." + domain));
  }
}
