package dev.postern.gateway.access;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.postern.proto.admin.CiIdentity;
import dev.postern.proto.admin.Token;
import dev.postern.proto.admin.TokenKind;
import dev.postern.support.Statuses;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.oidc.Issuer;
import dev.postern.support.oidc.TokenVerifier;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Identifies the jobs of GitHub Actions and GitLab CI by their own OIDC tokens. */
public final class CiCallers {
  private final Tokens tokens;
  private final Optional<URI> audience;
  private final ProxyChooser proxies;
  private final InstantSource clock;

  /** By URL and CA. */
  private final Cache<List<String>, Issuer> issuers =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  /** {@code audience} is the gateway's public URL. */
  public CiCallers(
      Tokens tokens, Optional<URI> audience, ProxyChooser proxies, InstantSource clock) {
    this.tokens = tokens;
    this.audience = audience;
    this.proxies = proxies;
    this.clock = clock;
  }

  Caller identify(String jwt) {
    // Only an issuer that the operator has named is ever called, whatever a token says.
    Map<String, Object> claimed = TokenVerifier.unverified(jwt);
    // Even an expired one, or the repository's jobs would get its owner's wider token.
    Token narrowest =
        CiRules.keysOf(claimed).stream()
            .flatMap(key -> tokens.find(key, TokenKind.TOKEN_KIND_CI).stream())
            .findFirst()
            .orElseThrow(() ->
                Statuses.unauthenticated(
                    "no CI token stands for an OIDC token with "
                        + CiRules.idsOf(claimed)
                        + "; make one with: postern gateway token create --kind ci"));
    Token token = tokens.requireUnexpired(narrowest, "CI");
    CiIdentity ci = token.getCi();
    Issuer issuer =
        issuers
            .asMap()
            .computeIfAbsent(
                List.of(ci.getIssuer(), ci.getAuthority()),
                _ -> new Issuer(ci.getIssuer(), () -> CiRules.authoritiesOf(ci), proxies, clock));
    URI own =
        audience.orElseThrow(() ->
            Statuses.unauthenticated(
                "this gateway takes no OIDC token until its settings have publicUrl, which is the audience"));
    return CiRules.callerOf(token, new TokenVerifier(issuer, own.toString(), clock).verify(jwt));
  }
}
