package dev.postern.gateway.jobs;

import com.google.common.base.Splitter;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.api.SignArtifactResponse;
import dev.postern.support.Statuses;
import dev.postern.support.http.Rest;
import dev.postern.support.storage.SecretBox;
import io.grpc.Status;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Released artifacts, for a caller's token or for a signed URL. */
public record Downloads(
    Jobs jobs, Blobs blobs, SecretBox secrets, Optional<URI> publicUrl, InstantSource clock) {
  private static final Duration LIFETIME = Duration.ofMinutes(5);
  private static final String PURPOSE = "download";

  /** A released artifact of a job. */
  public record Download(String jobId, Artifact artifact) {}

  public Download find(Caller caller, String jobId, String idOrName) {
    return find(jobs.artifacts(caller, jobId), jobId, idOrName);
  }

  private static Download find(List<Artifact> artifacts, String jobId, String idOrName) {
    Artifact artifact =
        artifacts.stream()
            .filter(each ->
                !idOrName.isEmpty()
                    && (each.getId().equals(idOrName) || each.getName().equals(idOrName)))
            .findFirst()
            .orElseThrow(() -> Statuses.notFound("the job has no such artifact"));
    if (artifact.getDecision() != Decision.DECISION_RELEASED) {
      throw Statuses.failedPrecondition(
          "the artifact has not left the runner: it is " + Labels.of(artifact.getDecision()));
    }
    return new Download(jobId, artifact);
  }

  public InputStream open(Download download, long offset) throws IOException {
    long size = download.artifact().getSize();
    if (offset < 0 || offset > size) {
      throw Status.OUT_OF_RANGE
          .withDescription("offset is outside the artifact")
          .asRuntimeException();
    }
    try {
      return offset == size
          ? InputStream.nullInputStream()
          : blobs.store().open(download.jobId(), download.artifact().getSha256(), offset);
    } catch (NoSuchFileException _) {
      throw Statuses.notFound("the gateway's storage no longer has the artifact");
    }
  }

  /** Answers an HTTP request with the whole artifact, as a file to save. */
  public void send(Context context, Download download) throws IOException {
    Artifact artifact = download.artifact();
    Rest.attachment(
        context, artifact.getName(), artifact.getKind(), artifact.getSize(), open(download, 0));
  }

  /** {@code origin} stands for the gateway where its public URL is not configured. */
  public SignArtifactResponse sign(Caller caller, String jobId, String idOrName, String origin) {
    Artifact artifact = find(caller, jobId, idOrName).artifact();
    Instant expiry = clock.instant().plus(LIFETIME).truncatedTo(ChronoUnit.SECONDS);
    String claim =
        String.join(" ", "" + expiry.getEpochSecond(), caller.tenant(), jobId, artifact.getId());
    return SignArtifactResponse.newBuilder()
        .setExpiresAt(Times.toProto(expiry))
        .setUrl(
            blobs
                .store()
                .signedUrl(jobId, artifact, LIFETIME)
                .orElseGet(() ->
                    publicUrl.map(URI::toString).orElse(origin)
                        + "/v1/downloads/"
                        + secrets.sealText(claim, PURPOSE)))
        .build();
  }

  public Download signed(String ticket) {
    return secrets
        .openText(ticket, PURPOSE)
        .map(Splitter.on(' ').limit(4)::splitToList)
        .filter(claim -> Long.parseLong(claim.getFirst()) > clock.instant().getEpochSecond())
        .map(claim -> find(jobs.artifacts(claim.get(1), claim.get(2)), claim.get(2), claim.get(3)))
        .orElseThrow(
            () -> Statuses.denied("the URL has expired, or is not one that this gateway signed"));
  }
}
