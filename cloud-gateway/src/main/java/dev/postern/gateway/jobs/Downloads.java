package dev.postern.gateway.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.api.SignArtifactResponse;
import dev.postern.support.document.Labels;
import dev.postern.support.document.Times;
import dev.postern.support.storage.SecretBox;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.security.ProviderException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Released artifacts, for a caller's token or for a signed URL. */
public final class Downloads {
  private static final Duration LIFETIME = Duration.ofMinutes(5);
  private static final String PURPOSE = "download";

  private final Jobs jobs;
  private final Blobs blobs;
  private final SecretBox secrets;
  private final Optional<URI> publicUrl;
  private final InstantSource clock;

  /** A released artifact of a job. */
  public record Download(String jobId, Artifact artifact) {}

  public Downloads(
      Jobs jobs, Blobs blobs, SecretBox secrets, Optional<URI> publicUrl, InstantSource clock) {
    this.jobs = jobs;
    this.blobs = blobs;
    this.secrets = secrets;
    this.publicUrl = publicUrl;
    this.clock = clock;
  }

  public Download find(Caller caller, String jobId, String idOrName) {
    return find(caller.tenant(), jobId, idOrName);
  }

  private Download find(String tenant, String jobId, String idOrName) {
    Artifact artifact =
        jobs.artifacts(tenant, jobId).stream()
            .filter(each ->
                !idOrName.isEmpty()
                    && (each.getId().equals(idOrName) || each.getName().equals(idOrName)))
            .findFirst()
            .orElseThrow(() ->
                Status.NOT_FOUND
                    .withDescription("the job has no such artifact")
                    .asRuntimeException());
    if (artifact.getDecision() != Decision.DECISION_RELEASED) {
      throw Status.FAILED_PRECONDITION
          .withDescription(
              "the artifact has not left the runner: it is " + Labels.of(artifact.getDecision()))
          .asRuntimeException();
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
    return offset == size
        ? InputStream.nullInputStream()
        : blobs.store().open(download.jobId(), download.artifact().getSha256(), offset);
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
                        + Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(secrets.seal(claim.getBytes(UTF_8), PURPOSE))))
        .build();
  }

  public Download signed(String ticket) {
    List<String> claim;
    try {
      claim =
          Splitter.on(' ')
              .limit(4)
              .splitToList(
                  new String(secrets.open(Base64.getUrlDecoder().decode(ticket), PURPOSE), UTF_8));
    } catch (IllegalArgumentException | IllegalStateException | ProviderException _) {
      claim = List.of("0");
    }
    if (Long.parseLong(claim.getFirst()) <= clock.instant().getEpochSecond()) {
      throw Status.PERMISSION_DENIED
          .withDescription("the URL has expired, or is not one that this gateway signed")
          .asRuntimeException();
    }
    return find(claim.get(1), claim.get(2), claim.get(3));
  }
}
