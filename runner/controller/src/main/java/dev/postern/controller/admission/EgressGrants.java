package dev.postern.controller.admission;

import com.google.common.net.HostAndPort;
import dev.postern.document.Times;
import dev.postern.proto.egress.Grant;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.network.AddressRange;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HostRule;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a profile opens at the egress proxy. */
public final class EgressGrants {
  /** Where public hosts keep LFS files, and GitHub's LFS server for those who come by SSH. */
  private static final Map<String, List<String>> LFS_HOSTS =
      Map.of(
          "github.com",
          List.of(
              "github-cloud.githubusercontent.com",
              "github-cloud.s3.amazonaws.com",
              "lfs.github.com"));

  private static final int HTTPS = 443;

  private EgressGrants() {}

  /**
   * For the application: the hosts that are listed, and the names of its services and registries.
   */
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
    profile.egress().hosts().forEach(rule -> list(rule, grant));
    profile.mirrors().hosts().stream()
        .map(HostRule::host)
        .filter(host -> HostNames.address(host).isEmpty())
        .forEach(grant::addNames);
    return grant.build();
  }

  /** For the package gateway: the same, and the registries, which the application can only read. */
  public static Grant forPackages(Profile profile, Grant application) {
    Grant.Builder grant = application.toBuilder();
    profile.mirrors().hosts().forEach(rule -> list(rule, grant));
    return grant.build();
  }

  /**
   * The application's, and the git servers with their LFS hosts, none of which a branch chooses.
   * {@code url} is the job's, which a pattern of "*" leaves to the gateway.
   */
  public static Grant forCheckout(Profile profile, Grant application, String url) {
    Grant.Builder grant = application.toBuilder();
    profile.git().lfsHosts().forEach(rule -> list(rule, grant));
    for (RepositoryUrl server : profile.gitServers()) {
      rulesFor(server).forEach(rule -> list(rule, grant));
    }
    Optional.of(url)
        .filter(text -> !text.isEmpty())
        .map(RepositoryUrl::parse)
        .filter(own ->
            own.server().flatMap(server -> HostNames.canonical(server.getHost())).isPresent())
        .ifPresent(own -> rulesFor(own).forEach(rule -> grant.addHosts(rule.toString())));
    return grant.build();
  }

  private static Stream<HostRule> rulesFor(RepositoryUrl repository) {
    HostAndPort server = repository.server().orElseThrow();
    // LFS goes by HTTPS, also for a repository that does not.
    Stream<String> forLfs =
        Stream.concat(
            LFS_HOSTS.getOrDefault(server.getHost(), List.of()).stream(),
            Stream.of(server.getHost()).filter(_ -> !repository.origin().startsWith("http")));
    return Stream.concat(forLfs.map(host -> HostAndPort.fromParts(host, HTTPS)), Stream.of(server))
        .map(HostRule::exactly);
  }

  /** An address that the operator wrote out needs no range beside it. */
  private static void list(HostRule rule, Grant.Builder grant) {
    grant.addHosts(rule.toString());
    HostNames.address(rule.host())
        .filter(_ -> !grant.getPrivateRangesList().contains(rule.host()))
        .ifPresent(_ -> grant.addPrivateRanges(rule.host()));
  }
}
