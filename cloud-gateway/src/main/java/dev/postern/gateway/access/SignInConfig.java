package dev.postern.gateway.access;

import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.proto.Principal;
import dev.postern.proto.admin.Scope;
import dev.postern.support.config.Section;
import dev.postern.support.oidc.ProviderConfig;
import dev.postern.support.pki.Pem;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The "oidc" section: the provider through which people sign in, and what its groups may do. */
public record SignInConfig(ProviderConfig provider, List<Role> roles) {
  public record Role(List<String> groups, String tenant, Grant grant) {}

  public static SignInConfig from(Section section) {
    section.only(ProviderConfig.keysAnd("authority", "roles"));
    List<X509Certificate> authorities =
        section.path("authority").map(Pem::certificates).orElse(List.of());
    List<Role> roles = section.sections("roles").stream().map(SignInConfig::role).toList();
    if (roles.isEmpty()) {
      throw section.problem("roles", "must list at least one, or nobody could sign in");
    }
    return new SignInConfig(
        ProviderConfig.from(
            section,
            section.optionalText("clientSecret").map(secret -> secret::strip),
            () -> authorities),
        roles);
  }

  private static Role role(Section section) {
    section.only("groups", "tenant", "scopes", "repositories", "pools");
    if (section.texts("groups").isEmpty()) {
      throw section.problem("groups", "must list at least one of the provider's groups");
    }
    String tenant = section.text("tenant");
    List<Scope> scopes = section.parsedList("scopes", SignInConfig::scope);
    List<String> repositories = section.texts("repositories");
    List<String> pools = section.texts("pools");
    // An empty list would otherwise mean all.
    for (String key : List.of("scopes", "repositories", "pools")) {
      if (section.has(key) && section.texts(key).isEmpty()) {
        throw section.problem(key, "is empty; list some, or leave the key out");
      }
    }
    try {
      return new Role(
          section.texts("groups"),
          Names.checked("tenant", tenant),
          Grant.of(scopes.isEmpty() ? Grant.DEFAULT_SCOPES : scopes, repositories, pools));
    } catch (InvalidInputException e) {
      throw section.problem("groups", "has a role that is not valid: " + e.getMessage());
    }
  }

  private static Scope scope(String name) {
    return Stream.concat(Grant.DEFAULT_SCOPES.stream(), Stream.of(Scope.SCOPE_MANAGE))
        .filter(scope -> Labels.of(scope).equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() ->
            new InvalidInputException("must be some of: submit, read, cancel, artifacts, manage"));
  }

  /** A person works in one tenant: that of their first role. Empty if they have none. */
  Optional<Caller> callerOf(Principal principal) {
    List<Role> own =
        roles.stream()
            .filter(role -> !Collections.disjoint(role.groups(), principal.getGroupsList()))
            .toList();
    return own.stream()
        .findFirst()
        .map(first ->
            new Caller(
                first.tenant(),
                principal.getName(),
                "person:" + principal.getSubject(),
                principal.getSubject(),
                own.stream()
                    .filter(role -> role.tenant().equals(first.tenant()))
                    .map(Role::grant)
                    .toList()));
  }
}
