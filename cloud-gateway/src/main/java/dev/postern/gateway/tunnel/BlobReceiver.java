package dev.postern.gateway.tunnel;

import dev.postern.gateway.artifacts.Blobs;
import dev.postern.proto.tunnel.UploadBlobRequest;
import dev.postern.proto.tunnel.UploadBlobResponse;
import dev.postern.support.Statuses;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One upload call. gRPC calls it from one thread at a time. */
final class BlobReceiver implements StreamObserver<UploadBlobRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(BlobReceiver.class);

  interface Opener {
    Blobs.Upload open(UploadBlobRequest first) throws IOException;
  }

  private final StreamObserver<UploadBlobResponse> answer;
  private final Opener opener;
  private Blobs.@Nullable Upload upload;
  private boolean failed;

  BlobReceiver(StreamObserver<UploadBlobResponse> answer, Opener opener) {
    this.answer = answer;
    this.opener = opener;
  }

  @Override
  public void onNext(UploadBlobRequest request) {
    if (failed) {
      return;
    }
    try {
      if (upload == null) {
        upload = opener.open(request);
      }
      upload.append(request.getData());
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  @Override
  public void onCompleted() {
    if (failed) {
      return;
    }
    try {
      if (upload == null) {
        throw Statuses.invalid("the call named no blob");
      }
      upload.finish();
      release();
      answer.onNext(UploadBlobResponse.getDefaultInstance());
      answer.onCompleted();
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  @Override
  public void onError(Throwable cause) {
    release();
  }

  private void fail(Exception cause) {
    failed = true;
    release();
    answer.onError(Statuses.of(cause).asException());
  }

  private void release() {
    try {
      if (upload != null) {
        upload.close();
      }
    } catch (IOException e) {
      LOG.warn("A blob could not be closed", e);
    }
  }
}
