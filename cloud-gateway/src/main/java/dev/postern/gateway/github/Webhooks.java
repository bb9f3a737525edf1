package dev.postern.gateway.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.jobs.CheckStore;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.InvalidInputException;
import dev.postern.support.storage.Digests;
import io.grpc.Status;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Takes GitHub's events. It only writes to the database, so it answers well within GitHub's ten
 * seconds.
 */
public record Webhooks(
    GitHubConfig config, GitHubAccounts accounts, Tenants tenants, Jobs jobs, CheckStore checks) {
  private static final int MAX_BYTES = 4 << 20;
  private static final int LONGEST_TITLE = 190;
  private static final Set<String> STARTING = Set.of("opened", "reopened", "synchronize");

  public void addTo(RoutesConfig routes) {
    routes.post("/v1/github/webhook", context -> context.result(receive(context) + "\n"));
  }

  /** The answer is for whoever reads the App's deliveries at GitHub. */
  private String receive(Context context) throws IOException {
    byte[] body = context.bodyInputStream().readNBytes(MAX_BYTES + 1);
    if (body.length > MAX_BYTES) {
      throw new HttpResponseException(413, "the body is larger than the limit of 4 MiB");
    }
    String expected =
        "sha256=" + Hashing.hmacSha256(config.webhookSecret().getBytes(UTF_8)).hashBytes(body);
    if (!MessageDigest.isEqual(
        expected.getBytes(UTF_8),
        requireNonNullElse(context.header("X-Hub-Signature-256"), "").getBytes(UTF_8))) {
      throw Status.UNAUTHENTICATED
          .withDescription("X-Hub-Signature-256 does not match github.webhookSecret")
          .asRuntimeException();
    }
    try {
      // The delivery's id is not signed, so a repeat is known by its body.
      return take(
          requireNonNullElse(context.header("X-GitHub-Event"), ""),
          GitHubApi.JSON.readTree(body),
          "github-" + Digests.of(body));
    } catch (JacksonException | DateTimeParseException _) {
      throw new InvalidInputException("the body is not an event as GitHub writes them in JSON");
    }
  }

  private String take(String type, JsonNode event, String key) {
    String action = event.path("action").asString("");
    boolean rerun =
        action.equals("rerequested") && (type.equals("check_run") || type.equals("check_suite"));
    if (!rerun
        && !(type.equals("pull_request")
            && (STARTING.contains(action)
                || action.equals("closed")
                || event.at("/changes/base").isObject()))) {
      return "Nothing to do.";
    }
    String repository =
        config
            .repositoryAt(config.web() + "/" + event.requiredAt("/repository/full_name").asString())
            .orElseThrow(() -> new InvalidInputException("the event names no repository"));
    String account = repository.replaceFirst("/.*", "");
    Caller caller =
        Caller.gitHubApp(
            accounts
                .tenantOf(account)
                .orElseThrow(() ->
                    Status.FAILED_PRECONDITION
                        .withDescription(
                            "the account belongs to no tenant; run: postern gateway github link "
                                + account
                                + " --tenant NAME")
                        .asRuntimeException()));
    return checks
        .database()
        .transaction(_ -> {
          // One event of a tenant at a time, on whichever replica.
          tenants.lock(caller.tenant());
          return rerun
              ? rerun(caller, repository, event.required(type).required("head_sha").asString())
              : pull(caller, repository, event, key);
        });
  }

  /**
   * Each press of the button may send the same body, so only a review that is under way makes one a
   * repeat.
   */
  private String rerun(Caller caller, String repository, String commit) {
    return checks
        .newestOf(repository, commit)
        .map(id -> jobs.get(caller, id))
        .map(job -> job.hasFinishedAt() ? jobs.rerun(caller, job.getId(), "") : job)
        .map(job -> "The review is job " + job.getId() + ".")
        .orElse("The job is no longer kept; push again.");
  }

  private String pull(Caller caller, String repository, JsonNode event, String key) {
    JsonNode request = event.required("pull_request");
    var pull =
        new CheckStore.Pull(
            event.requiredAt("/installation/id").asLong(),
            repository,
            request.required("number").asLong(),
            request.requiredAt("/head/sha").asString(),
            Instant.parse(request.required("updated_at").asString()));
    if (checks.hasLaterThan(pull)) {
      return "A later event of this pull request came first.";
    }
    if (!request.path("state").asString("").equals("open")) {
      checks.heardOf(pull);
      checks.jobsOf(pull).stream()
          .filter(id -> !jobs.get(caller, id).hasFinishedAt())
          .forEach(id -> {
            var _ = jobs.cancel(caller, id);
          });
      return "The pull request is closed, and its reviews have been stopped.";
    }
    // A fork that was deleted has no repository at all.
    boolean fork =
        request.at("/head/repo/id").asLong(-1) != event.requiredAt("/repository/id").asLong();
    GitSource source =
        GitSource.newBuilder()
            .setUrl(config.web() + "/" + repository)
            .setCommit(pull.commit())
            .setRef(
                fork
                    ? "refs/pull/" + pull.number() + "/head"
                    : "refs/heads/" + request.requiredAt("/head/ref").asString())
            .setBase("refs/heads/" + request.requiredAt("/base/ref").asString())
            .build();
    Job job =
        jobs.submit(
            caller,
            SubmitJobRequest.newBuilder()
                .setSpec(JobSpec.newBuilder().setSource(Source.newBuilder().setGit(source)))
                .setTitle(
                    Ascii.truncate(
                        repository
                            + " #"
                            + pull.number()
                            + ": "
                            + request.path("title").asString(""),
                        LONGEST_TITLE,
                        "…"))
                .setIdempotencyKey(key)
                .setSupersede(true)
                .setWithoutStoredSecrets(fork)
                .build());
    checks.add(job.getId(), pull);
    return "The review is job " + job.getId() + ".";
  }
}
