package dev.postern.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.gateway.access.Names;
import dev.postern.proto.Action;
import dev.postern.proto.Artifact;
import dev.postern.proto.Attestation;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Nothing;
import dev.postern.proto.Reply;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobKind;
import dev.postern.proto.api.JobState;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.ListJobsResponse;
import dev.postern.proto.api.ListStepsResponse;
import dev.postern.proto.api.RequestArtifactsRequest;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.api.TakeStepRequest;
import dev.postern.proto.api.UploadSnapshotResponse;
import dev.postern.support.ErrorText;
import dev.postern.support.Ids;
import dev.postern.support.InvalidInputException;
import dev.postern.support.document.Json;
import dev.postern.support.document.Times;
import dev.postern.support.signing.Signer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;

/** Calls one gateway with one token. */
public final class GatewayClient {
  static final String NAME = "the gateway";
  private static final Duration OUTAGE = Duration.ofMinutes(3);

  private final RestClient rest;
  private final Optional<Signer> signer;

  public GatewayClient(String url, String token, Optional<SSLContext> trust) {
    this(url, () -> token, trust);
  }

  public GatewayClient(String url, RestClient.Credentials token, Optional<SSLContext> trust) {
    this(new RestClient(NAME, url, token, trust), Optional.empty());
  }

  private GatewayClient(RestClient rest, Optional<Signer> signer) {
    this.rest = rest;
    this.signer = signer;
  }

  /** A client that signs each job and each step. */
  public GatewayClient signingWith(Signer key) {
    return new GatewayClient(rest, Optional.of(key));
  }

  public Job submit(SubmitJobRequest request) throws IOException {
    String body = Json.compact(signer.map(key -> signed(request, key)).orElse(request));
    RestClient.Repeatable<Job> post = () -> rest.post("/v1/jobs", body, Job.newBuilder()).build();
    return request.getIdempotencyKey().isEmpty() ? post.call() : rest.withRetries(post);
  }

  /** The pool is spelt out, since the gateway's own choice could not be trusted. */
  private static SubmitJobRequest signed(SubmitJobRequest request, Signer key) {
    String pool = request.getPool().isEmpty() ? Names.DEFAULT_POOL : request.getPool();
    return request.toBuilder()
        .clearPool()
        .setSpec(JobSpec.newBuilder().setSignature(key.job(request.getSpec(), pool)))
        .build();
  }

  public Job request(String job, List<String> artifacts, String reason) throws IOException {
    return rest.post(
            path(job) + "/requests",
            Json.compact(
                RequestArtifactsRequest.newBuilder()
                    .addAllArtifacts(artifacts)
                    .setReason(reason)
                    .build()),
            Job.newBuilder())
        .build();
  }

  public Attestation attestation(String job) throws IOException {
    return rest.get(path(job) + "/attestation", Attestation.newBuilder()).build();
  }

  public UploadSnapshotResponse upload(Path zip, Duration keep) throws IOException {

    return rest.withRetries(() ->
        rest.upload(
                "/v1/snapshots?keep=" + Times.format(keep),
                zip,
                UploadSnapshotResponse.newBuilder())
            .build());
  }

  public Job get(String id) throws IOException {
    return rest.get(path(id), Job.newBuilder()).build();
  }

