package dev.postern.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.document.Document;
import dev.postern.gateway.jobs.CheckStore;
import dev.postern.proto.Settings;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Job;
import dev.postern.proto.tunnel.Offer;
import dev.postern.support.config.Section;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Storage.class)
class RepositoriesTest {
  private static final String SHOP = "/v1/repositories/shop";
  private static final String SETTINGS =
      """
      {"url": "https://git.example/Shop.git", "start": "npm start", "port": 3000, "env": {"MODE": "test"}, "auth": {"form": {"username": "ada", "password": "typed-password"}}}\
      """;
  @Parameter Storage storage;
  @TempDir Path data;
  private TestGateway gateway;
  private String manager;

  @BeforeEach
  void start() throws Exception {
    gateway = new TestGateway(data, storage.settings());
    manager = gateway.token("acme", Scope.SCOPE_MANAGE);
    call("PUT", SHOP, SETTINGS);
    call("POST", SHOP + "/variables", "{\"secrets\": {\"API_KEY\": \"stored-key\"}}");
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @CanIgnoreReturnValue
  private String call(String method, String path, String body) throws Exception {
    HttpResponse<String> answer = gateway.call(manager, method, path, body);
    assertThat(answer.statusCode()).as(answer.body()).isLessThan(300);
    return answer.body();
  }

  private String submit(String more) throws Exception {
    return Document.json(
            "answer",
            call(
                "POST",
                "/v1/jobs",
                "{\"source\": {\"git\": \"https://git.example/shop\"}" + more + "}"))
        .readInto(Job.newBuilder())
        .getId();
  }

  @Test
  void secretsAreWriteOnlyAndReachOnlyTheOffersOfTrustedJobs() throws Exception {
    String shown = call("GET", SHOP, "");
    assertThat(shown)
        .contains("${LOGIN_PASSWORD}", "\"API_KEY\"")
        .doesNotContain("typed-password", "stored-key");
    assertThat(call("PUT", SHOP, shown)).isEqualTo(shown);
    try (Stream<Path> files = Files.walk(data)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1))
            .doesNotContain("typed-password", "stored-key");
      }
    }

    FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
    String first = submit(", \"settings\": {\"port\": 4000}");
    Offer offer = runner.next().getOffer();
    assertThat(offer.getSpec().getSecretsMap())
        .isEqualTo(Map.of("API_KEY", "stored-key", "LOGIN_PASSWORD", "typed-password"));
    assertThat(offer.getSpec().getSettings())
        .returns("npm start", Settings::getStart)
        .returns(4000, Settings::getPort);
    runner.send(offer.getAttempt(), 1, FakeRunner.passed());

    call("DELETE", SHOP + "/variables/API_KEY", "");
    call("POST", "/v1/jobs/" + first + "/rerun", "");
    offer = runner.next().getOffer();
    assertThat(offer.getSpec().getSecretsMap()).containsOnlyKeys("LOGIN_PASSWORD");
    assertThat(offer.getSpec().getSettings().getPort()).isEqualTo(4000);
    runner.send(offer.getAttempt(), 1, FakeRunner.passed());

    String untrusted = submit(", \"withoutStoredSecrets\": true");
    call("POST", "/v1/jobs/" + untrusted + "/rerun", "");
    for (int run = 0; run < 2; run++) {
      offer = runner.next().getOffer();
      assertThat(offer.getSpec().getSecretsMap()).isEmpty();
      runner.send(offer.getAttempt(), 1, FakeRunner.passed());
    }
    assertThat(
            gateway
                .call(
                    manager,
                    "POST",
                    "/v1/jobs/" + submit(", \"secrets\": {\"OWN\": \"own-value\"}") + "/rerun",
                    "")
                .body())
        .contains("jobs that brought secrets");
  }

  @Test
  void aWrongChangeNamesItsCauseAndChangesNothing() throws Exception {
    String before = call("GET", SHOP, "");
    assertThat(gateway.call(gateway.token("acme"), "PUT", SHOP, SETTINGS).body())
        .contains("lacks the scope manage");
    assertThat(gateway.call(gateway.token("other"), "GET", SHOP, "").statusCode()).isEqualTo(404);
    assertThat(gateway.call(manager, "PUT", SHOP + "2", SETTINGS).body())
        .contains("shop already has this url");
    assertThat(gateway.call(manager, "PUT", SHOP, SETTINGS.replace("3000", "70000")).body())
        .contains("\"port ");
    assertThat(gateway.call(manager, "PUT", SHOP, SETTINGS.replace("MODE", "API_KEY")).body())
        .contains("env.API_KEY is also a secret");
    assertThat(
            gateway
                .call(
                    manager,
                    "POST",
                    SHOP + "/variables",
                    "{\"secrets\": {\"A\": \"fine\", \"not a name\": \"hidden\"}}")
                .body())
        .contains("is not a variable name")
        .doesNotContain("hidden");
    assertThat(call("GET", SHOP, "")).isEqualTo(before);

    call("DELETE", SHOP, "");
    assertThat(call("PUT", SHOP, "{\"url\": \"https://git.example/shop\"}"))
        .doesNotContain("API_KEY");
  }

  @Test
  void anOldEtagUndoesNoChange() throws Exception {
    String read = call("GET", SHOP, "");
    String first = call("PUT", SHOP, read.replace("npm start", "yarn start"));
    assertThat(call("PUT", SHOP, read.replace("npm start", "yarn start")))
        .as("a retry")
        .isEqualTo(first);

    for (String stale :
        List.of(
            read.replace("npm", "pnpm"), SETTINGS.replaceFirst("\\{", "{\"etag\": \"none\", "))) {
      HttpResponse<String> second = gateway.call(manager, "PUT", SHOP, stale);
      assertThat(second.statusCode()).isEqualTo(409);
      assertThat(second.body()).contains("has changed");
    }
    assertThat(call("GET", SHOP, "")).isEqualTo(first);
    assertThat(call("PUT", SHOP, SETTINGS)).as("with no etag").contains("npm start");
    call("DELETE", SHOP, "");
    assertThat(gateway.call(manager, "PUT", SHOP, first).body()).contains("has been deleted");
  }

  @Test
  void aSignInAndItsSecretsStayInStep() throws Exception {
    String url = "{\"url\": \"https://git.example/shop\"";
    assertThat(gateway.call(manager, "DELETE", SHOP + "/variables/LOGIN_PASSWORD", "").body())
        .contains("auth uses LOGIN_PASSWORD");
    assertThat(call("PUT", SHOP, url + ", \"users\": {\"bob\": {\"token\": \"typed-token\"}}}"))
        .contains("\"LOGIN_BOB_TOKEN\"")
        .doesNotContain("LOGIN_PASSWORD");
    assertThat(
            call(
                "PUT",
                SHOP,
                url
                    + ", \"setup\": \"seed $LOGIN_BOB_TOKEN\", \"auth\": {\"token\": \"${API_KEY}\"}}"))
        .as("a command still uses it")
        .contains("\"LOGIN_BOB_TOKEN\"");
    assertThat(call("PUT", SHOP, url + "}")).as("its user made it").contains("\"API_KEY\"");
  }

  @Test
  void aListIsNarrowedAndPaged() throws Exception {
    String oldest = submit(", \"title\": \"Fix the CART\"");
    String cancelled = submit(", \"title\": \"cart again\"");
    call("PUT", SHOP, SETTINGS.replace("\"start\"", "\"pool\": \"prod\", \"start\""));
    String newest = submit("");
    call("POST", "/v1/jobs/" + cancelled + "/cancel", "");

    assertThat(call("GET", "/v1/jobs?pool=prod", "")).contains(newest).doesNotContain(oldest);
    assertThat(call("GET", "/v1/jobs?status=cancelled", ""))
        .contains(cancelled)
        .doesNotContain(oldest, newest);
    assertThat(call("GET", "/v1/jobs?search=cart&pageSize=1", ""))
        .contains("\"nextPageToken\": \"" + cancelled)
        .doesNotContain(oldest, newest);
    assertThat(call("GET", "/v1/jobs?search=cart&pageToken=" + cancelled, ""))
        .contains(oldest)
        .doesNotContain("nextPageToken");
    assertThat(gateway.call(manager, "GET", "/v1/jobs?status=red", "").body())
        .contains("must be one of: queued");
  }

  @Test
  void checkRunsTakeTurnsForEachInstallation() throws Exception {
    String older = submit("");
    String finished = submit("");
    try (GatewayData other =
        GatewayData.open(
            GatewayConfig.from(Section.parse("test", gateway.settings, data), data),
            gateway.now::get)) {
      CheckStore checks = new CheckStore(other.database());
      Instant now = gateway.now.get();
      List.of(older, finished)
          .forEach(job ->
              assertThat(checks.add(job, new CheckStore.Subject(7, "acme/shop", "main", 1, "abc")))
                  .isTrue());
      call("POST", "/v1/jobs/" + finished + "/cancel", "");

      CheckStore.Due due = checks.claim(now).orElseThrow();
      assertThat(due.jobId()).isEqualTo(finished);
      assertThat(checks.claim(now)).isEmpty();
      checks.shown(due, 1, "digest", now);
      checks.nextCallAt(7, now);
      assertThat(checks.claim(now)).map(CheckStore.Due::jobId).contains(older);
      assertThat(checks.claim(now.plusSeconds(121)))
          .as("after its replica died")
          .map(CheckStore.Due::tries)
          .contains(2);
      assertThat(checks.jobsOn("acme", "acme/shop", "abc")).startsWith(finished);
    }
  }
}
