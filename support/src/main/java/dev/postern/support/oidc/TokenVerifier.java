package dev.postern.support.oidc;

import com.google.common.base.Ascii;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.postern.support.Statuses;
import io.grpc.StatusRuntimeException;
import java.security.Key;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the tokens that one issuer makes for one audience. A refusal is UNAUTHENTICATED, and says
 * why.
 */
public record TokenVerifier(Issuer issuer, String audience, InstantSource clock) {
  private static final Duration SKEW = Duration.ofMinutes(1);

  /** Room for the thousand groups that a large company may send. */
  private static final int MAX_LENGTH = 128 * 1024;

  /** None with a shared key, since the published keys are no secret. */
  private static final Set<JWSAlgorithm> ALGORITHMS =
      Set.of(
          JWSAlgorithm.RS256,
          JWSAlgorithm.RS384,
          JWSAlgorithm.RS512,
          JWSAlgorithm.PS256,
          JWSAlgorithm.PS384,
          JWSAlgorithm.PS512,
          JWSAlgorithm.ES256,
          JWSAlgorithm.ES384,
          JWSAlgorithm.ES512);

  /** What a token says of itself. It is only good for finding who could check it. */
  public static Map<String, Object> unverified(String token) {
    return claimsOf(parse(token)).getClaims();
  }

  /** Returns the token's claims. */
  public Map<String, Object> verify(String token) {
    SignedJWT signed = parse(token);
    JWTClaimsSet claims = claimsOf(signed);
    if (!issuer.url().equals(claims.getIssuer())) {
      throw refusal("is from " + quoted(claims.getIssuer()) + ", not from " + issuer.url());
    }
    requireSignature(signed);
    if (!claims.getAudience().contains(audience)) {
      throw refusal(
          "is for the audience " + quoted(claims.getAudience()) + ", not for " + audience);
    }
    if (claims.getSubject() == null || claims.getExpirationTime() == null) {
      throw refusal("has no sub, or no exp");
    }
    Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
    String clocks = ", and this server's clock says " + now;
    if (!now.isBefore(claims.getExpirationTime().toInstant().plus(SKEW))) {
      throw refusal(
          "expired at "
              + claims.getExpirationTime().toInstant()
              + clocks
              + "; get a new one, or check both clocks");
    }
    Optional<Instant> start =
        Stream.concat(
                Stream.ofNullable(claims.getIssueTime()),
                Stream.ofNullable(claims.getNotBeforeTime()))
            .map(Date::toInstant)
            .max(Comparator.naturalOrder());
    if (start.filter(now.plus(SKEW)::isBefore).isPresent()) {
      throw refusal("is valid from " + start.get() + clocks + "; check both clocks");
    }
    return claims.getClaims();
  }

  private void requireSignature(SignedJWT token) {
    if (!ALGORITHMS.contains(token.getHeader().getAlgorithm())) {
      throw refusal(
          "is signed with "
              + quoted(token.getHeader().getAlgorithm())
              + "; have the provider use RS256, PS256 or ES256");
    }
    try {
      if (isSigned(token, keysFor(token, issuer.published()))) {
        return;
      }
      List<Key> keys = keysFor(token, issuer.publishedAnew());
      if (!isSigned(token, keys)) {
        throw refusal(
            keys.isEmpty()
                ? "is signed by a key that "
                    + issuer.url()
                    + " does not publish; if it has rotated its keys, get a new token"
                : "does not match its signature");
      }
    } catch (JOSEException _) {
      throw refusal("does not match its signature");
    }
  }

  private static List<Key> keysFor(SignedJWT token, Issuer.Published published)
      throws JOSEException {
    return new JWSVerificationKeySelector<SecurityContext>(
            ALGORITHMS, new ImmutableJWKSet<>(published.keys()))
        .selectJWSKeys(token.getHeader(), null);
  }

  private static boolean isSigned(SignedJWT token, List<Key> keys) throws JOSEException {
    for (Key key : keys) {
      if (token.verify(new DefaultJWSVerifierFactory().createJWSVerifier(token.getHeader(), key))) {
        return true;
      }
    }
    return false;
  }

  private static SignedJWT parse(String token) {
    if (token.length() > MAX_LENGTH) {
      throw refusal("is larger than the limit of " + MAX_LENGTH / 1024 + " KiB");
    }
    try {
      return SignedJWT.parse(token);
    } catch (ParseException | RuntimeException _) {
      throw refusal("is not a signed JWT");
    }
  }

  private static JWTClaimsSet claimsOf(SignedJWT token) {
    try {
      return token.getJWTClaimsSet();
    } catch (ParseException _) {
      throw refusal("has claims that are not valid");
    }
  }

  /** A value that someone else chose, fit for a message and a log. */
  public static String quoted(@Nullable Object value) {
    return Ascii.truncate(String.valueOf(value).replaceAll("\\p{C}", " "), 200, "…");
  }

  static StatusRuntimeException refusal(String what) {
    return Statuses.unauthenticated("the OIDC token " + what);
  }
}
