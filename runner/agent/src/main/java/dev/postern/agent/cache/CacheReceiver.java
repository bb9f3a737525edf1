package dev.postern.agent.cache;

import dev.postern.proto.agent.PutCacheRequest;
import dev.postern.proto.agent.PutCacheResponse;
import dev.postern.support.storage.ChunkStream;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One PutCache call. The archive is unpacked as it arrives, and the controller sends no faster than
 * that.
 */
public final class CacheReceiver implements StreamObserver<PutCacheRequest> {

  private final CacheStaging staging;

  private final StreamObserver<PutCacheResponse> answer;
  private final BlockingQueue<Optional<ByteBuffer>> chunks = new ArrayBlockingQueue<>(16);
  private Optional<CompletableFuture<Path>> unpacked = Optional.empty();
  private volatile boolean broken;

  public CacheReceiver(CacheStaging staging, StreamObserver<PutCacheResponse> answer) {
    this.staging = staging;

    this.answer = answer;
  }

  @Override
  public void onNext(PutCacheRequest message) {
    if (unpacked.isEmpty()) {
      unpacked =
          Optional.of(staging.receive(message.getEntry(), message.getPart().getPart(), sent()));
      var _ =
          unpacked
              .get()
              .whenComplete((_, error) -> {
                if (error == null) {
                  answer.onNext(PutCacheResponse.getDefaultInstance());
                  answer.onCompleted();
                } else {
                  boolean notDamaged =
                      error instanceof InterruptedIOException
                          || error instanceof ClosedChannelException
                          || error instanceof CancellationException
                          || error instanceof FileSystemException;
                  answer.onError((notDamaged ? Status.ABORTED : Status.DATA_LOSS).asException());
                }
              });
    }
    pass(Optional.of(message.getData().asReadOnlyByteBuffer()));
  }

  @Override
  public void onCompleted() {
    pass(Optional.empty());
  }

  @Override
  public void onError(Throwable cause) {
    broken = true;
    pass(Optional.empty());
  }

  private void pass(Optional<ByteBuffer> chunk) {
    try {
      while (unpacked.filter(result -> !result.isDone()).isPresent()
          && !chunks.offer(chunk, 100, TimeUnit.MILLISECONDS)) {}
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private InputStream sent() {
    return new ChunkStream() {
      @Override
      protected Optional<ByteBuffer> next() throws IOException {
        try {
          Optional<ByteBuffer> chunk = chunks.take();
          if (broken) {
            // The transfer broke off, which does not mean that the stored archive is damaged.
            throw new InterruptedIOException("the runner stopped sending it");
          }
          return chunk;
        } catch (InterruptedException _) {
          throw new InterruptedIOException();
        }
      }
    };
  }
}
