package dev.postern.agent;

import dev.postern.agent.app.Shim;
import dev.postern.agent.cache.CacheReceiver;
import dev.postern.agent.cache.CacheStaging;
import dev.postern.agent.checkout.Snapshots;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.doctor.SandboxChecks;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.tasks.BrowserAndNetwork;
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
import dev.postern.proto.agent.SaveCacheRequest;
import dev.postern.proto.agent.SaveCacheResponse;
import dev.postern.proto.agent.StartRequest;
import dev.postern.proto.agent.StartResponse;
import dev.postern.proto.agent.StopRequest;
import dev.postern.proto.agent.StopResponse;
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
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.function.Consumer;

/** The agent's end of the link. */
final class AgentEndpoint extends AgentServiceGrpc.AgentServiceImplBase {
  private final SandboxContext surroundings;
  private final Journal journal;
  private final Shim shim;
  private final JobRunner review;
  private final BrowserAndNetwork equipment;
  private final CacheStaging staging;

  /** Gets the application's shim going, which does not need the job. */
  AgentEndpoint(SandboxContext surroundings) throws IOException, InterruptedException {
    this.surroundings = surroundings;
    journal = new Journal(Files.createDirectories(surroundings.layout().agent().resolve("files")));
    shim = Shim.open(surroundings.layout());
    equipment = new BrowserAndNetwork(surroundings, journal);
    staging = new CacheStaging(surroundings.layout().workspace().resolve("staged"));
    review = new JobRunner(surroundings, journal, shim, equipment, staging);
  }

  @Override
  public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> answer) {
    ServerStream.serve(
        answer,
        stream ->
            stream.send(IdentifyResponse.newBuilder().setSandbox(surroundings.name()).build()));
  }

  @Override
  public StreamObserver<PutSnapshotRequest> putSnapshot(
      StreamObserver<PutSnapshotResponse> answer) {
    return new FileReceiver<>(
        surroundings.layout().agent(),
        Snapshot.MAX_BYTES,
        PutSnapshotRequest::getData,
        (first, file) -> {
          if (!Digests.of(file).equals(first.getId())) {
            throw Status.DATA_LOSS.asRuntimeException();
          }
          Files.move(
              file,
              Snapshots.directory(surroundings.layout()).resolve(first.getId()),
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
          equipment.warm(request.getAssignment());
          stream.send(WarmResponse.getDefaultInstance());
        });
  }

  @Override
  public void offerCache(OfferCacheRequest request, StreamObserver<OfferCacheResponse> answer) {
    ServerStream.serve(
        answer,
        stream ->
            stream.send(
                OfferCacheResponse.newBuilder().addAllNeeded(staging.offer(request)).build()));
  }

  @Override
  public StreamObserver<PutCacheRequest> putCache(StreamObserver<PutCacheResponse> answer) {
    return new CacheReceiver(staging, answer);
  }

  @Override
  public void saveCache(SaveCacheRequest request, StreamObserver<SaveCacheResponse> answer) {
    ServerStream.serve(
        answer,
        stream ->
            review
                .dependencies()
                .orElseThrow(Status.NOT_FOUND::asRuntimeException)
                .save(request, stream));
  }

  @Override
  public void start(StartRequest request, StreamObserver<StartResponse> answer) {
    review.start(request.getAssignment());
    ServerStream.serve(answer, stream -> stream.send(StartResponse.getDefaultInstance()));
  }

  @Override
  public void act(ActRequest request, StreamObserver<ActResponse> answer) {
    ServerStream.serve(
        answer,
        stream ->
            stream.send(
                review.desks().act(request).orElseThrow(Status.NOT_FOUND::asRuntimeException)));
  }

  @Override
  public void stop(StopRequest request, StreamObserver<StopResponse> answer) {
    review.stop();
    ServerStream.serve(answer, stream -> stream.send(StopResponse.getDefaultInstance()));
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
          Path file =
              journal
                  .announced(request.getName())
                  .orElseThrow(Status.NOT_FOUND::asRuntimeException);
          try (InputStream bytes = Files.newInputStream(file)) {
            stream.sendBytes(bytes, data -> ReadFileResponse.newBuilder().setData(data).build());
          }
        });
  }

  @Override
  public void diagnose(DiagnoseRequest request, StreamObserver<DiagnoseResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          // A few dozen small messages, which need no flow control.
          Consumer<Check> report =
              check -> answer.onNext(DiagnoseResponse.newBuilder().setCheck(check).build());
          SandboxChecks diagnosis = new SandboxChecks(surroundings, request, shim, journal, report);
          report.accept(diagnosis.runtime());
          if (!request.getRuntimeOnly()) {
            diagnosis.run();
          }
        });
  }
}
