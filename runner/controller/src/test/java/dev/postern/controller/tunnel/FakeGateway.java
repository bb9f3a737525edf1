package dev.postern.controller.tunnel;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.postern.document.Times;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.EnrolRequest;
import dev.postern.proto.tunnel.EnrolResponse;
import dev.postern.proto.tunnel.EnrolmentServiceGrpc;
import dev.postern.proto.tunnel.Event;
import dev.postern.proto.tunnel.GetBlobStatusRequest;
import dev.postern.proto.tunnel.GetBlobStatusResponse;
import dev.postern.proto.tunnel.GetGitTokenRequest;
import dev.postern.proto.tunnel.GetGitTokenResponse;
import dev.postern.proto.tunnel.ReadSnapshotRequest;
import dev.postern.proto.tunnel.ReadSnapshotResponse;
import dev.postern.proto.tunnel.Stored;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.proto.tunnel.UploadBlobRequest;
import dev.postern.proto.tunnel.UploadBlobResponse;
import dev.postern.proto.tunnel.Welcome;
import dev.postern.support.Signal;
import dev.postern.support.Version;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Pem;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.storage.Digests;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * The gateway's side of tunnel.proto, on loopback with no TLS. It applies each event once, and
 * acknowledges events and answers heartbeats only when the test says so.
 */
final class FakeGateway extends TunnelServiceGrpc.TunnelServiceImplBase implements AutoCloseable {
  /** So long that no timer of the control stream can be taken for a pause between connections. */
  static final Duration HEARTBEAT = Duration.ofMinutes(5);

  private static final ByteString CERTIFICATE = certificate();

  /** All that each control stream said, oldest stream first. */
  final List<List<ConnectRequest>> streams = new CopyOnWriteArrayList<>();

  final List<Event> applied = new CopyOnWriteArrayList<>();
  final List<String> protocolErrors = new CopyOnWriteArrayList<>();
  final Map<String, ByteString> blobs = new ConcurrentHashMap<>();
  final List<Long> uploadOffsets = new CopyOnWriteArrayList<>();
  final AtomicInteger enrolments = new AtomicInteger();

  volatile Status enrolmentStatus = Status.OK;
  volatile Status gitTokenStatus = Status.OK;
  volatile String gitToken = "";
  volatile boolean welcomes = true;
  volatile boolean endsAtFarewell = true;

  /** The next upload fails with this status after its first chunk. */
  final AtomicReference<Status> uploadFault = new AtomicReference<>(Status.OK);

  private final Signal changes;
  private final Server server;
  private Optional<StreamObserver<ConnectResponse>> current = Optional.empty();

  /** {@code changes} is raised after each message. */
  FakeGateway(Signal changes) throws IOException {
    this.changes = changes;
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(this)
            .addService(new Enrolments())
            .build()
            .start();
  }

  private static ByteString certificate() {
    return ByteString.copyFromUtf8(
        Pem.of(CertificateAuthority.create("fake", InstantSource.system()).certificate()));
  }

  private final class Enrolments extends EnrolmentServiceGrpc.EnrolmentServiceImplBase {
    @Override
    public void enrol(EnrolRequest request, StreamObserver<EnrolResponse> response) {
      enrolments.incrementAndGet();
      answer(
          response,
          enrolmentStatus,
          EnrolResponse.newBuilder().setCertificate(CERTIFICATE).build());
    }
  }

  /** A route to this gateway, which is down while {@code isUp} says so. */
  record FakeRoute(String name, SocketAddress address, AtomicBoolean isUp, AtomicInteger dials)
      implements Route {
    @Override
    public NettyChannelBuilder channel(PinnedTrust trust, Optional<Identity> identity)
        throws IOException {
      dials.incrementAndGet();
      if (!isUp.get()) {
        throw new IOException("down");
      }
      return NettyChannelBuilder.forAddress(address).usePlaintext().proxyDetector(_ -> null);
    }

    @Override
    public String explain(Status failure) {
      return requireNonNullElse(failure.getDescription(), "down");
    }

    @Override
    public void close() {}

    @Override
    public String toString() {
      return name;
    }
  }

  FakeRoute route(String name) {
    return new FakeRoute(
        name, server.getListenSockets().getFirst(), new AtomicBoolean(true), new AtomicInteger());
  }

  @Override
  public StreamObserver<ConnectRequest> connect(StreamObserver<ConnectResponse> response) {
    // With a handler, a write to a cancelled call is dropped instead of throwing.
    ((ServerCallStreamObserver<?>) response).setOnCancelHandler(() -> {});
    List<ConnectRequest> said = new CopyOnWriteArrayList<>();
    return observer(request -> receive(response, said, request), () -> {});
  }

