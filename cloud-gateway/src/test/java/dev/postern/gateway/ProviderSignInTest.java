package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import com.nimbusds.oauth2.sdk.pkce.CodeChallenge;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import dev.postern.document.Json;
import dev.postern.support.storage.Digests;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sign-in's own checks, against a provider that can be made to misbehave. */
class ProviderSignInTest {
  private static final HttpClient BROWSER =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Map<String, Object> ADA =
      Map.of("email", "ada@corp.example", "groups", List.of("shop", "everyone"));

  private static final String ABSENT = "(absent)";

  @TempDir Path data;
  private FakeIssuer issuer;
  private TestGateway gateway;

  @AfterEach
  void stop() throws IOException {
    issuer.close();
    gateway.close();
  }

  @BeforeEach
  void start() throws Exception {
    issuer = new FakeIssuer();
    gateway =
        new TestGateway(
            data,
            """
            publicUrl = "http://localhost"
            oidc { issuer = "%s", clientId = postern, clientSecret = client-secret, roles = [
              { groups = [shop], tenant = acme, repositories = ["https://git.example/shop"] }
              { groups = [everyone], tenant = acme, scopes = [read] }
              { groups = [everyone], tenant = other, scopes = [manage] }
            ] }
            """
                .formatted(issuer.url()));
    var _ = gateway.token("acme");
  }

