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
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import dev.postern.proto.PendingSignIn;
import dev.postern.proto.Principal;
import dev.postern.support.InvalidInputException;
import dev.postern.support.Statuses;
import dev.postern.support.network.ProxyChooser;
import io.grpc.StatusRuntimeException;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import net.minidev.json.JSONObject;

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
    Map<String, Object> claims = verifier.verify(idToken(pending, code));
    if (!pending.getNonce().equals(claims.get("nonce"))
        || !config.clientId().equals(claims.getOrDefault("azp", config.clientId()))) {
      throw TokenVerifier.refusal("was made for another sign-in");
    }
    return Claims.principalOf(claims, config.nameClaim(), config.groupsClaim());
  }

  private String idToken(PendingSignIn pending, String code) {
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
    try {
      return JSONObjectUtils.getString(answer.getBodyAsJSONObject(), "id_token");
    } catch (ParseException _) {
      throw issuer.unusable("its answer has no ID token");
    }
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
