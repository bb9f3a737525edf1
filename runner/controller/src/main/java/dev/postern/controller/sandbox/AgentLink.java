package dev.postern.controller.sandbox;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.proto.Check;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.ActRequest;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.AgentServiceGrpc;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.DiagnoseRequest;
import dev.postern.proto.agent.FollowRequest;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.agent.IdentifyRequest;
import dev.postern.proto.agent.OfferCacheRequest;
import dev.postern.proto.agent.PutCacheRequest;
import dev.postern.proto.agent.PutSnapshotRequest;
import dev.postern.proto.agent.ReadFileRequest;
import dev.postern.proto.agent.ReportServiceRequest;
import dev.postern.proto.agent.SaveCacheRequest;
import dev.postern.proto.agent.SaveCacheResponse;
import dev.postern.proto.agent.StartRequest;
import dev.postern.proto.agent.StopRequest;
import dev.postern.proto.agent.StoredPart;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.agent.WarmRequest;
import dev.postern.support.ErrorText;
import dev.postern.support.job.Artifacts;
import dev.postern.support.job.JobFailure;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import dev.postern.support.sandbox.AssignedSecrets;
import dev.postern.support.stream.Calls;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A connection to one agent. A broken link is a {@link Broken}, after which one may dial again. */
public final class AgentLink {
  private static final Duration CALL = Duration.ofSeconds(15);
  private static final Duration CHECK = Duration.ofMinutes(3);
  private static final Duration SAVE = Duration.ofMinutes(5);

  /** The link failed, which says nothing yet about the sandbox. */
  public static final class Broken extends IOException {
    private static final long serialVersionUID = 1;

    public Broken(String reason) {
      super(reason);
    }
  }

  /** The agent takes no more actions of that number. */
  public static final class ActionsClosed extends IOException {
    private static final long serialVersionUID = 1;
  }

  private interface Call<T> {
    T on(AgentServiceGrpc.AgentServiceBlockingV2Stub stub) throws StatusException;
  }

  private final ManagedChannel channel;
  private final PinnedTrust trust;
  private final AgentServiceGrpc.AgentServiceBlockingV2Stub stub;

  /** Opens links. With no pin, the first key that answers becomes the pin. */
  public interface Dialer {
    AgentLink dial(HostAndPort address, Optional<String> pin) throws IOException;
  }

  public AgentLink(ManagedChannel channel, PinnedTrust trust) {
    this.channel = channel;
    this.trust = trust;
    stub = AgentServiceGrpc.newBlockingV2Stub(channel);
  }

  /** Dials over mutual TLS, with the controller's identity. */
  public static Dialer dialer(Identity identity) {
    return (address, pin) -> {
      PinnedTrust trust = pin.map(PinnedTrust::of).orElseGet(PinnedTrust::onFirstUse);
      return new AgentLink(
          Tls.grpcChannel(address, trust, Optional.of(identity))
              .proxyDetector(_ -> null)
              .maxInboundMessageSize(32 << 20)
              // Finds a peer that vanished without closing. A gRPC server refuses pings that come
              // less than five minutes apart.
              .keepAliveTime(6, TimeUnit.MINUTES)
              .build(),
          trust);
    };
  }

  /** Checks that this is the sandbox meant, and returns its key's fingerprint. */
  String identify(String sandbox) throws Broken {
    if (!call(agent -> agent.identify(IdentifyRequest.getDefaultInstance()))
        .getSandbox()
        .equals(sandbox)) {
      throw new Broken("another sandbox answered");
    }
    return trust.pin().orElseThrow();
  }

  public void start(Assignment assignment) throws Broken {
    Assignment sent = AssignedSecrets.forAgent(assignment);
    call(agent -> agent.start(StartRequest.newBuilder().setAssignment(sent).build()));
  }

  public void warm(Assignment assignment) throws Broken {
    Assignment sent = assignment.toBuilder().clearPackages().build();
    call(agent ->
        agent.withDeadlineAfter(CHECK).warm(WarmRequest.newBuilder().setAssignment(sent).build()));
  }

  public List<CachePart> offerCache(Optional<CacheEntry> entry, boolean guess) throws Broken {
    OfferCacheRequest.Builder offer = OfferCacheRequest.newBuilder().setGuess(guess);
    entry.ifPresent(offer::setEntry);
    return call(agent -> agent.offerCache(offer.build())).getNeededList();
  }