  private HttpResponse<String> get(String path, String cookie) throws Exception {
    return BROWSER.send(
        HttpRequest.newBuilder(gateway.gateway.url().resolve(path))
            .header("Accept", "text/html")
            .header("Cookie", cookie)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static String cookie(HttpResponse<String> answer, String name) {
    return answer.headers().allValues("Set-Cookie").stream()
        .filter(each -> each.startsWith(name))
        .map(each -> each.replaceFirst(";.*", ""))
        .findFirst()
        .orElse("");
  }

  /** Goes to the provider and comes back, with an ID token of these claims. */
  private HttpResponse<String> signIn(String query, Map<String, ?> claims) throws Exception {
    var away = get("/sign-in/provider?" + query, "a=b");
    var asked =
        URLUtils.parseParameters(
            URI.create(away.headers().firstValue("Location").orElseThrow()).getRawQuery());
    Map<String, Object> all = new HashMap<>(ADA);
    all.put("nonce", asked.get("nonce").getFirst());
    all.putAll(claims);
    all.values().removeIf(ABSENT::equals);
    issuer.idToken = issuer.token("postern", gateway.now.get(), all);
    String callback = "/sign-in/callback?code=c&state=" + asked.get("state").getFirst();
    assertThat(get(callback, "a=b").body())
        .as("in another browser")
        .contains("did not start that sign-in");
    var back = get(callback, cookie(away, "postern-sign-in"));
    var verifier =
        new CodeVerifier(
            URLUtils.parseParameters(issuer.lastTokenRequest).get("code_verifier").getFirst());
    assertThat(CodeChallenge.compute(CodeChallengeMethod.S256, verifier).getValue())
        .isEqualTo(asked.get("code_challenge").getFirst());
    return back;
  }

  @Test
  void aSignInReturnsToItsOwnPageOutlastsARestartAndEndsInAnHour() throws Exception {
    var back = signIn("next=%2Fjobs%3Fstatus%3Dfailed", Map.of());
    assertThat(back.headers().firstValue("Location")).hasValue("/jobs?status=failed");
    assertThat(signIn("next=%2F%2Fevil.example", Map.of()).headers().firstValue("Location"))
        .hasValue("/");
    gateway.restart();
    assertThat(get("/jobs", cookie(back, "postern=")).body()).contains("ada@corp.example at acme");
    gateway.advance(Duration.ofHours(1));
    assertThat(get("/jobs", cookie(back, "postern=")).statusCode()).isEqualTo(303);
  }

  @Test
  void whatTheIdTokenLacksComesFromUserInfoIfThatIsAboutTheSamePerson() throws Exception {
    Map<String, ?> thin = Map.of("email", ABSENT, "groups", ABSENT);
    issuer.userInfo = Map.of("sub", "someone", "email", "ben@corp.example", "groups", "shop");
    assertThat(get("/jobs", cookie(signIn("", thin), "postern=")).body())
        .contains("ben@corp.example at acme");
    assertThat(get("/jobs", cookie(signIn("", Map.of("groups", ABSENT)), "postern=")).body())
        .contains("ada@corp.example at acme");

    issuer.userInfo = Map.of("sub", "other", "email", "ben@corp.example", "groups", "shop");
    var refused = signIn("", thin);
    assertThat(refused.body()).contains("about another person");
    assertThat(cookie(refused, "postern=")).isEmpty();
  }

  @Test
  void aWrongTokenLetsNobodyInAndSaysWhy() throws Exception {
    long now = gateway.now.get().getEpochSecond();
    Map<String, Map<String, ?>> wrong =
        Map.of(
            "another sign-in",
            Map.of("nonce", "other"),
            "made for another",
            Map.of("azp", "other-client"),
            "not for postern",
            Map.of("aud", "other-client"),
            "is from https://other.example",
            Map.of("iss", "https://other.example"),
            "expired at",
            Map.of("exp", now - 61),
            "check both clocks",
            Map.of("iat", now + 600),
            "has not verified",
            Map.of("email_verified", false),
            "set nameClaim",
            Map.of("email", ""),
            "named the groups &lt;b&gt;",
            Map.of("groups", List.of("<b>")),
            "too many",
            Map.of("_claim_names", Map.of("groups", "src1")));
    for (var each : wrong.entrySet()) {
      var back = signIn("", each.getValue());
      assertThat(back.body())
          .contains(each.getKey())
          .doesNotContain("client-secret", issuer.idToken);
      assertThat(cookie(back, "postern=")).isEmpty();
    }

    issuer.down = true;
    gateway.advance(Duration.ofSeconds(3));
    assertThat(get("/sign-in/provider", "a=b").body()).contains("cannot be used: it answered 502");
  }

  @Test
  void theCommandNeedsItsOwnSecretAndGetsEachScopeOnlyForThatRolesJobs() throws Exception {
    String page = signIn("port=4000&challenge=" + Digests.of("secret"), Map.of()).body();
    String code = page.replaceFirst("(?s).*http://127.0.0.1:4000/\\?code=([\\w-]+).*", "$1");
    Function<String, String> request =
        verifier -> Json.compact(Map.of("code", code, "verifier", verifier));
    assertThat(gateway.call("", "POST", "/v1/sign-in", request.apply("guess")).statusCode())
        .isEqualTo(401);
    String token =
        JsonParser.parseString(
                gateway.call("", "POST", "/v1/sign-in", request.apply("secret")).body())
            .getAsJsonObject()
            .get("token")
            .getAsString();
    String bank =
        gateway
            .submitOverRest(gateway.token("acme"), "bank")
            .headers()
            .firstValue("Location")
            .orElseThrow();

    assertThat(gateway.submitOverRest(token, "shop").statusCode()).isEqualTo(201);
    assertThat(gateway.call(token, "GET", bank, "").statusCode()).isEqualTo(200);
    assertThat(
            List.of(
                gateway.submitOverRest(token, "bank"),
                gateway.call(token, "POST", bank + "/cancel", ""),
                gateway.call(token, "GET", bank + "/artifacts/a", ""),
                gateway.call(token, "DELETE", "/v1/repositories/a", "")))
        .allSatisfy(
            answer -> assertThat(answer.body()).contains("ada@corp.example lacks the scope"));
    gateway.advance(Duration.ofMinutes(3));
    assertThat(gateway.call("", "POST", "/v1/sign-in", request.apply("secret")).statusCode())
        .isEqualTo(401);
  }
}
