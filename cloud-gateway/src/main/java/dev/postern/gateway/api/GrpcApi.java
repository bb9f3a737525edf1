package dev.postern.gateway.api;

import dev.postern.document.Times;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.CallerAuthentication;
import dev.postern.gateway.access.Callers;
import dev.postern.gateway.artifacts.Snapshots;
import dev.postern.gateway.jobs.ArtifactRequests;
import dev.postern.gateway.jobs.Downloads;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.gateway.jobs.Sessions;
import dev.postern.proto.api.CancelJobRequest;
import dev.postern.proto.api.CancelJobResponse;
import dev.postern.proto.api.GetAttestationRequest;
import dev.postern.proto.api.GetAttestationResponse;
import dev.postern.proto.api.GetJobRequest;
import dev.postern.proto.api.GetJobResponse;
import dev.postern.proto.api.JobServiceGrpc;
import dev.postern.proto.api.ListJobsRequest;
import dev.postern.proto.api.ListJobsResponse;
import dev.postern.proto.api.ListStepsRequest;
import dev.postern.proto.api.ListStepsResponse;
import dev.postern.proto.api.ReadArtifactRequest;
import dev.postern.proto.api.ReadArtifactResponse;
import dev.postern.proto.api.ReadLiveLogRequest;
import dev.postern.proto.api.ReadLiveLogResponse;
import dev.postern.proto.api.RequestArtifactsRequest;
import dev.postern.proto.api.RequestArtifactsResponse;
import dev.postern.proto.api.SignArtifactRequest;
import dev.postern.proto.api.SignArtifactResponse;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.api.SubmitJobResponse;
import dev.postern.proto.api.TakeStepRequest;
import dev.postern.proto.api.TakeStepResponse;
import dev.postern.proto.api.UploadSnapshotRequest;
import dev.postern.proto.api.UploadSnapshotResponse;
import dev.postern.proto.api.WatchJobRequest;
import dev.postern.proto.api.WatchJobResponse;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.stream.FileReceiver;
import dev.postern.support.stream.ServerStream;
import io.grpc.stub.StreamObserver;
import java.io.InputStream;
import java.util.function.Function;

/** Serves JobService, the callers' gRPC API. */
public final class GrpcApi extends JobServiceGrpc.JobServiceImplBase {
  private final Jobs jobs;
  private final Sessions sessions;
  private final Downloads downloads;
  private final Snapshots snapshots;
  private final ArtifactRequests requests;
  private final Callers callers;

  public GrpcApi(
      Jobs jobs,
      Sessions sessions,
      Downloads downloads,
      Snapshots snapshots,
      ArtifactRequests requests,
      Callers callers) {
    this.callers = callers;
    this.requests = requests;
    this.snapshots = snapshots;
    this.downloads = downloads;
    this.jobs = jobs;
    this.sessions = sessions;
  }

  @Override
  public void submitJob(SubmitJobRequest request, StreamObserver<SubmitJobResponse> answer) {
    reply(
        answer,
        caller -> SubmitJobResponse.newBuilder().setJob(jobs.submit(caller, request)).build());
  }

  @Override
  public void getJob(GetJobRequest request, StreamObserver<GetJobResponse> answer) {
    reply(
        answer,
        caller -> GetJobResponse.newBuilder().setJob(jobs.get(caller, request.getId())).build());
  }

  @Override
  public void listJobs(ListJobsRequest request, StreamObserver<ListJobsResponse> answer) {
    reply(answer, caller -> jobs.list(caller, request));
  }

  @Override
  public void cancelJob(CancelJobRequest request, StreamObserver<CancelJobResponse> answer) {
    reply(
        answer,
        caller ->
            CancelJobResponse.newBuilder().setJob(jobs.cancel(caller, request.getId())).build());
  }

  @Override
  public void watchJob(WatchJobRequest request, StreamObserver<WatchJobResponse> answer) {
    Caller caller = CallerAuthentication.current();
    ServerStream.serve(
        answer,
        stream ->
            jobs.watch(
                caller,
                request.getId(),
                job -> {
                  callers.requireUnrevoked(caller);
                  stream.send(WatchJobResponse.newBuilder().setJob(job).build());
                }));
  }

  @Override
  public void readArtifact(
      ReadArtifactRequest request, StreamObserver<ReadArtifactResponse> answer) {
    Caller caller = CallerAuthentication.current();
    ServerStream.serve(
        answer,
        stream -> {
          try (InputStream bytes =
              downloads.open(
                  downloads.find(caller, request.getJobId(), request.getArtifact()),
                  request.getOffset())) {
            stream.sendBytes(
                bytes, data -> ReadArtifactResponse.newBuilder().setData(data).build());
          }
        });
  }

  @Override
  public void readLiveLog(ReadLiveLogRequest request, StreamObserver<ReadLiveLogResponse> answer) {
    reply(
        answer,
        caller ->
            ReadLiveLogResponse.newBuilder()
                .setData(
                    jobs.liveLog(
                        caller, request.getJobId(), request.getName(), request.getOffset()))
                .build());
  }

  @Override
  public void signArtifact(
      SignArtifactRequest request, StreamObserver<SignArtifactResponse> answer) {
    reply(answer, caller -> downloads.sign(caller, request.getJobId(), request.getArtifact(), ""));
  }

  @Override
  public void requestArtifacts(
      RequestArtifactsRequest request, StreamObserver<RequestArtifactsResponse> answer) {
    reply(
        answer,
        caller ->
            RequestArtifactsResponse.newBuilder()
                .setJob(requests.request(caller, request))
                .build());
  }

  @Override
  public void getAttestation(
      GetAttestationRequest request, StreamObserver<GetAttestationResponse> answer) {
    reply(
        answer,
        caller ->
            GetAttestationResponse.newBuilder()
                .setAttestation(jobs.attestation(caller, request.getJobId()))
                .build());
  }

  @Override
  public StreamObserver<UploadSnapshotRequest> uploadSnapshot(
      StreamObserver<UploadSnapshotResponse> answer) {
    Caller caller = CallerAuthentication.current();
    return new FileReceiver<>(
        snapshots.spool(),
        Snapshot.MAX_BYTES,
        UploadSnapshotRequest::getData,
        (first, file) ->
            snapshots.put(
                caller.tenant(),
                caller.id(),
                file,
                first.hasKeep() ? Times.toDuration(first.getKeep()) : Snapshots.LONGEST),
        answer);
  }

  @Override
  public void takeStep(TakeStepRequest request, StreamObserver<TakeStepResponse> answer) {
    Caller caller = CallerAuthentication.current();
    ServerStream.serve(
        answer,
        stream ->
            stream.send(
                TakeStepResponse.newBuilder().setReply(sessions.take(caller, request)).build()));
  }

  @Override
  public void listSteps(ListStepsRequest request, StreamObserver<ListStepsResponse> answer) {
    reply(answer, caller -> sessions.list(caller, request.getJobId()));
  }

  private static <T> void reply(StreamObserver<T> answer, Function<Caller, T> work) {
    Caller caller = CallerAuthentication.current();
    ServerStream.serve(answer, stream -> stream.send(work.apply(caller)));
  }
}
