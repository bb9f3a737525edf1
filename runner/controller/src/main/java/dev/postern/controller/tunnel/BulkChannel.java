package dev.postern.controller.tunnel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The connection for blobs, so that they never delay control. It has no heartbeat, so it is closed
 * once idle, before a balancer would reset it. gRPC's own idle timeout closes seconds too late for
 * that.
 */
final class BulkChannel implements AutoCloseable {

  private final NettyChannelBuilder builder;

  @GuardedBy("this")
  private @Nullable ManagedChannel channel;

  @GuardedBy("this")
  private int borrowers;

  @GuardedBy("this")
  private long loans;

  @GuardedBy("this")
  private boolean closed;

  private volatile Duration linger = Duration.ZERO;

  BulkChannel(NettyChannelBuilder builder) {
    this.builder = builder;
  }

  /**
   * A balancer that lets the control stream idle for one heartbeat allows this connection the same.
   */
  void lingerFor(Duration heartbeat) {
    linger = heartbeat;
  }

  /** Each call needs one of {@link #giveBack}, even if it throws. */
  synchronized ManagedChannel borrow() throws StatusException {
    borrowers++;
    loans++;
    if (closed) {
      throw Status.CANCELLED.withDescription("the session has ended").asException();
    }
    if (channel == null) {
      channel = builder.build();
    }
    return channel;
  }

  synchronized void giveBack() {
    long last = loans;
    if (--borrowers == 0) {
      CompletableFuture.delayedExecutor(linger.toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> dropUnlessUsedSince(last));
    }
  }

  private synchronized void dropUnlessUsedSince(long loan) {
    if (loans == loan && channel != null) {
      channel.shutdownNow();
      channel = null;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    dropUnlessUsedSince(loans);
  }
}