  /** Returns false if the agent found the archive unsound. */
  public boolean putCache(PutCacheRequest header, InputStream archive)
      throws IOException, InterruptedException {
    try {
      Calls.write(stub.putCache(), archive, data -> header.toBuilder().setData(data).build());
      return true;
    } catch (StatusException | TimeoutException e) {
      if (Status.fromThrowable(e).getCode() == Status.Code.DATA_LOSS) {
        return false;
      }
      throw new Broken(ErrorText.of(e));
    }
  }

  public StoredPart saveCache(SaveCacheRequest request, OutputStream out)
      throws IOException, InterruptedException {
    var answers = stub.withDeadlineAfter(SAVE).saveCache(request);
    try {
      for (SaveCacheResponse answer; (answer = answers.read()) != null; ) {
        answer.getData().writeTo(out);
        if (answer.hasStored()) {
          return answer.getStored();
        }
      }
      throw new Broken("the agent sent only a part of it");
    } catch (StatusException e) {
      throw new Broken(requireNonNullElse(e.getStatus().getDescription(), ErrorText.of(e)));
    } finally {
      answers.cancel("closed", null);
    }
  }

  /**
   * It has no time limit of its own: the agent bounds each action, and the attempt watches the
   * sandbox.
   */
  public ActResponse act(ActRequest.Builder request) throws IOException, InterruptedException {
    try {
      return stub.act(request.build());
    } catch (StatusException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      throw e.getStatus().getCode() == Status.Code.NOT_FOUND
          ? new ActionsClosed()
          : new Broken(ErrorText.of(e));
    }
  }

  public void reportService(ReportServiceRequest report) throws Broken {
    call(agent -> agent.reportService(report));
  }

  public TailLogsResponse tailLogs(TailLogsRequest request) throws Broken {
    return call(agent -> agent.tailLogs(request));
  }

  public void stop() throws Broken {
    call(agent -> agent.stop(StopRequest.getDefaultInstance()));
  }

  public void diagnose(DiagnoseRequest request, Consumer<Check> report)
      throws Broken, InterruptedException {
    Assignment sent = AssignedSecrets.forAgent(request.getAssignment());
    var checks = stub.diagnose(request.toBuilder().setAssignment(sent).build());
    try {
      for (var next = read(checks, CHECK); next.isPresent(); next = read(checks, CHECK)) {
        report.accept(next.get().getCheck());
      }
    } catch (TimeoutException _) {
      throw new Broken("a check did not end");
    }
  }

  /** The agent's events, read with a time limit so that the reader can attend to other things. */
  public interface Events {
    Optional<FollowResponse> next(Duration limit) throws Broken, InterruptedException;
  }

  public Events follow(long after) {
    var events = stub.follow(FollowRequest.newBuilder().setAfter(after).build());
    return limit -> {
      try {
        return Optional.of(
            read(events, limit).orElseThrow(() -> new Broken("the agent's events ended early")));
      } catch (TimeoutException _) {
        return Optional.empty();
      }
    };
  }

  public void putSnapshot(String id, InputStream zip)
      throws JobFailure, IOException, InterruptedException {
    try {
      Calls.write(
          stub.putSnapshot(),
          zip,
          data -> PutSnapshotRequest.newBuilder().setId(id).setData(data).build());
    } catch (StatusException | TimeoutException e) {
      if (Set.of(Status.Code.DATA_LOSS, Status.Code.INVALID_ARGUMENT)
          .contains(Status.fromThrowable(e).getCode())) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_INVALID_SNAPSHOT,
            "The gateway sent other bytes than those of the snapshot " + id + ".");
      }
      throw new Broken(ErrorText.of(e));
    }
  }

  public InputStream open(String name) {
    AtomicLong size = new AtomicLong();
    return Calls.read(
        stub.readFile(ReadFileRequest.newBuilder().setName(name).build()),
        answer -> {
          if (size.addAndGet(answer.getData().size()) > Artifacts.MAX_BYTES) {
            throw new UncheckedIOException(
                new IOException("an artifact is larger than the limit of 2 GiB"));
          }
          return answer.getData();
        },
        Broken::new);
  }

  private static <T> Optional<T> read(BlockingClientCall<?, T> call, Duration limit)
      throws Broken, InterruptedException, TimeoutException {
    try {
      return Optional.ofNullable(call.read(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (StatusException e) {
      throw new Broken(ErrorText.of(e));
    }
  }

  @CanIgnoreReturnValue
  private <T> T call(Call<T> call) throws Broken {
    try {
      return call.on(stub.withDeadlineAfter(CALL));
    } catch (StatusException e) {
      throw new Broken(ErrorText.of(e));
    }
  }

  void close() {
    channel.shutdownNow();
  }
}
