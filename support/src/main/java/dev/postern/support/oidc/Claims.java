package dev.postern.support.oidc;

import dev.postern.proto.Principal;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a person from the claims of a verified ID token, and of UserInfo. */
final class Claims {
  private static final int LONGEST_NAME = 200;

  private Claims() {}

  static boolean lacksAny(Map<String, Object> claims, String nameClaim, String groupsClaim) {
    return claim(claims, nameClaim) == null
        || (claim(claims, groupsClaim) == null && !isElsewhere(claims, groupsClaim));
  }

  private static boolean isElsewhere(Map<String, Object> claims, String name) {
    return claims.get("_claim_names") instanceof Map<?, ?> elsewhere && elsewhere.containsKey(name);
  }

  static Principal principalOf(Map<String, Object> claims, String nameClaim, String groupsClaim) {
    if (!(claim(claims, nameClaim) instanceof String name)
        || name.isBlank()
        || name.length() > LONGEST_NAME) {
      throw TokenVerifier.refusal(
          "has no name in the claim "
              + nameClaim
              + "; have the provider send it, or set nameClaim to one of: "
              + TokenVerifier.quoted(String.join(", ", new TreeSet<>(claims.keySet()))));
    }
    // Otherwise a person could put someone else's address in the ledger.
    if (nameClaim.equals("email") && String.valueOf(claims.get("email_verified")).equals("false")) {
      throw TokenVerifier.refusal(
          "has an address that the provider has not verified; verify it there, or set nameClaim");
    }
    if (isElsewhere(claims, groupsClaim)) {
      throw TokenVerifier.refusal(
          "leaves out the groups, because there are too many; have the provider send only the application's groups, or set groupsClaim = roles");
    }
    List<?> groups =
        switch (claim(claims, groupsClaim)) {
          case List<?> several -> several;
          case String one -> List.of(one);
          case null, default -> List.of();
        };
    return Principal.newBuilder()
        .setName(TokenVerifier.quoted(name))
        .setSubject(String.valueOf(claims.get("sub")))
        .addAllGroups(groups.stream().map(String::valueOf).distinct().toList())
        .build();
  }

  /** A name with dots is a path, as realm_access.roles is, unless a claim has that very name. */
  private static @Nullable Object claim(Map<?, ?> claims, String name) {
    int dot = name.indexOf('.');
    return !claims.containsKey(name)
            && dot > 0
            && claims.get(name.substring(0, dot)) instanceof Map<?, ?> inner
        ? claim(inner, name.substring(dot + 1))
        : claims.get(name);
  }
}
