package dev.postern.support.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.ClientCertificate;
import dev.postern.proto.agent.Registries;
import dev.postern.proto.agent.Registry;
import dev.postern.proto.egress.Ecosystem;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageAccess;
import dev.postern.proto.egress.PackageGrant;
import dev.postern.proto.egress.PackageRegistry;
import dev.postern.support.Ids;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Makes and opens the encrypted grants with which an agent reads through the package gateway. */
public final class PackageGrants {
  private static final String GRANT = "package grant";
  private static final String AUTHORIZATION = "authorization";

  /** Where tools go when nothing names a registry, and where lock files point. */
  private static final Map<Ecosystem, List<String>> PUBLIC =
      Map.of(
          Ecosystem.ECOSYSTEM_NPM,
          List.of("https://registry.npmjs.org/", "https://registry.yarnpkg.com/"),
          Ecosystem.ECOSYSTEM_PYPI,
          List.of("https://pypi.org/simple/"),
          Ecosystem.ECOSYSTEM_MAVEN,
          List.of(
              "https://repo.maven.apache.org/maven2/",
              "https://repo1.maven.org/maven2/",
              "https://plugins.gradle.org/m2/"),
          Ecosystem.ECOSYSTEM_GO,
          List.of("https://proxy.golang.org/"));

  private static final String PUBLIC_PYTHON_FILES = "https://files.pythonhosted.org/";

  private final SecretBox box;

  public PackageGrants(String key) {
    box = SecretBox.withKeyText(key);
  }

  /** The key that a controller shares with its gateway. It tells nothing of the private key. */
  public static String keyOf(PrivateKey controller) {
    return Digests.of(
        "Postern package gateway\n" + Base64.getEncoder().encodeToString(controller.getEncoded()));
  }

  /**
   * The access of one sandbox, without the gateways' addresses.
   *
   * @param egress where the gateway may connect for it
   * @param open whether the sandbox may connect to a server by itself
   */
  public PackageAccess.Builder issue(
      Assignment assignment, String profile, Grant egress, Predicate<HttpUrl> open) {
    List<PackageRegistry> registries = registries(assignment.getRegistries(), open);
    List<PackageRegistry> bare =
        registries.stream().map(each -> each.toBuilder().clearAuthorization().build()).toList();
    PackageGrant grant =
        PackageGrant.newBuilder()
            .setEgress(egress)
            .setProfile(profile)
            .addAllRegistries(bare)
            .addAllAuthorities(assignment.getAuthoritiesList())
            .setOffline(assignment.getOffline())
            .setKey(Ids.secret())
            .build();
    PackageGrant withSecrets =
        grant.toBuilder()
            .clearRegistries()
            .addAllRegistries(registries)
            .addAllCertificates(
                assignment.getClientCertificatesList().stream()
                    .filter(certificate -> isForAny(certificate, registries))
                    .map(PackageGrants::certificate)
                    .toList())
            .build();
    return PackageAccess.newBuilder()
        .addAllRegistries(bare)
        .setKey(grant.getKey())
        .setGrant(seal(grant))
        .setGrantWithSecrets(withSecrets.equals(grant) ? ByteString.EMPTY : seal(withSecrets));
  }

  private static List<PackageRegistry> registries(Registries named, Predicate<HttpUrl> open) {
    List<PackageRegistry> all = new ArrayList<>();
    add(all, Ecosystem.ECOSYSTEM_NPM, named.getNpm(), open);
    add(all, Ecosystem.ECOSYSTEM_PYPI, named.getPypi(), open);
    add(all, Ecosystem.ECOSYSTEM_MAVEN, named.getMaven(), open);
    add(all, Ecosystem.ECOSYSTEM_GO, named.getGo(), open);
    // A mirror's pages may link to the public files too.
    Optional<String> index =
        all.stream()
            .filter(registry -> registry.getEcosystem() == Ecosystem.ECOSYSTEM_PYPI)
            .map(PackageRegistry::getUrl)
            .findFirst();
    index
        .map(url -> entry(Ecosystem.ECOSYSTEM_PYPI, PUBLIC_PYTHON_FILES, open).setUrl(url).build())
        .filter(PackageRegistry::getOpen)
        .ifPresent(all::add);
    return all;
  }

  private static void add(
      List<PackageRegistry> all, Ecosystem ecosystem, Registry named, Predicate<HttpUrl> open) {
    if (HttpUrl.parse(named.getUrl()).isPresent()) {
      all.add(entry(ecosystem, named.getUrl(), open).setAuthorization(header(named)).build());
    }
    PUBLIC.getOrDefault(ecosystem, List.of()).stream()
        .filter(url -> !url.equals(named.getUrl()))
        .map(url -> entry(ecosystem, url, open).build())
        .filter(PackageRegistry::getOpen)
        .forEach(all::add);
  }

  private static PackageRegistry.Builder entry(
      Ecosystem ecosystem, String url, Predicate<HttpUrl> open) {
    HttpUrl parsed = HttpUrl.parse(url).orElseThrow();
    return PackageRegistry.newBuilder()
        .setEcosystem(ecosystem)
        .setUrl(url)
        .setOrigin(parsed.origin())
        .setOpen(open.test(parsed));
  }

  private static String header(Registry registry) {
    if (registry.getSecret().isEmpty()) {
      return "";
    }
    byte[] login = (registry.getUsername() + ":" + registry.getSecret()).getBytes(UTF_8);
    return registry.getUsername().isEmpty()
        ? "Bearer " + registry.getSecret()
        : "Basic " + Base64.getEncoder().encodeToString(login);
  }

  private static boolean isForAny(ClientCertificate certificate, List<PackageRegistry> registries) {
    return registries.stream()
        .flatMap(registry -> HttpUrl.parse(registry.getOrigin()).stream())
        .anyMatch(url -> HostRule.anyMatches(certificate.getHostsList(), url.server()));
  }

  private static PackageGrant.Certificate certificate(ClientCertificate certificate) {
    return PackageGrant.Certificate.newBuilder()
        .addAllHosts(certificate.getHostsList())
        .setChain(certificate.getChain())
        .setKey(certificate.getKey())
        .build();
  }

  private ByteString seal(PackageGrant grant) {
    return ByteString.copyFrom(box.seal(grant.toByteArray(), GRANT));
  }

  /** Empty unless it was made with this key. It may have expired. */
  public Optional<PackageGrant> open(ByteString sealed) {
    try {
      return Optional.of(PackageGrant.parseFrom(box.open(sealed.toByteArray(), GRANT)));
    } catch (IOException | IllegalStateException | ProviderException _) {
      return Optional.empty();
    }
  }

  /** Encrypts a tool's own header, under the key of a sandbox's access. */
  public static ByteString sealAuthorization(String header, String key) {
    return ByteString.copyFromUtf8(SecretBox.withKeyText(key).sealText(header, AUTHORIZATION));
  }

  public static Optional<String> openAuthorization(ByteString sealed, String key) {
    return sealed.isEmpty()
        ? Optional.empty()
        : SecretBox.withKeyText(key).openText(sealed.toStringUtf8(), AUTHORIZATION);
  }
}
