package dev.postern.controller.admission;

import dev.postern.proto.egress.Grant;
import dev.postern.support.document.Times;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.network.AddressRange;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HostRule;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** What a profile opens at the egress proxy. */
public final class EgressGrants {
  private EgressGrants() {}

  /** For the application: its registries, the hosts that are listed, and its services' names. */
  public static Grant forApplication(Profile profile, String sandbox, Instant expiry) {
    Grant.Builder grant =
        Grant.newBuilder()
            .setSandbox(sandbox)
            .setExpiresAt(Times.toProto(expiry))
            .addAllNameservers(profile.dns().nameservers())
            .addAllSearches(profile.dns().searches())
            .putAllAliases(profile.dns().aliases())
            .addAllPrivateRanges(
                profile.egress().privateRanges().stream().map(AddressRange::toString).toList())
            .addAllPrivateRanges(profile.dns().aliases().values());
    for (EgressRules.Service service : profile.egress().services()) {
      grant.addAllNames(service.names());
      service.namespace().ifPresent(grant::addNamespaces);
    }
    Stream.concat(profile.egress().hosts().stream(), profile.mirrors().hosts().stream())
        .forEach(rule -> list(rule, grant));
    return grant.build();
  }

  /**
   * The same, and the git servers. {@code url} is the job's, which a pattern of "*" leaves to the
   * gateway.
   */
  public static Grant forCheckout(Profile profile, Grant application, String url) {
    Grant.Builder grant = application.toBuilder();
    profile
        .gitServers()
        .forEach(server -> list(HostRule.exactly(server.server().orElseThrow()), grant));
    Optional.of(url)
        .filter(text -> !text.isEmpty())
        .flatMap(text -> RepositoryUrl.parse(text).server())
        .filter(server -> HostNames.canonical(server.getHost()).isPresent())
        .ifPresent(server -> grant.addHosts(HostRule.exactly(server).toString()));
    return grant.build();
  }

  /** An address that the operator wrote out needs no range beside it. */
  private static void list(HostRule rule, Grant.Builder grant) {
    grant.addHosts(rule.toString());
    HostNames.address(rule.host()).ifPresent(_ -> grant.addPrivateRanges(rule.host()));
  }
}
