package dev.postern.agent;

import dev.postern.proto.agent.AgentServiceGrpc;
import dev.postern.proto.agent.FollowRequest;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.proto.agent.IdentifyRequest;
import dev.postern.proto.agent.IdentifyResponse;
import dev.postern.proto.agent.ReadFileRequest;
import dev.postern.proto.agent.ReadFileResponse;
import dev.postern.proto.agent.StartRequest;
import dev.postern.proto.agent.StartResponse;
import dev.postern.proto.agent.StopRequest;
import dev.postern.proto.agent.StopResponse;
import dev.postern.support.stream.ServerStream;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The agent's end of the link. */
final class AgentEndpoint extends AgentServiceGrpc.AgentServiceImplBase {
  private final String sandbox;
  private final Review review;

  AgentEndpoint(String sandbox, Review review) {
    this.sandbox = sandbox;
    this.review = review;
  }

  @Override
  public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> answer) {
    ServerStream.serve(
        answer, stream -> stream.send(IdentifyResponse.newBuilder().setSandbox(sandbox).build()));
  }

  @Override
  public void start(StartRequest request, StreamObserver<StartResponse> answer) {
    review.start(request.getAssignment());
    ServerStream.serve(answer, stream -> stream.send(StartResponse.getDefaultInstance()));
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
          while (!review.journal().endsAt(after)) {
            stream.checkOpen();
            for (FollowResponse event : review.journal().await(after, Duration.ofSeconds(5))) {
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
              review
                  .journal()
                  .announced(request.getName())
                  .orElseThrow(Status.NOT_FOUND::asRuntimeException);
          try (InputStream bytes = Files.newInputStream(file)) {
            stream.sendBytes(bytes, data -> ReadFileResponse.newBuilder().setData(data).build());
          }
        });
  }
}
