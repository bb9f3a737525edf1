package dev.postern.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Times;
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
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Calls one gateway with one token. Any thread may use it. A call that the gateway refuses throws
 * {@link RefusedException}. A job that fails is no such call: its outcome says what happened.
 */
public final class GatewayClient {
  private static final Duration OUTAGE = Duration.ofMinutes(3);
  private static final String DEFAULT_POOL = "default";

  private final RestClient rest;
  private final Optional<RequestSigner> signer;

  public GatewayClient(String url, String token) {
    this(url, () -> token, Transport.DEFAULT);
  }

  public GatewayClient(String url, RestClient.Credentials token, Transport transport) {
    this(new RestClient("the gateway", url, token, transport), Optional.empty());
  }

  private GatewayClient(RestClient rest, Optional<RequestSigner> signer) {
    this.rest = rest;
    this.signer = signer;
  }

  /** A client that signs each job and each step. */
  public GatewayClient signingWith(RequestSigner key) {
    return new GatewayClient(rest, Optional.of(key));
  }

  /**
   * Makes one job however often it has to try, since a request with no idempotency key is given
   * one.
   */
  public Job submit(SubmitJobRequest asked) throws IOException {
    SubmitJobRequest request =
        asked.getIdempotencyKey().isEmpty()
            ? asked.toBuilder().setIdempotencyKey(newKey()).build()
            : asked;
    String body = Json.compact(signer.map(key -> signed(request, key)).orElse(request));
    return rest.withRetries(() -> rest.post("/v1/jobs", body, Job.newBuilder()).build());
  }

  private static String newKey() {
    return UUID.randomUUID().toString();
  }

  /** The pool is spelt out, since the gateway's own choice could not be trusted. */
  private static SubmitJobRequest signed(SubmitJobRequest request, RequestSigner key) {
    String pool = request.getPool().isEmpty() ? DEFAULT_POOL : request.getPool();
    return request.toBuilder()
        .clearPool()
        .setSpec(JobSpec.newBuilder().setSignature(key.job(request.getSpec(), pool)))
        .build();
  }

  /** Asks the runner's approvers for held artifacts, by their ids. */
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

  /** Stores a zip of source files, whose id a job can name as its snapshot. */
  public UploadSnapshotResponse upload(Path zip, Duration keep) throws IOException {
    return rest.upload(
            "/v1/snapshots?keep=" + Times.format(keep), zip, UploadSnapshotResponse.newBuilder())
        .build();
  }

  public Job get(String id) throws IOException {
    return rest.get(path(id), Job.newBuilder()).build();
  }

  public Optional<Job> find(String id) throws IOException {
    try {
      return Optional.of(get(id));
    } catch (RefusedException e) {
      if (e.status() == HttpURLConnection.HTTP_NOT_FOUND) {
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
    String path = path(id) + "/rerun?idempotencyKey=" + newKey();
    return rest.withRetries(() -> rest.post(path, "", Job.newBuilder()).build());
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
              newKey(),
              Action.newBuilder().setClose(Nothing.getDefaultInstance()).build());
    }
    return awaitEnd(session);
  }

  /** Returns the job once it has finished. */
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
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        if (outageSince.isEmpty()) {
          outageSince = Optional.of(System.nanoTime());
          onOutage.accept(RestClient.reasonOf(e));
        } else if (System.nanoTime() - outageSince.get() > OUTAGE.toNanos()) {
          throw new IOException(
              "lost the gateway while job " + id + " was running: " + RestClient.reasonOf(e));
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

  /**
   * What one of a running job's live logs has after the offset. Nothing once the log is not live.
   */
  public byte[] liveLog(String jobId, String name, long offset) throws IOException {
    return rest.withRetries(() -> {
      try (InputStream bytes =
          rest.call(
              "GET",
              path(jobId) + "/logs/" + URLEncoder.encode(name, UTF_8) + "?offset=" + offset,
              "")) {
        return bytes.readAllBytes();
      }
    });
  }

  /** Downloads an artifact only to see whether it has its digest. */
  public boolean isIntact(String jobId, Artifact artifact) throws IOException {
    try {
      download(jobId, artifact, OutputStream.nullOutputStream());
      return true;
    } catch (RefusedException _) {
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
