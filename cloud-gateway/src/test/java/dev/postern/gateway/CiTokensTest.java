package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.postern.document.Times;
import dev.postern.proto.admin.CiIdentity;
import dev.postern.proto.admin.TokenKind;
import dev.postern.proto.admin.TokenRequest;
import dev.postern.proto.api.ListJobsRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * CI jobs call with their own OIDC tokens. The claims are those that GitHub's and GitLab's
 * documentation give.
 */
class CiTokensTest {
  private static final String AUDIENCE = "https://gateway.example";
  private static final Map<String, String> GITHUB =
      Map.of(
          "repository",
          "acme/Shop",
          "repository_id",
          "7",
          "repository_owner_id",
          "42",
          "event_name",
          "pull_request");
  private static final Map<String, String> GITLAB =
      Map.of(
          "project_path",
          "acme/team/shop",
          "project_id",
          "8",
          "job_project_id",
          "8",
          "namespace_id",
          "9",
          "ref_protected",
          "true");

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
    gateway = new TestGateway(data, "publicUrl = \"" + AUDIENCE + "\"\n");
    trust(Map.of("repository_owner_id", "42"));
    trust(Map.of("project_id", "8", "ref_protected", "true"));
  }

  private TokenRequest.Builder trusting(Map<String, String> claims) {
    return TokenRequest.newBuilder()
        .setKind(TokenKind.TOKEN_KIND_CI)
        .addRepositories("https://git.example/acme/*")
        .setCi(CiIdentity.newBuilder().setIssuer(issuer.url()).putAllClaims(claims));
  }

  private void trust(Map<String, String> claims) {
    assertThat(gateway.token("acme", trusting(claims))).isEmpty();
  }

  private String token(Map<String, String> service, Map<String, ?> changes) throws Exception {
    Map<String, Object> claims = new HashMap<>(service);
    claims.putAll(changes);
    return issuer.token(AUDIENCE, gateway.now.get(), claims);
  }

  private void assertRefused(String token, int status, String reason) throws Exception {
    var answer = gateway.call(token, "GET", "/v1/jobs", "");
    assertThat(answer.statusCode() + " " + answer.body())
        .startsWith("" + status)
        .contains(reason)
        .doesNotContain(token);
  }

  @Test
  void aJobReachesItsOwnRepositoryAndNoOtherOfItsOwner() throws Exception {
    String shop = token(GITHUB, Map.of());
    String bank = token(GITHUB, Map.of("repository", "acme/bank", "repository_id", "6"));
    String job =
        gateway
            .submitOverRest(shop, "acme/shop.git")
            .headers()
            .firstValue("Location")
            .orElseThrow();

    assertThat(gateway.call(shop, "GET", job, "").statusCode()).isEqualTo(200);
    assertThat(gateway.call(bank, "GET", job, "").statusCode()).isEqualTo(404);
    assertThat(gateway.submitOverRest(bank, "acme/shop").statusCode()).isEqualTo(403);
    assertThat(gateway.api(shop).listJobs(ListJobsRequest.getDefaultInstance()).getJobsList())
        .hasSize(1);
    assertThat(gateway.submitOverRest(token(GITLAB, Map.of()), "acme/team/shop").statusCode())
        .isEqualTo(201);
    assertThat(gateway.submitOverRest(token(GITLAB, Map.of()), "acme/shop").statusCode())
        .isEqualTo(403);
  }

  @Test
  void aTokenOfSomeoneElseOrOfAnOutsidersEventIsRefused() throws Exception {
    assertRefused(
        token(GITHUB, Map.of("repository_owner_id", "43")), 401, "no CI token stands for");
    assertRefused(
        token(GITHUB, Map.of("iss", issuer.url() + "/other")), 401, "no CI token stands for");
    assertThat(issuer.calls).as("a token cannot choose whom the gateway calls").hasValue(0);
    assertRefused(
        token(GITHUB, Map.of("repository", "other/shop")), 403, "does not list the repository");
    assertRefused(
        token(GITHUB, Map.of("repository", "acme/*")), 403, "does not list the repository");
    assertRefused(
        token(GITHUB, Map.of("event_name", "pull_request_target")),
        401,
        "event_name is pull_request_target");
    assertRefused(
        token(GITHUB, Map.of("aud", "https://github.com/acme")), 401, "not for " + AUDIENCE);
    assertRefused(token(GITLAB, Map.of("ref_protected", "false")), 401, "ref_protected is false");
    assertRefused(token(GITLAB, Map.of("job_project_id", "666")), 401, "another project");
  }

  @Test
  void aForgedTokenIsRefused() throws Exception {
    List<String> good = Splitter.on('.').splitToList(token(GITHUB, Map.of()));
    List<String> other =
        Splitter.on('.').splitToList(token(GITHUB, Map.of("repository", "acme/bank")));
    UnaryOperator<String> withHeader =
        header ->
            Base64.getUrlEncoder().withoutPadding().encodeToString(header.getBytes(UTF_8))
                + "."
                + good.get(1)
                + ".";

    assertRefused(
        good.get(0) + "." + other.get(1) + "." + good.get(2), 401, "does not match its signature");
    assertRefused(withHeader.apply("{\"alg\":\"none\"}"), 401, "not a signed JWT");
    assertRefused(withHeader.apply("{\"alg\":\"HS256\"}") + good.get(2), 401, "signed with HS256");
    assertRefused("not.a.token", 401, "not a signed JWT");
  }

  @Test
  void clocksMayDifferByAMinuteAndAnErrorGivesBoth() throws Exception {
    String token = token(GITHUB, Map.of());
    gateway.advance(Duration.ofSeconds(-50));
    assertThat(gateway.submitOverRest(token, "acme/shop").statusCode()).isEqualTo(201);
    gateway.advance(Duration.ofSeconds(-20));
    assertRefused(token, 401, "is valid from");
    gateway.advance(Duration.ofMinutes(8));
    assertRefused(
        token,
        401,
        "this server's clock says " + gateway.now.get().truncatedTo(ChronoUnit.SECONDS));
  }

  @Test
  void aRotationNeedsNoRestartAndAnIssuerThatIsDownLetsNobodyIn() throws Exception {
    String old = token(GITHUB, Map.of());
    assertThat(gateway.submitOverRest(old, "acme/shop").statusCode()).isEqualTo(201);
    issuer.rotate();
    gateway.advance(Duration.ofSeconds(3));
    assertThat(gateway.submitOverRest(token(GITHUB, Map.of()), "acme/shop").statusCode())
        .isEqualTo(201);
    int calls = issuer.calls.get();
    for (int again = 0; again < 5; again++) {
      assertRefused(old, 401, "has rotated its keys");
    }
    assertThat(issuer.calls).hasValue(calls);

    issuer.down = true;
    gateway.advance(Duration.ofMinutes(1));
    assertRefused(token(GITHUB, Map.of()), 503, "it answered 502");
    issuer.down = false;
    gateway.advance(Duration.ofSeconds(3));
    assertThat(gateway.submitOverRest(token(GITHUB, Map.of()), "acme/shop").statusCode())
        .isEqualTo(201);
  }

  @Test
  void aJobOfAGitLabBelowAPathReachesItsProjectBelowThatPath() throws Exception {
    issuer.close();
    issuer = new FakeIssuer("/gitlab");
    var _ =
        gateway.token(
            "acme",
            trusting(Map.of("project_id", "8"))
                .addRepositories("https://git.example/gitlab/acme/*"));
    String token = token(GITLAB, Map.of());

    assertThat(gateway.submitOverRest(token, "gitlab/acme/team/shop").statusCode()).isEqualTo(201);
    assertThat(gateway.submitOverRest(token, "acme/team/shop").statusCode()).isEqualTo(403);
  }

  @Test
  void aRepositorysTokenThatHasExpiredDoesNotGiveWayToItsOwnersWiderOne() throws Exception {
    var _ =
        gateway.token(
            "acme",
            trusting(Map.of("repository_id", "7", "ref", "refs/heads/main"))
                .setLifetime(Times.toProto(Duration.ofDays(1))));
    assertRefused(token(GITHUB, Map.of("ref", "refs/heads/dev")), 401, "ref is refs/heads/dev");

    gateway.advance(Duration.ofDays(30));
    trust(Map.of("repository_id", "6"));

    assertRefused(token(GITHUB, Map.of("ref", "refs/heads/dev")), 401, "the CI token has expired");
  }

  @Test
  void aCiTokenNeedsAnIdThatNoOtherHas() throws Exception {
    assertThatThrownBy(() -> trust(Map.of("repository", "acme/shop")))
        .hasMessageContaining("needs one of these claims");
    assertThatThrownBy(() -> trust(Map.of("repository_owner_id", "42")))
        .hasMessageContaining("revoke that one first");
    assertRefused("ci " + issuer.url() + " repository_owner_id 42", 401, "token");
  }
}
