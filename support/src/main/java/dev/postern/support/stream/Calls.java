package dev.postern.support.stream;

import com.google.protobuf.ByteString;
import dev.postern.support.ErrorText;
import dev.postern.support.job.Artifacts;
import dev.postern.support.storage.ChunkStream;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Bytes over blocking gRPC calls, with a limit on how long either side may stall. */
public final class Calls {
  private static final Duration STALL = Duration.ofSeconds(60);

  private Calls() {}

  /**
   * {@code failure} makes the exception for a call that broke. Closing the result cancels the call.
   */
  public static <T> InputStream read(
      BlockingClientCall<?, T> call,
      Function<T, ByteString> data,
      Function<String, IOException> failure) {
    return new ChunkStream() {
      @Override
      protected Optional<ByteBuffer> next() throws IOException {
        try {
          return Optional.ofNullable(call.read(STALL.toSeconds(), TimeUnit.SECONDS))
              .map(answer -> data.apply(answer).asReadOnlyByteBuffer());
        } catch (StatusException e) {
          throw failure.apply(ErrorText.of(e));
        } catch (TimeoutException _) {
          throw failure.apply("the other side stopped sending");
        } catch (InterruptedException _) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        }
      }

      @Override
      public void close() {
        call.cancel("closed", null);
      }
    };
  }

  /** Sends at least one message, and returns once the peer has answered. */
  public static <T> void write(
      BlockingClientCall<T, ?> call, InputStream bytes, Function<ByteString, T> message)
      throws IOException, StatusException, InterruptedException, TimeoutException {
    try {
      byte[] chunk = new byte[Artifacts.CHUNK_BYTES];
      int length;
      do {
        length = bytes.readNBytes(chunk, 0, chunk.length);
      } while (call.write(
              message.apply(ByteString.copyFrom(chunk, 0, length)),
              STALL.toSeconds(),
              TimeUnit.SECONDS)
          && length == chunk.length);
      call.halfClose();
      while (call.read(STALL.toSeconds(), TimeUnit.SECONDS) != null) {}
    } finally {
      call.cancel("closed", null);
    }
  }
}
