package dev.postern.support.oidc;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.token.BearerAccessToken;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.UserInfoRequest;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.PendingSignIn;
import dev.postern.proto.Principal;
import dev.postern.support.Statuses;
import dev.postern.support.network.ProxyChooser;
import io.grpc.StatusRuntimeException;
import java.net.URI;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.minidev.json.JSONObject;
import org.jspecify.annotations.Nullable;

/** The authorization code flow with PKCE, for one client of one provider. */
final class CodeFlow {
  private final ProviderConfig config;
  private final URI callback;
  private final Issuer issuer;
  private final TokenVerifier verifier;

  CodeFlow(ProviderConfig config, URI callback, ProxyChooser proxies, InstantSource clock) {
    this.config = config;
    this.callback = callback;
    issuer = new Issuer(config.issuer(), config.authorities(), proxies, clock);
    verifier = new TokenVerifier(issuer, config.clientId(), clock);
  }

  static PendingSignIn.Builder newSignIn() {
    return PendingSignIn.newBuilder()
        .setState(new State().getValue())
        .setNonce(new Nonce().getValue())
        .setVerifier(new CodeVerifier().getValue());
  }

  /** Where to send the browser. The provider is asked anew, so that an outage is explained here. */
  URI authorizationUrl(PendingSignIn pending) {
    Scope scope = new Scope("openid");
    config.scopes().forEach(scope::add);
    return new AuthenticationRequest.Builder(
            ResponseType.CODE, scope, new ClientID(config.clientId()), callback)
        .endpointURI(issuer.endpoint(issuer.publishedAnew().metadata(), "authorization_endpoint"))
        .state(new State(pending.getState()))
        .nonce(new Nonce(pending.getNonce()))
        .codeChallenge(new CodeVerifier(pending.getVerifier()), CodeChallengeMethod.S256)
        .build()
        .toURI();
  }

  /** Exchanges the code that the browser brought back. */
  Principal finish(PendingSignIn pending, String code) {
    JSONObject tokens = tokens(pending, code);
    if (!(tokens.get("id_token") instanceof String idToken)) {
      throw issuer.unusable("its answer has no ID token");
    }
    Map<String, Object> claims = new HashMap<>(verifier.verify(idToken));
    if (!pending.getNonce().equals(claims.get("nonce"))
        || !config.clientId().equals(claims.getOrDefault("azp", config.clientId()))) {
      throw TokenVerifier.refusal("was made for another sign-in");
    }
    // The standard lets a provider keep all but the person's id out of the ID token.
    if (Claims.lacksAny(claims, config.nameClaim(), config.groupsClaim())) {
      userInfo(tokens, claims.get("sub")).forEach(claims::putIfAbsent);
    }
    return Claims.principalOf(claims, config.nameClaim(), config.groupsClaim());
  }

  /** Empty if the provider offers none. */
  private Map<String, Object> userInfo(JSONObject tokens, @Nullable Object subject) {
    JSONObject metadata = issuer.published().metadata();
    if (!metadata.containsKey("userinfo_endpoint")
        || !(tokens.get("access_token") instanceof String token)
        || !token.matches("\\p{Graph}+")) {
      return Map.of();
    }
    HTTPResponse answer =
        issuer.send(
            new UserInfoRequest(
                    issuer.endpoint(metadata, "userinfo_endpoint"), new BearerAccessToken(token))
                .toHTTPRequest());
    if (!answer.indicatesSuccess()) {
      throw issuer.unusable(
          "the ID token lacks the name or the groups, and UserInfo answered "
              + answer.getStatusCode());
    }
    JSONObject info = json(answer, "UserInfo");
    if (!Objects.equals(subject, info.get("sub"))) {
      throw issuer.unusable("its UserInfo is about another person than its ID token");
    }
    return info;
  }

  private JSONObject json(HTTPResponse answer, String endpoint) {
    try {
      return answer.getBodyAsJSONObject();
    } catch (ParseException _) {
      throw issuer.unusable("the answer of its " + endpoint + " endpoint is not JSON");
    }
  }

  private JSONObject tokens(PendingSignIn pending, String code) {
    HTTPResponse answer =
        issuer.send(
            tokenRequest(
                    new AuthorizationCodeGrant(
                        new AuthorizationCode(code),
                        callback,
                        new CodeVerifier(pending.getVerifier())))
                .toHTTPRequest());
    if (answer.getStatusCode() >= 500) {
      throw issuer.unusable("it answered " + answer.getStatusCode());
    }
    if (!answer.indicatesSuccess()) {
      ErrorObject error = ErrorObject.parse(answer);
      throw refusal(
          requireNonNullElse(error.getCode(), "status " + answer.getStatusCode()),
          requireNonNullElse(error.getDescription(), ""));
    }
    return json(answer, "token");
  }

  private TokenRequest tokenRequest(AuthorizationCodeGrant grant) {
    JSONObject metadata = issuer.published().metadata();
    URI endpoint = issuer.endpoint(metadata, "token_endpoint");
    ClientID client = new ClientID(config.clientId());
    if (config.clientSecret().isEmpty()) {
      return new TokenRequest.Builder(endpoint, client, grant).build();
    }
    Secret secret;
    try {
      secret = new Secret(config.clientSecret().get().get());
    } catch (InvalidInputException e) {
      throw issuer.unusable(e.getMessage());
    }
    boolean basic =
        !(metadata.get("token_endpoint_auth_methods_supported") instanceof List<?> methods)
            || methods.contains("client_secret_basic");
    return new TokenRequest.Builder(
            endpoint,
            basic ? new ClientSecretBasic(client, secret) : new ClientSecretPost(client, secret),
            grant)
        .build();
  }

  static StatusRuntimeException refusal(String error, String description) {
    return Statuses.unauthenticated(
        "the identity provider refused, with "
            + TokenVerifier.quoted(error + (description.isEmpty() ? "" : ": " + description)));
  }
}
