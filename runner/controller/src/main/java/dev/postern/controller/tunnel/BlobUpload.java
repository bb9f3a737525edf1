package dev.postern.controller.tunnel;

import dev.postern.controller.release.ContentSource;
import dev.postern.controller.release.ReleasedEvent;
import dev.postern.proto.Artifact;
import dev.postern.proto.tunnel.Blob;
import dev.postern.proto.tunnel.GetBlobStatusRequest;
import dev.postern.proto.tunnel.GetBlobStatusResponse;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.proto.tunnel.UploadBlobRequest;
import dev.postern.support.job.Artifacts;
import dev.postern.support.stream.Calls;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets a released artifact's bytes to the gateway, from wherever an earlier try stopped. */
final class BlobUpload {
  private static final Logger LOG = LoggerFactory.getLogger(BlobUpload.class);
  private static final Duration STALL = Duration.ofSeconds(60);
  private static final int TRIES = 3;

  private BlobUpload() {}

  /**
   * Throws only when a new stream could help. Otherwise the event is sent anyway, and the gateway
   * answers it by fencing the attempt or failing the job.
   */
  static void ensure(ManagedChannel channel, ReleasedEvent released)
      throws IOException, StatusException, InterruptedException {

    Artifact artifact = released.event().getArtifact();
    Blob blob =
        Blob.newBuilder()
            .setAttempt(released.event().getAttempt())
            .setSha256(artifact.getSha256())
            .setSize(artifact.getSize())
            .build();
    for (int tried = 0; tried < TRIES; tried++) {
      try {
        var stub = TunnelServiceGrpc.newBlockingV2Stub(channel);
        // One chunk is sent sooner than the gateway could say that it has it.
        GetBlobStatusResponse status =
            tried == 0 && blob.getSize() < Artifacts.CHUNK_BYTES
                ? GetBlobStatusResponse.getDefaultInstance()
                : stub.withDeadlineAfter(STALL)
                    .getBlobStatus(GetBlobStatusRequest.newBuilder().setBlob(blob).build());
        if (!status.getComplete()) {
          upload(stub, blob, released.blob().orElseThrow(), status.getReceived());
        }
        return;
      } catch (NoSuchFileException _) {
        return;
      } catch (TimeoutException _) {
        throw Status.DEADLINE_EXCEEDED.withDescription("an upload stalled").asException();
      } catch (StatusException e) {
        switch (e.getStatus().getCode()) {
          case FAILED_PRECONDITION, INVALID_ARGUMENT, RESOURCE_EXHAUSTED -> {
            return;
          }
          case DATA_LOSS, OUT_OF_RANGE -> LOG.warn("An upload starts again: {}", e.getMessage());
          default -> throw e;
        }
      }
    }
  }

  private static void upload(
      TunnelServiceGrpc.TunnelServiceBlockingV2Stub stub,
      Blob blob,
      ContentSource content,
      long offset)
      throws IOException, StatusException, InterruptedException, TimeoutException {

    try (InputStream bytes = content.open()) {
      bytes.skipNBytes(offset);
      UploadBlobRequest.Builder next =
          UploadBlobRequest.newBuilder().setBlob(blob).setOffset(offset);
      Calls.write(
          stub.uploadBlob(),
          bytes,
          data -> {
            UploadBlobRequest request = next.setData(data).build();
            next.clear();
            return request;
          });
    }
  }
}
