package dev.postern.gateway.tunnel;

import dev.postern.gateway.access.Runner;
import dev.postern.gateway.access.RunnerAuthentication;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.proto.tunnel.Blob;
import dev.postern.proto.tunnel.ConnectRequest;
import dev.postern.proto.tunnel.ConnectResponse;
import dev.postern.proto.tunnel.GetBlobStatusRequest;
import dev.postern.proto.tunnel.GetBlobStatusResponse;
import dev.postern.proto.tunnel.RetireRequest;
import dev.postern.proto.tunnel.RetireResponse;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.proto.tunnel.UploadBlobRequest;
import dev.postern.proto.tunnel.UploadBlobResponse;
import dev.postern.support.stream.ServerStream;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;

/** The tunnel's calls. */
public final class TunnelEndpoint extends TunnelServiceGrpc.TunnelServiceImplBase {
  private final Connection.Services services;
  private final Blobs blobs;

  public TunnelEndpoint(Connection.Services services, Blobs blobs) {
    this.services = services;
    this.blobs = blobs;
  }

  @Override
  public StreamObserver<ConnectRequest> connect(StreamObserver<ConnectResponse> out) {
    return Connection.open(
        RunnerAuthentication.current(), (ServerCallStreamObserver<ConnectResponse>) out, services);
  }

  @Override
  public void getBlobStatus(
      GetBlobStatusRequest request, StreamObserver<GetBlobStatusResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    Blob blob = request.getBlob();
    ServerStream.serve(
        answer,
        stream -> {
          String jobId = jobOf(runner, blob);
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
                jobOf(runner, first.getBlob()),
                first.getBlob().getSha256(),
                first.getBlob().getSize(),
                first.getOffset()));
  }

  @Override
  public void retire(RetireRequest request, StreamObserver<RetireResponse> answer) {
    Runner runner = RunnerAuthentication.current();
    ServerStream.serve(
        answer,
        stream -> {
          services.runners().revoke(runner.tenant(), runner.id());
          stream.send(RetireResponse.getDefaultInstance());
        });
  }

  private String jobOf(Runner runner, Blob blob) {
    if (!services.leases().holds(runner, blob.getAttempt())) {
      throw Status.FAILED_PRECONDITION
          .withDescription("the attempt is not this runner's")
          .asRuntimeException();
    }
    return blob.getAttempt().getJobId();
  }
}
