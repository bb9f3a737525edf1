package dev.postern.support.stream;

import com.google.protobuf.ByteString;
import dev.postern.document.InvalidInputException;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Function;

/** Writes a gRPC client stream to a file, hands the file on, and removes what is left of it. */
public final class FileReceiver<T, R> implements StreamObserver<T> {
  /** Takes the whole file. {@code first} is the call's first message. */
  public interface Finisher<T, R> {
    R finish(T first, Path file) throws IOException;
  }

  private final Path file;
  private final long limit;
  private final Function<T, ByteString> data;
  private final Finisher<T, R> finisher;
  private final StreamObserver<R> answer;
  private Optional<T> first = Optional.empty();
  private long size;
  private boolean ended;

  public FileReceiver(
      Path directory,
      long limit,
      Function<T, ByteString> data,
      Finisher<T, R> finisher,
      StreamObserver<R> answer) {
    this.file = directory.resolve("incoming-" + Ids.next());
    this.limit = limit;
    this.data = data;
    this.finisher = finisher;
    this.answer = answer;
  }

  @Override
  public void onNext(T message) {
    if (ended) {
      return;
    }
    first = first.or(() -> Optional.of(message));
    try (OutputStream out =
        Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      size += data.apply(message).size();
      if (size > limit) {
        throw new InvalidInputException("it is larger than the limit of " + (limit >> 20) + " MiB");
      }
      data.apply(message).writeTo(out);
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  @Override
  public void onCompleted() {
    if (ended) {
      return;
    }
    try {
      answer.onNext(
          finisher.finish(
              first.orElseThrow(() -> new InvalidInputException("the call sent nothing")), file));
      answer.onCompleted();
      end();
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  @Override
  public void onError(Throwable cause) {
    end();
  }

  private void fail(Exception cause) {
    end();
    answer.onError(Statuses.of(cause).asException());
  }

  private void end() {
    ended = true;
    var _ = file.toFile().delete();
  }
}
