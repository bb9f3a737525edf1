package dev.postern.gateway;

import static dev.postern.gateway.TestGateway.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.document.Document;
import dev.postern.proto.admin.TokenList;
import dev.postern.proto.api.CancelJobRequest;
import dev.postern.proto.api.GetJobRequest;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.ListJobsResponse;
import dev.postern.proto.api.ReadArtifactRequest;
import dev.postern.proto.api.SignArtifactRequest;
import dev.postern.proto.api.WatchJobRequest;
import dev.postern.proto.tunnel.Blob;
import io.grpc.Status;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestApiTest {
  private static final String JOB =
      """
      {"source": {"git": {"url": "https://git.example/shop", "ref": "main"}}, "secrets": {"KEY": "a-secret-value"},
       "settings": {"requirements": [{"steps": [{"goto": "/"}, {"click": {"role": "button"}}]}]}%s}\
      """;

  @TempDir Path data;
  private TestGateway gateway;
  private String token;

  @BeforeEach
  void start() throws Exception {
    gateway = new TestGateway(data, "");
    token = gateway.token("acme");
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  private String submit(String more) throws Exception {
    HttpResponse<String> answer = gateway.call(token, "POST", "/v1/jobs", JOB.formatted(more));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(201);
    assertThat(answer.body()).contains("\"state\": \"queued\"").doesNotContain("a-secret-value");
    return Document.json("answer", answer.body()).readInto(Job.newBuilder()).getId();
  }

  private ListJobsResponse list(String query) throws Exception {
    return Document.json("answer", gateway.call(token, "GET", "/v1/jobs?" + query, "").body())
        .readInto(ListJobsResponse.newBuilder())
        .build();
  }

  @Test
  void aJobIsSubmittedCancelledAndWatched() throws Exception {
    String id = submit("");

    assertThat(gateway.call(token, "POST", "/v1/jobs/" + id + "/cancel", "").body())
        .contains("\"outcome\": \"cancelled\"");
    assertThat(gateway.call(token, "GET", "/v1/jobs/" + id + "/watch", "").body())
        .startsWith("data: {")
        .contains("\"class\":\"cancelled\"")
        .endsWith("}\n\n");
  }

  @Test
  void aWatchEndsWithItsTokensRevocation() throws Exception {
    String id = submit("");
    var overGrpc = gateway.api(token).watchJob(WatchJobRequest.newBuilder().setId(id).build());
    assertThat(overGrpc.next().getJob().getId()).isEqualTo(id);
    var overRest = gateway.stream(token, "/v1/jobs/" + id + "/watch").iterator();
    assertThat(overRest.next()).contains("queued");
    String admin = gateway.adminToken();
    String tokens = "/v1/admin/tenants/acme/tokens";
    String revoked =
        Document.json("answer", gateway.call(admin, "GET", tokens, "").body())
            .readInto(TokenList.newBuilder())
            .getTokens(0)
            .getId();

    assertThat(gateway.call(admin, "DELETE", tokens + "/" + revoked, "").statusCode())
        .isBetween(200, 204);
    assertThat(gateway.call(gateway.token("acme"), "POST", "/v1/jobs/" + id + "/cancel", "").body())
        .contains("cancelled");

    assertStatus(Status.Code.UNAUTHENTICATED, overGrpc::next);
    assertThat(overRest).toIterable().noneMatch(line -> line.contains("cancelled"));
  }

  @Test
  void anIdempotencyKeyMakesOneJob() throws Exception {
    assertThat(submit(", \"idempotencyKey\": \"k\""))
        .isEqualTo(submit(", \"idempotencyKey\": \"k\""));
    assertThat(
            gateway
                .call(
                    token,
                    "POST",
                    "/v1/jobs",
                    JOB.formatted(", \"idempotencyKey\": \"k\", \"pool\": \"other\""))
                .statusCode())
        .isEqualTo(409);
  }

  @Test
  void pagesRunFromNewestToOldest() throws Exception {
    List<String> ids = List.of(submit(""), submit(""), submit(""));

    ListJobsResponse first = list("pageSize=2");
    ListJobsResponse second = list("pageSize=2&pageToken=" + first.getNextPageToken());

    assertThat(
            Stream.concat(first.getJobsList().stream(), second.getJobsList().stream())
                .map(Job::getId))
        .containsExactlyElementsOf(ids.reversed());
    assertThat(second.getNextPageToken()).isEmpty();
  }

  @Test
  void anotherTenantsJobDoesNotExistOnAnyRoute() throws Exception {
    String id = submit("");
    FakeRunner runner = new FakeRunner(gateway, gateway.newRunner("acme"));
    Blob blob = FakeRunner.blob(runner.next().getOffer().getAttempt(), "text");
    runner.upload(blob, 0, "text");
    runner.send(blob.getAttempt(), 1, FakeRunner.released("setup.log", blob));
    assertThat(gateway.call(token, "GET", "/v1/jobs/" + id + "/artifacts/setup.log", "").body())
        .isEqualTo("text");
    String stranger = gateway.token("other");

    List<String> routes =
        gateway.routes().stream().filter(each -> each.contains("/v1/jobs/{id}")).toList();
    assertThat(routes).hasSizeGreaterThan(4);
    for (String described : routes) {
      String method = described.replaceFirst(" .*", "");
      String route =
          described
              .replaceFirst(".*\\{id}", "")
              .replace("{artifact}", "a1")
              .replace("{name}", "setup.log");
      assertThat(
              gateway
                  .call(
                      stranger,
                      method,
                      "/v1/jobs/" + id + route,
                      route.equals("/requests")
                          ? "{\"artifacts\": [\"a1\"], \"reason\": \"r\"}"
                          : method.equals("POST") ? "{\"snapshot\": {}}" : "")
                  .statusCode())
          .as(route)
          .isEqualTo(404);
      assertThat(gateway.call("psa_guess", method, "/v1/jobs/" + id + route, "").statusCode())
          .as(route)
          .isEqualTo(401);
    }
    assertThat(gateway.call(stranger, "GET", "/v1/jobs", "").body()).doesNotContain(id);
    assertStatus(
        Status.Code.NOT_FOUND,
        () -> gateway.api(stranger).getJob(GetJobRequest.newBuilder().setId(id).build()));
    assertStatus(
        Status.Code.NOT_FOUND,
        () -> gateway.api(stranger).cancelJob(CancelJobRequest.newBuilder().setId(id).build()));
    assertStatus(
        Status.Code.NOT_FOUND,
        () ->
            gateway.api(stranger).watchJob(WatchJobRequest.newBuilder().setId(id).build()).next());
    assertStatus(
        Status.Code.NOT_FOUND,
        () ->
            gateway
                .api(stranger)
                .readArtifact(
                    ReadArtifactRequest.newBuilder().setJobId(id).setArtifact("a1").build())
                .next());
    assertStatus(
        Status.Code.NOT_FOUND,
        () ->
            gateway
                .api(stranger)
                .signArtifact(
                    SignArtifactRequest.newBuilder().setJobId(id).setArtifact("a1").build()));
    assertStatus(
        Status.Code.UNAUTHENTICATED,
        () -> gateway.api("psa_guess").submitJob(TestGateway.request()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                    | source.git.url must be a git URL
          {"secrets": {"A": hunter2}}                           | not valid JSON at column
          {"sauce": {}}                                         | did you mean \\"source\\"?
          {"source": {"git": "https://git.example/a"}, "pool": "a b"} | pool must be
          {"source": {"git": "https://git.example/a"}, "settings": {"port": 0}} | settings.port must be between
          """)
  void aBadRequestNamesTheField(String body, String message) throws Exception {
    HttpResponse<String> answer = gateway.call(token, "POST", "/v1/jobs", body);

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains(message).doesNotContain("hunter2");
  }

  @Test
  void anOversizedBodyIsRefused() throws Exception {
    assertThat(gateway.call(token, "POST", "/v1/jobs", " ".repeat((4 << 20) + 1)).statusCode())
        .isEqualTo(413);
  }

  @Test
  void aSearchTakesWordsInAnyOrderAndIdsByTheirStartAndItsLastPageIsNotEmpty() throws Exception {
    String own = gateway.token("searcher");
    var api = gateway.api(own);
    String id = "";
    for (String title : List.of("Other", "Fix the cart", "Cart: a FIX", "Other")) {
      id =
          api.submitJob(TestGateway.request().toBuilder().setTitle(title).build()).getJob().getId();
    }
    Function<String, ListJobsResponse> search =
        text -> api.listJobs(ListJobsRequest.newBuilder().setSearch(text).setPageSize(2).build());

    assertThat(search.apply(" cart  fix").getJobsList())
        .extracting(Job::getTitle)
        .containsExactly("Cart: a FIX", "Fix the cart");
    assertThat(search.apply("cart fix").getNextPageToken()).isEmpty();
    assertThat(search.apply(id.substring(0, 8)).getJobsList())
        .extracting(Job::getId)
        .containsExactly(id);
    assertThat(search.apply(id.substring(4, 12)).getJobsList()).isEmpty();
  }
}
