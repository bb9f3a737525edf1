package dev.postern.agent;

import dev.postern.agent.app.Shim;
import dev.postern.agent.cache.CacheReceiver;
import dev.postern.agent.cache.CacheStaging;
import dev.postern.agent.checkout.Snapshots;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.doctor.SandboxChecks;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.services.ServiceReports;
import dev.postern.agent.tasks.JobRunner;
import dev.postern.proto.Check;
import dev.postern.proto.agent.ActRequest;
import dev.postern.proto.agent.ActResponse;
import dev.postern.proto.agent.AgentServiceGrpc;
import dev.postern.proto.agent.DiagnoseRequest;
import dev.postern.proto.agent.DiagnoseResponse;
import dev.postern.proto.agent.FollowRequest;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.agent.IdentifyRequest;
import dev.postern.proto.agent.IdentifyResponse;
import dev.postern.proto.agent.OfferCacheRequest;
import dev.postern.proto.agent.OfferCacheResponse;
import dev.postern.proto.agent.PutCacheRequest;
import dev.postern.proto.agent.PutCacheResponse;
import dev.postern.proto.agent.PutSnapshotRequest;
import dev.postern.proto.agent.PutSnapshotResponse;
import dev.postern.proto.agent.ReadFileRequest;
import dev.postern.proto.agent.ReadFileResponse;
import dev.postern.proto.agent.ReportServiceRequest;
import dev.postern.proto.agent.ReportServiceResponse;
import dev.postern.proto.agent.SaveCacheRequest;
import dev.postern.proto.agent.SaveCacheResponse;
import dev.postern.proto.agent.StartRequest;
import dev.postern.proto.agent.StartResponse;
import dev.postern.proto.agent.StopRequest;
import dev.postern.proto.agent.StopResponse;
import dev.postern.proto.agent.TailLogsRequest;
import dev.postern.proto.agent.TailLogsResponse;
import dev.postern.proto.agent.WarmRequest;
import dev.postern.proto.agent.WarmResponse;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.storage.Digests;
import dev.postern.support.stream.FileReceiver;
import dev.postern.support.stream.ServerStream;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Serves the controller's calls to the agent. */
final class AgentEndpoint extends AgentServiceGrpc.AgentServiceImplBase {
  private final SandboxContext sandbox;
  private final Journal journal;
  private final Shim shim;
  private final JobRunner runner;

  private final CacheStaging staging;
  private final ServiceReports services = new ServiceReports();

  /** Opens the application's shim at once, since that does not need the job. */
  AgentEndpoint(SandboxContext sandbox) throws IOException, InterruptedException {
    this.sandbox = sandbox;
    journal = new Journal(Files.createDirectories(sandbox.layout().agent().resolve("files")));
    shim = Shim.open(sandbox.layout());

    staging = new CacheStaging(sandbox.layout());
    runner = new JobRunner(sandbox, journal, shim, staging, services);
  }

  @Override
  public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> answer) {
    reply(answer, () -> IdentifyResponse.newBuilder().setSandbox(sandbox.name()).build());
  }

  @Override
  public StreamObserver<PutSnapshotRequest> putSnapshot(
      StreamObserver<PutSnapshotResponse> answer) {
    return new FileReceiver<>(
        sandbox.layout().agent(),
        Snapshot.MAX_BYTES,
        PutSnapshotRequest::getData,
        (first, file) -> {
          if (!Digests.of(file).equals(first.getId())) {
            throw Status.DATA_LOSS.asRuntimeException();
          }
          Files.move(
              file,
              Snapshots.directory(sandbox.layout()).resolve(first.getId()),
              StandardCopyOption.REPLACE_EXISTING);
          return PutSnapshotResponse.getDefaultInstance();
        },
        answer);
  }

  @Override
  public void warm(WarmRequest request, StreamObserver<WarmResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          runner.warm(request.getAssignment());
          stream.send(WarmResponse.getDefaultInstance());
        });
  }

  @Override
  public void offerCache(OfferCacheRequest request, StreamObserver<OfferCacheResponse> answer) {
    reply(
        answer, () -> OfferCacheResponse.newBuilder().addAllNeeded(staging.offer(request)).build());
  }

  @Override
  public StreamObserver<PutCacheRequest> putCache(StreamObserver<PutCacheResponse> answer) {
    return new CacheReceiver(staging, answer);
  }

  @Override
  public void saveCache(SaveCacheRequest request, StreamObserver<SaveCacheResponse> answer) {
    ServerStream.serve(answer, stream -> found(runner.cache()).save(request, stream));
  }

  @Override
  public void start(StartRequest request, StreamObserver<StartResponse> answer) {
    runner.start(request.getAssignment());
    reply(answer, StartResponse::getDefaultInstance);
  }

  @Override
  public void act(ActRequest request, StreamObserver<ActResponse> answer) {
    reply(answer, () -> found(runner.actions().act(request)));
  }

  @Override
  public void reportService(
      ReportServiceRequest request, StreamObserver<ReportServiceResponse> answer) {
    services.report(request);
    reply(answer, ReportServiceResponse::getDefaultInstance);
  }

  @Override
  public void stop(StopRequest request, StreamObserver<StopResponse> answer) {
    runner.stop();
    reply(answer, StopResponse::getDefaultInstance);
  }

  @Override
  public void follow(FollowRequest request, StreamObserver<FollowResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          long after = request.getAfter();
          while (!journal.endsAt(after)) {
            stream.checkOpen();
            for (FollowResponse event : journal.await(after, Duration.ofSeconds(5))) {
              stream.send(event);
              after = event.getSequence();
            }
          }
        });
  }

  @Override
  public void readFile(ReadFileRequest request, StreamObserver<ReadFileResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          try (InputStream bytes =
              Files.newInputStream(found(journal.announced(request.getName())))) {
            stream.sendBytes(bytes, data -> ReadFileResponse.newBuilder().setData(data).build());
          }
        });
  }

  @Override
  public void tailLogs(TailLogsRequest request, StreamObserver<TailLogsResponse> answer) {
    ServerStream.serve(answer, stream -> stream.send(runner.tailLogs(request)));
  }

  @Override
  public void diagnose(DiagnoseRequest request, StreamObserver<DiagnoseResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          // A few dozen small messages, which need no flow control.
          Consumer<Check> report =
              check -> answer.onNext(DiagnoseResponse.newBuilder().setCheck(check).build());
          new SandboxChecks(sandbox, request, shim, journal, report).run();
        });
  }

  private static <T> void reply(StreamObserver<T> answer, Supplier<T> response) {
    ServerStream.serve(answer, stream -> stream.send(response.get()));
  }

  private static <T> T found(Optional<T> wanted) {
    return wanted.orElseThrow(Status.NOT_FOUND::asRuntimeException);
  }
}