  private synchronized void receive(
      StreamObserver<ConnectResponse> stream, List<ConnectRequest> said, ConnectRequest request) {
    if (request.hasHello()) {
      current = Optional.of(stream);
      said.add(request);
      streams.add(said);
      if (welcomes) {
        send(
            ConnectResponse.newBuilder()
                .setWelcome(
                    Welcome.newBuilder()
                        .setProtocol(Version.PROTOCOL)
                        .setHeartbeatInterval(Times.toProto(HEARTBEAT))));
      }
    } else if (current.equals(Optional.of(stream))) {
      if (request.hasEvent()) {
        apply(request.getEvent(), said);
      } else if (request.hasFarewell() && endsAtFarewell) {
        endStream(Status.CANCELLED);
      }
      said.add(request);
    }
  }

  private void apply(Event event, List<ConnectRequest> earlier) {
    int last = appliedOf(event.getAttempt()).size();
    if (earlier.stream().anyMatch(each -> each.getEvent().equals(event))) {
      protocolErrors.add("sent twice on one stream: " + event);
    } else if (event.getSequence() > last + 1) {
      protocolErrors.add("a gap before " + event);
    } else if (event.hasArtifact()
        && !Digests.of(blob(event.getArtifact().getSha256()).toByteArray())
            .equals(event.getArtifact().getSha256())) {
      protocolErrors.add("sent before its blob was whole: " + event);
    } else if (event.getSequence() == last + 1) {
      applied.add(event);
    }
  }

  List<Event> appliedOf(AttemptId attempt) {
    return applied.stream().filter(event -> event.getAttempt().equals(attempt)).toList();
  }

  synchronized void send(ConnectResponse.Builder message) {
    current.ifPresent(stream -> stream.onNext(message.build()));
  }

  void acknowledge(AttemptId attempt, long sequence) {
    send(
        ConnectResponse.newBuilder()
            .setStored(Stored.newBuilder().setAttempt(attempt).setSequence(sequence)));
  }

  synchronized void endStream(Status status) {
    current.ifPresent(stream -> stream.onError(status.asException()));
    current = Optional.empty();
  }

  ByteString blob(String digest) {
    return blobs.getOrDefault(digest, ByteString.EMPTY);
  }

  @Override
  public void getBlobStatus(
      GetBlobStatusRequest request, StreamObserver<GetBlobStatusResponse> response) {
    int received = blob(request.getBlob().getSha256()).size();
    answer(
        response,
        Status.OK,
        GetBlobStatusResponse.newBuilder()
            .setReceived(received)
            .setComplete(received == request.getBlob().getSize())
            .build());
  }

  @Override
  public StreamObserver<UploadBlobRequest> uploadBlob(StreamObserver<UploadBlobResponse> response) {
    ((ServerCallStreamObserver<?>) response).setOnCancelHandler(() -> {});
    Upload upload = new Upload(response);
    return observer(upload::append, upload::finish);
  }

  private final class Upload {
    private final StreamObserver<UploadBlobResponse> response;
    private String digest = "";
    private long offset;
    private boolean isWhole;
    private Status status = Status.OK;

    Upload(StreamObserver<UploadBlobResponse> response) {
      this.response = response;
    }

    void append(UploadBlobRequest request) {
      if (request.hasBlob()) {
        digest = request.getBlob().getSha256();
        offset = request.getOffset();
        uploadOffsets.add(offset);
        isWhole = blob(digest).size() == request.getBlob().getSize();
      }
      synchronized (FakeGateway.this) {
        if (isWhole || !status.isOk()) {
          return;
        }
        if (offset != blob(digest).size()) {
          status = Status.OUT_OF_RANGE;
        } else {
          offset = blobs.merge(digest, request.getData(), ByteString::concat).size();
          status = uploadFault.getAndSet(Status.OK);
        }
      }
    }

    void finish() {
      answer(response, status, UploadBlobResponse.getDefaultInstance());
    }
  }

  @Override
  public void getGitToken(
      GetGitTokenRequest request, StreamObserver<GetGitTokenResponse> response) {
    answer(
        response,
        gitTokenStatus,
        GetGitTokenResponse.newBuilder()
            .setToken(gitToken + (request.getToWrite() ? "-write" : ""))
            .build());
  }

  /** Serves each entry of {@link #blobs} as a snapshot too. */
  @Override
  public void readSnapshot(
      ReadSnapshotRequest request, StreamObserver<ReadSnapshotResponse> response) {
    answer(
        response,
        blobs.containsKey(request.getId()) ? Status.OK : Status.NOT_FOUND,
        ReadSnapshotResponse.newBuilder().setData(blob(request.getId())).build());
  }

  private static <T> void answer(StreamObserver<T> response, Status status, T message) {
    if (status.isOk()) {
      response.onNext(message);
      response.onCompleted();
    } else {
      response.onError(status.asException());
    }
  }

  private <T> StreamObserver<T> observer(Consumer<T> next, Runnable completed) {
    return new StreamObserver<>() {
      @Override
      public void onNext(T message) {
        next.accept(message);
        changes.raise();
      }

      @Override
      public void onError(Throwable cancelled) {}

      @Override
      public void onCompleted() {
        completed.run();
      }
    };
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
