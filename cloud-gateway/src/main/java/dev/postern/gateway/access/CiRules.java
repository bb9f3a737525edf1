package dev.postern.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.admin.CiIdentity;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.support.Statuses;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.oidc.Issuer;
import dev.postern.support.oidc.TokenVerifier;
import dev.postern.support.pki.Pem;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which of a CI service's OIDC tokens a CI token stands for, and whose repository each is. It does
 * no I/O.
 */
final class CiRules {
  /**
   * GitHub's and GitLab's ids, the narrower first. A name is not enough, since whoever takes a name
   * next would get its rights.
   */
  private static final List<String> IDS =
      List.of("repository_id", "project_id", "repository_owner_id", "namespace_id");

  /** GitHub's events whose workflows only someone with write access can have made and started. */
  private static final String EVENTS =
      "push,pull_request,pull_request_review,merge_group,workflow_dispatch,schedule";

  private static final int MAX_BYTES = 64 * 1024;

  private CiRules() {}

  /** Checks a new CI token, and returns the one key under which it is stored. */
  static String keyOf(TokenRequest request) {
    CiIdentity ci = request.getCi();
    try {
      var _ = Issuer.checkedUrl(ci.getIssuer());
    } catch (InvalidInputException e) {
      throw new InvalidInputException("the issuer " + e.getMessage());
    }
    if (ci.getSerializedSize() > MAX_BYTES) {
      throw new InvalidInputException(
          "the issuer, its CA and the claims may have " + MAX_BYTES / 1024 + " KiB together");
    }
    var _ = authoritiesOf(ci);
    if (request.getRepositoriesCount() == 0 || request.getRepositoriesList().contains("*")) {
      throw new InvalidInputException(
          "a CI token needs repositories, such as https://github.com/acme/*, which also say where the issuer's repositories are");
    }
    String id =
        IDS.stream()
            .filter(ci::containsClaims)
            .findFirst()
            .orElseThrow(() ->
                new InvalidInputException(
                    "a CI token needs one of these claims: " + String.join(", ", IDS)));
    if (!ci.getClaimsOrThrow(id).matches("\\d{1,20}")) {
      throw new InvalidInputException("the claim " + id + " must be one number");
    }
    return key(ci.getIssuer(), id, ci.getClaimsOrThrow(id));
  }

  /** Where a CI token for these claims could be stored, the narrowest first. */
  static List<String> keysOf(Map<String, Object> claims) {
    return IDS.stream()
        .filter(claims::containsKey)
        .map(id -> key(claims.get("iss"), id, claims.get(id)))
        .toList();
  }

  static String idsOf(Map<String, Object> claims) {
    return TokenVerifier.quoted(
        Maps.filterKeys(new TreeMap<>(claims), name -> name.equals("iss") || IDS.contains(name)));
  }

  private static String key(@Nullable Object issuer, String id, @Nullable Object value) {
    return "ci " + issuer + " " + id + " " + value;
  }

  static List<X509Certificate> authoritiesOf(CiIdentity ci) {
    return ci.getAuthority().isEmpty()
        ? List.of()
        : Pem.certificates("the issuer's CA", ci.getAuthority().getBytes(UTF_8));
  }

  /** For claims that are verified. The caller reaches the one repository that its job runs in. */
  static Caller callerOf(Token token, Map<String, Object> claims) {
    Map<String, String> required = new TreeMap<>(token.getCi().getClaimsMap());
    if (claims.containsKey("repository_id")) {
      required.putIfAbsent("event_name", EVENTS);
    }
    required.forEach((name, allowed) -> {
      if (!claims.containsKey(name)
          || !Splitter.on(',')
              .trimResults()
              .splitToList(allowed)
              .contains(String.valueOf(claims.get(name)))) {
        throw Statuses.unauthenticated(
            "the OIDC token's "
                + name
                + " is "
                + (claims.containsKey(name) ? TokenVerifier.quoted(claims.get(name)) : "missing")
                + ", and the CI token "
                + token.getName()
                + " takes only: "
                + allowed);
      }
    });
    // In a merge request GitLab names the source project, even if the job runs in someone else's.
    if (claims.containsKey("job_project_id")
        && !Objects.equals(claims.get("job_project_id"), claims.get("project_id"))) {
      throw Statuses.unauthenticated(
          "the OIDC token is of a job that runs in another project than the one that it names");
    }
    // GitLab may be installed below a path, which its issuer then has too.
    String path =
        claims.containsKey("repository")
            ? String.valueOf(claims.get("repository"))
            : CharMatcher.is('/')
                .trimAndCollapseFrom(
                    URI.create(token.getCi().getIssuer()).getPath()
                        + "/"
                        + claims.get("project_path"),
                    '/');
    Grant limits = Caller.of(token).grants().getFirst();
    List<RepositoryPattern> own =
        limits.repositories().stream().flatMap(pattern -> exactly(pattern, path).stream()).toList();
    if (own.isEmpty()) {
      throw Statuses.denied(
          "the CI token "
              + token.getName()
              + " does not list the repository "
              + TokenVerifier.quoted(path));
    }
    return new Caller(
        token.getTenant(),
        token.getName() + ":" + path,
        token.getId() + ":" + claims.getOrDefault("repository_id", claims.get("project_id")),
        "",
        List.of(new Grant(limits.scopes(), own, limits.pools())));
  }

  /** The repository with this path on the pattern's server, if the pattern matches it. */
  private static Optional<RepositoryPattern> exactly(RepositoryPattern pattern, String path) {
    return pattern
        .url()
        .filter(_ -> !path.contains("*"))
        .flatMap(server -> RepositoryUrl.tryParse(server.origin() + "/" + path))
        .filter(pattern::matches)
        .map(url -> RepositoryPattern.parse(url.toString()));
  }
}
