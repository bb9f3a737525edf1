package dev.postern.controller.console;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.SecretSource;
import dev.postern.controller.identity.Roles;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.oidc.Issuer;
import dev.postern.support.oidc.ProviderConfig;
import dev.postern.support.pki.Identity;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The "console" section.
 *
 * @param listen an address for other machines, beside the one on loopback
 * @param certificate that listener's, read anew each time; empty where a proxy in front ends TLS
 * @param url how people reach the console
 */
public record ConsoleConfig(
    Optional<HostAndPort> listen,
    Optional<Supplier<Identity>> certificate,
    Optional<URI> url,
    Optional<Provider> provider,
    Roles roles) {
  public static final ConsoleConfig NONE =
      new ConsoleConfig(
          Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Roles.NONE);

  /** The provider's settings, whose secret may be in a variable. */
  public interface Provider {
    ProviderConfig in(Map<String, String> environment);
  }

  public static ConsoleConfig from(Section section, Optional<URI> url, Path mounted) {
    section.only("listen", "tls", "behindTlsProxy", "oidc", "roles");
    Section tls = section.section("tls").only("certificate", "key");
    Optional<Supplier<Identity>> certificate = Optional.empty();
    if (!tls.keys().isEmpty()) {
      Path chain = tls.requiredPath("certificate");
      Path key = tls.requiredPath("key");
      certificate = Optional.of(() -> Identity.read(chain, key));
    } else if (section.has("listen") && !section.flag("behindTlsProxy", false)) {
      throw section.problem(
          "listen", "needs tls beside it, or behindTlsProxy = true if a proxy in front ends TLS");
    }
    if (section.has("oidc") && url.filter(Issuer::isSecure).isEmpty()) {
      throw section.problem(
          "oidc",
          "needs approvals.consoleUrl, as the https address to which the provider sends people back");
    }
    Roles roles = Roles.from(section.section("roles"));
    if (section.has("oidc") ? roles.equals(Roles.NONE) : !roles.permissions().isEmpty()) {
      throw section.has("oidc")
          ? section.problem("oidc", "needs roles beside it, or nobody could sign in")
          : section.problem(
              "roles",
              "other than readers are for the groups of oidc; a Kubernetes identity gets those from RBAC");
    }
    return new ConsoleConfig(
        section.parsed("listen", Addresses::parse),
        certificate,
        url,
        section.has("oidc")
            ? Optional.of(provider(section.section("oidc"), mounted))
            : Optional.empty(),
        roles);
  }

  private static Provider provider(Section oidc, Path mounted) {
    oidc.only(ProviderConfig.keysAnd("authorities"));
    Optional<SecretSource> secret = SecretSource.from(oidc, "clientSecret", mounted);
    List<SecretSource> authorities = SecretSource.list(oidc, "authorities", mounted);
    Provider provider =
        environment ->
            ProviderConfig.from(
                oidc,
                secret.map(source -> () -> source.word(environment)),
                () ->
                    authorities.stream()
                        .flatMap(source -> source.certificates(environment).stream())
                        .toList());
    // So that a mistake is reported with the file's others.
    var _ = provider.in(Map.of());
    return provider;
  }
}
