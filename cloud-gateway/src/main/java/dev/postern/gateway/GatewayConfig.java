package dev.postern.gateway;

import com.google.common.net.HostAndPort;
import dev.postern.document.Times;
import dev.postern.gateway.access.SignInConfig;
import dev.postern.gateway.dashboard.RunnerInstall;
import dev.postern.gateway.github.GitHubConfig;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.oidc.Issuer;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import java.net.URI;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The settings of conf/gateway.conf.
 *
 * @param hostNames what the gateway's own certificates say; runners do not check them
 * @param https the REST listener's certificate, when it is not to use the gateway's own CA
 * @param authorities trusted for PostgreSQL, the bucket and webhooks, beside the default roots
 * @param retention how long finished jobs are kept; for ever when empty
 */
public record GatewayConfig(
    Path data,
    HostAndPort listen,
    HostAndPort tunnelListen,
    List<String> hostNames,
    boolean behindTlsProxy,
    Optional<Identity> https,
    Duration heartbeat,
    Duration lease,
    Duration queueTimeout,
    Optional<Duration> retention,
    Optional<HostAndPort> metricsListen,
    Optional<URI> publicUrl,
    List<X509Certificate> authorities,
    StorageConfig storage,
    Optional<GitHubConfig> github,
    Optional<SignInConfig> signIn,
    RunnerInstall install) {

  public static GatewayConfig from(Section file, Path defaultData) {
    file.only(
        "data",
        "listen",
        "tunnelListen",
        "hostNames",
        "behindTlsProxy",
        "tls",
        "heartbeat",
        "lease",
        "queueTimeout",
        "retention",
        "metricsListen",
        "publicUrl",
        "database",
        "secretKey",
        "s3",
        "backup",
        "authorities",
        "github",
        "oidc",
        "runners");
    if (file.has("github") && !file.has("publicUrl")) {
      throw file.problem("github", "needs publicUrl beside it, for the links in check runs");
    }
    if (file.has("oidc")
        && file.parsed("publicUrl", Addresses::parseUrl).filter(Issuer::isSecure).isEmpty()) {
      throw file.problem(
          "oidc",
          "needs publicUrl beside it, as the https address to which the provider sends people back");
    }
    List<X509Certificate> authorities =
        file.path("authorities").map(Pem::certificates).orElse(List.of());
    Section tls = file.section("tls").only("certificate", "key");
    Duration heartbeat = file.duration("heartbeat", Duration.ofSeconds(10));
    Duration lease = file.duration("lease", Duration.ofMinutes(2));
    if (lease.compareTo(heartbeat.multipliedBy(3)) < 0) {
      throw file.problem(
          "lease", "must be at least three times the heartbeat of " + Times.format(heartbeat));
    }
    return new GatewayConfig(
        file.path("data").orElse(defaultData),
        file.parsed("listen", Addresses::parse).orElse(HostAndPort.fromParts("127.0.0.1", 8080)),
        file.parsed("tunnelListen", Addresses::parse)
            .orElse(HostAndPort.fromParts("127.0.0.1", 8443)),
        Stream.concat(file.texts("hostNames").stream(), Stream.of("localhost", "127.0.0.1", "::1"))
            .toList(),
        file.flag("behindTlsProxy", false),
        tls.keys().isEmpty()
            ? Optional.empty()
            : Optional.of(Identity.read(tls.requiredPath("certificate"), tls.requiredPath("key"))),
        heartbeat,
        lease,
        file.duration("queueTimeout", Duration.ofHours(24)),
        file.parsed("retention", Times::parse),
        file.parsed("metricsListen", Addresses::parse),
        file.parsed("publicUrl", Addresses::parseUrl),
        authorities,
        StorageConfig.from(file, authorities),
        GitHubConfig.from(file.section("github")),
        file.has("oidc") ? Optional.of(SignInConfig.from(file.section("oidc"))) : Optional.empty(),
        RunnerInstall.from(file.section("runners")));
  }

  /** With the command line's choices in place of the file's. */
  public GatewayConfig with(
      Optional<Path> otherData,
      Optional<HostAndPort> otherListen,
      Optional<HostAndPort> otherTunnel) {
    return new GatewayConfig(
        otherData.orElse(data),
        otherListen.orElse(listen),
        otherTunnel.orElse(tunnelListen),
        hostNames,
        behindTlsProxy,
        https,
        heartbeat,
        lease,
        queueTimeout,
        retention,
        metricsListen,
        publicUrl,
        authorities,
        storage,
        github,
        signIn,
        install);
  }

  /** A stream that is quiet for this long has ended. */
  Duration silence() {
    return heartbeat.multipliedBy(3);
  }
}
