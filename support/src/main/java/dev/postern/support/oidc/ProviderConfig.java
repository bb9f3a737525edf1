package dev.postern.support.oidc;

import dev.postern.document.Times;
import dev.postern.support.config.Section;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The "oidc" section of the gateway or of the console.
 *
 * @param clientSecret empty for a public client; read at each sign-in, so that a rotation needs no
 *     restart
 * @param authorities trusted beside the default roots
 * @param lifetime of a sign-in, after which the provider is asked again about the person and their
 *     groups
 */
public record ProviderConfig(
    String issuer,
    String clientId,
    Optional<Supplier<String>> clientSecret,
    Supplier<List<X509Certificate>> authorities,
    List<String> scopes,
    String nameClaim,
    String groupsClaim,
    Duration lifetime) {
  private static final Duration LONGEST = Duration.ofHours(12);

  /** The caller reads the section's clientSecret and authorities, and checks for unknown keys. */
  public static ProviderConfig from(
      Section section,
      Optional<Supplier<String>> clientSecret,
      Supplier<List<X509Certificate>> authorities) {
    Duration lifetime = section.duration("lifetime", Duration.ofHours(1));
    if (lifetime.compareTo(LONGEST) > 0) {
      throw section.problem("lifetime", "may be at most " + Times.format(LONGEST));
    }
    return new ProviderConfig(
        section
            .parsed("issuer", Issuer::checkedUrl)
            .orElseThrow(() -> section.problem("issuer", "is required: the provider's issuer URL")),
        section.text("clientId"),
        clientSecret,
        authorities,
        section.has("scopes") ? section.texts("scopes") : List.of("profile", "email"),
        section.optionalText("nameClaim").orElse("email"),
        section.optionalText("groupsClaim").orElse("groups"),
        lifetime);
  }

  /** The section's keys, with those that its reader adds. */
  public static String[] keysAnd(String... more) {
    return Stream.concat(
            Stream.of(
                "issuer",
                "clientId",
                "clientSecret",
                "scopes",
                "nameClaim",
                "groupsClaim",
                "lifetime"),
            Stream.of(more))
        .toArray(String[]::new);
  }
}
