package dev.postern.gateway.tunnel;

import dev.postern.gateway.access.Runner;
import dev.postern.gateway.access.RunnerAuthentication;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.gateway.artifacts.Snapshots;
import dev.postern.gateway.github.GitTokens;
import dev.postern.proto.api.Job;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Blob;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.GetBlobStatusRequest;
import dev.postern.proto.tunnel.GetBlobStatusResponse;
import dev.postern.proto.tunnel.GetGitTokenRequest;
import dev.postern.proto.tunnel.GetGitTokenResponse;
import dev.postern.proto.tunnel.ReadSnapshotRequest;
import dev.postern.proto.tunnel.ReadSnapshotResponse;
import dev.postern.proto.tunnel.RetireRequest;
import dev.postern.proto.tunnel.RetireResponse;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.proto.tunnel.UploadBlobRequest;
import dev.postern.proto.tunnel.UploadBlobResponse;
import dev.postern.support.Statuses;
import dev.postern.support.stream.ServerStream;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.InputStream;
import java.util.Optional;

/** The tunnel's calls. */
public final class TunnelEndpoint extends TunnelServiceGrpc.TunnelServiceImplBase {
  private final Connection.Dependencies dependencies;
  private final Blobs blobs;

  private final Snapshots snapshots;
  private final Optional<GitTokens> gitTokens;

  public TunnelEndpoint(
      Connection.Dependencies dependencies,
      Blobs blobs,
      Snapshots snapshots,
      Optional<GitTokens> gitTokens) {
    this.gitTokens = gitTokens;
    this.snapshots = snapshots;
    this.dependencies = dependencies;
    this.blobs = blobs;
  }

  @Override
  public StreamObserver<ConnectRequest> connect(StreamObserver<ConnectResponse> out) {
    return Connection.open(
        RunnerAuthentication.current(),
        (ServerCallStreamObserver<ConnectResponse>) out,
        dependencies);
  }

  @Override
  public void getBlobStatus(
      GetBlobStatusRequest request, StreamObserver<GetBlobStatusResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    Blob blob = request.getBlob();
    ServerStream.serve(
        answer,
        stream -> {
          String jobId = jobOf(runner, blob.getAttempt());
          boolean complete = blobs.sizeOf(jobId, blob.getSha256()).isPresent();
          stream.send(
              GetBlobStatusResponse.newBuilder()
                  .setComplete(complete)
                  .setReceived(complete ? blob.getSize() : blobs.received(jobId, blob.getSha256()))
                  .build());
        });
  }

  @Override
  public StreamObserver<UploadBlobRequest> uploadBlob(StreamObserver<UploadBlobResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    return new BlobReceiver(
        answer,
        first ->
            blobs.resume(
                jobOf(runner, first.getBlob().getAttempt()),
                first.getBlob().getSha256(),
                first.getBlob().getSize(),
                first.getOffset()));
  }

  @Override
  public void readSnapshot(
      ReadSnapshotRequest request, StreamObserver<ReadSnapshotResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    ServerStream.serve(
        answer,
        stream -> {
          try (InputStream bytes =
              snapshots.open(jobOf(runner, request.getAttempt()), request.getId())) {
            stream.sendBytes(
                bytes, data -> ReadSnapshotResponse.newBuilder().setData(data).build());
          }
        });
  }

  @Override
  public void getGitToken(GetGitTokenRequest request, StreamObserver<GetGitTokenResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    ServerStream.serve(
        answer,
        stream -> {
          GitTokens tokens =
              gitTokens.orElseThrow(
                  Status.PERMISSION_DENIED.withDescription("it has no GitHub App")
                      ::asRuntimeException);
          Job job =
              dependencies
                  .leases()
                  .running(runner, request.getAttempt())
                  .orElseThrow(TunnelEndpoint::fenced);
          String token = tokens.issue(runner.tenant(), job, request.getToWrite());
          stream.send(GetGitTokenResponse.newBuilder().setToken(token).build());
        });
  }

  @Override
  public void retire(RetireRequest request, StreamObserver<RetireResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    ServerStream.serve(
        answer,
        stream -> {
          dependencies.runners().revoke(runner.tenant(), runner.id());
          stream.send(RetireResponse.getDefaultInstance());
        });
  }

  private String jobOf(Runner runner, AttemptId attempt) {
    if (!dependencies.leases().holds(runner, attempt)) {
      throw fenced();
    }
    return attempt.getJobId();
  }

  private static StatusRuntimeException fenced() {
    return Statuses.failedPrecondition("the attempt is not this runner's");
  }
}
