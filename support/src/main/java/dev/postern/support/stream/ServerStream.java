package dev.postern.support.stream;

import com.google.protobuf.ByteString;
import dev.postern.support.Signal;
import dev.postern.support.Statuses;
import dev.postern.support.job.Artifacts;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.function.Function;

/** Sends a gRPC server stream from a virtual thread, no faster than the peer reads it. */
public final class ServerStream<T> {

  /** Writes the whole stream. Returning completes the call; a status exception fails it. */
  public interface Producer<T> {
    void produce(ServerStream<T> stream) throws IOException, InterruptedException;
  }

  private final ServerCallStreamObserver<T> observer;
  private final Signal ready = new Signal();

  private ServerStream(ServerCallStreamObserver<T> observer) {
    this.observer = observer;
  }

  /** Must be called from the gRPC handler itself, which is the only place to set callbacks. */
  public static <T> void serve(StreamObserver<T> observer, Producer<T> producer) {
    ServerStream<T> stream = new ServerStream<>((ServerCallStreamObserver<T>) observer);
    stream.observer.setOnReadyHandler(stream.ready::raise);
    stream.observer.setOnCancelHandler(stream.ready::raise);
    Thread.startVirtualThread(() -> {
      try {
        producer.produce(stream);
        observer.onCompleted();
      } catch (IOException | InterruptedException | RuntimeException e) {
        observer.onError(Statuses.of(e).asException());
      }
    });
  }

  /** Throws CANCELLED once the peer has gone. */
  public void send(T message) throws InterruptedException {
    for (long seen = ready.count(); !observer.isReady(); seen = ready.count()) {
      checkOpen();
      ready.await(seen, Duration.ofSeconds(5));
    }
    observer.onNext(message);
  }

  public void checkOpen() {
    if (observer.isCancelled()) {
      throw Status.CANCELLED.asRuntimeException();
    }
  }

  public void sendBytes(InputStream bytes, Function<ByteString, T> message)
      throws IOException, InterruptedException {
    byte[] chunk = new byte[Artifacts.CHUNK_BYTES];
    for (int length; (length = bytes.readNBytes(chunk, 0, chunk.length)) > 0; ) {
      send(message.apply(ByteString.copyFrom(chunk, 0, length)));
    }
  }
}