  public Optional<Job> find(String id) throws IOException {
    try {
      return Optional.of(get(id));
    } catch (RestClient.Refused e) {
      if (e.status == HttpURLConnection.HTTP_NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public ListJobsResponse list(ListJobsRequest request) throws IOException {
    return rest.get(
            request.getAllFields().entrySet().stream()
                .map(field ->
                    field.getKey().getJsonName()
                        + "="
                        + URLEncoder.encode(field.getValue().toString(), UTF_8))
                .collect(Collectors.joining("&", "/v1/jobs?", "")),
            ListJobsResponse.newBuilder())
        .build();
  }

  public Job rerun(String id) throws IOException {
    return rest.post(path(id) + "/rerun", "", Job.newBuilder()).build();
  }

  public RepositoryClient repositories() {
    return new RepositoryClient(rest);
  }

  @CanIgnoreReturnValue
  public Job cancel(String id) throws IOException {
    return rest.withRetries(() -> rest.post(path(id) + "/cancel", "", Job.newBuilder()).build());
  }

  /** Waits for the reply, however long the step takes. The id makes each repeat safe. */
  public Reply step(String session, String id, Action action) throws IOException {
    TakeStepRequest.Builder request = TakeStepRequest.newBuilder();
    signer.ifPresentOrElse(
        key -> request.setSignature(key.step(session, id, action)),
        () -> request.setId(id).setAction(action));
    String body = Json.compact(request.build());
    while (true) {
      Reply reply =
          rest.withRetries(
              () -> rest.post(path(session) + "/steps", body, Reply.newBuilder()).build());
      if (!reply.getPending()) {
        return reply;
      }
    }
  }

  public List<Reply> steps(String session) throws IOException {
    return rest.get(path(session) + "/steps", ListStepsResponse.newBuilder()).getRepliesList();
  }

  /** Returns the session once it has ended. One that has not yet opened is cancelled. */
  public Job close(String session) throws IOException, InterruptedException {
    Job job = get(session);
    if (job.getKind() == JobKind.JOB_KIND_SESSION && job.getOpenedValue() == 0) {
      cancel(session);
    } else if (job.getKind() != JobKind.JOB_KIND_SESSION || !job.hasFinishedAt()) {
      var _ =
          step(
              session,
              Ids.next(),
              Action.newBuilder().setClose(Nothing.getDefaultInstance()).build());
    }
    return awaitEnd(session);
  }

  public Job awaitEnd(String id) throws IOException, InterruptedException {
    return watchUntil(id, _ -> false, _ -> {}, _ -> {});
  }

  /** Follows a job until it ends or {@code enough} holds, even through a restart of the gateway. */
  public Job watchUntil(
      String id, Predicate<Job> enough, Consumer<Job> onChange, Consumer<String> onOutage)
      throws IOException, InterruptedException {
    Optional<Long> outageSince = Optional.empty();
    while (true) {
      try (BufferedReader events = rest.lines("GET", path(id) + "/watch", "")) {
        for (String line = events.readLine(); line != null; line = events.readLine()) {
          // Only the blank line after an event shows that it was not cut short.
          if (line.startsWith("data: ") && "".equals(events.readLine())) {
            outageSince = Optional.empty();
            Job job = rest.parse(line.substring("data: ".length()), Job.newBuilder()).build();
            onChange.accept(job);
            if (job.getState() == JobState.JOB_STATE_FINISHED || enough.test(job)) {
              return job;
            }
          }
        }
        throw new IOException("the gateway ended the watch early");
      } catch (RestClient.Refused e) {
        throw e;
      } catch (IOException e) {
        if (outageSince.isEmpty()) {
          outageSince = Optional.of(System.nanoTime());
          onOutage.accept(ErrorText.of(e));
        } else if (System.nanoTime() - outageSince.get() > OUTAGE.toNanos()) {
          throw new IOException(
              "lost the gateway while job " + id + " was running: " + ErrorText.of(e));
        }
        Thread.sleep(Duration.ofSeconds(1));
      }
    }
  }

  /**
   * Copies a released artifact, and throws if the bytes are not the ones that the runner released.
   */
  public void download(String jobId, Artifact artifact, OutputStream out) throws IOException {
    rest.download(
        path(jobId) + "/artifacts/" + URLEncoder.encode(artifact.getId(), UTF_8),
        artifact.getName(),
        artifact.getSha256(),
        out);
  }

  /** Downloads an artifact only to see whether it has its digest. */
  public boolean isIntact(String jobId, Artifact artifact) throws IOException {
    try {
      download(jobId, artifact, OutputStream.nullOutputStream());
      return true;
    } catch (RestClient.Refused _) {
      return false;
    }
  }

  private static String path(String id) {
    if (!id.matches("[\\w-]+")) {
      throw new InvalidInputException("\"" + id + "\" is not a job's id; see: postern jobs list");
    }
    return "/v1/jobs/" + id;
  }
}
