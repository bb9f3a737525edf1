package dev.postern.controller.sandbox;

import com.google.protobuf.ByteString;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.AgentServiceGrpc;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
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
import dev.postern.support.job.Failures;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** A fake agent that passes every job. It sends one event each time that the test advances it. */
public final class FakeAgent extends AgentServiceGrpc.AgentServiceImplBase {
  public static final String COMMIT = "c".repeat(40);
  public static final String PUSHED = "d".repeat(40);

  private final String sandbox;
  private final String runtimeWanted;
  private final Consumer<Assignment> onStart;
  private final Deque<FollowResponse.Builder> script = new ArrayDeque<>();
  private final List<FollowResponse> journal = new ArrayList<>();
  private ServerCallStreamObserver<FollowResponse> follower;
  private boolean started;

  FakeAgent(String sandbox, String runtimeWanted, Consumer<Assignment> onStart) {
    this.sandbox = sandbox;
    this.runtimeWanted = runtimeWanted;
    this.onStart = onStart;
  }

  @Override
  public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> response) {
    answer(response, IdentifyResponse.newBuilder().setSandbox(sandbox).build());
  }

  @Override
  public void start(StartRequest request, StreamObserver<StartResponse> response) {
    if (!started) {
      started = true;
      onStart.accept(request.getAssignment());
      writeScript(request.getAssignment());
    }
    advance();
    answer(response, StartResponse.getDefaultInstance());
  }

  private void writeScript(Assignment assignment) {
    event().setPhaseStarted(Phase.PHASE_CHECKOUT);
    if (assignment.getRepair().getPush()) {
      event().setPushed(PUSHED);
      event().setFinished(Finished.getDefaultInstance());
    } else if (!assignment.getRuntime().equals(runtimeWanted)) {
      event().setRuntimeNeeded(runtimeWanted);
    } else {
      event().setCommit(COMMIT);
      event().setPhaseStarted(Phase.PHASE_SETUP);
      event().setFile(file("setup.log", ArtifactKind.ARTIFACT_KIND_LOG));
      Finished.Builder finished =
          Finished.newBuilder()
              .addFindings(
                  Finding.newBuilder()
                      .setId("home")
                      .setBlocking(true)
                      .setVerdict(Verdict.VERDICT_MET))
              .addFiles(file("review.log", ArtifactKind.ARTIFACT_KIND_LOG));
      if (assignment.hasRepair()) {
        finished.addFiles(file("fix.patch", ArtifactKind.ARTIFACT_KIND_PATCH));
      }
      event().setFinished(finished);
    }
  }

  private FollowResponse.Builder event() {
    script.add(FollowResponse.newBuilder());
    return script.getLast();
  }

  private static File file(String name, ArtifactKind kind) {
    return File.newBuilder().setName(name).setKind(kind).build();
  }

  void advance() {
    if (!script.isEmpty()) {
      journal.add(script.remove().setSequence(journal.size() + 1L).build());
      if (follower != null && !follower.isCancelled()) {
        follower.onNext(journal.getLast());
      }
    }
  }

  void breakLink() {
    if (follower != null) {
      follower.onError(Status.UNAVAILABLE.asException());
      follower = null;
    }
  }

  @Override
  public void follow(FollowRequest request, StreamObserver<FollowResponse> response) {
    follower = (ServerCallStreamObserver<FollowResponse>) response;
    follower.setOnCancelHandler(() -> {});
    journal.stream().skip(request.getAfter()).forEach(follower::onNext);
  }

  @Override
  public void stop(StopRequest request, StreamObserver<StopResponse> response) {
    if (!script.isEmpty()) {
      script.clear();
      event()
          .setFinished(
              Finished.newBuilder()
                  .setFailure(
                      Failures.of(
                          Phase.PHASE_SETUP, FailureClass.FAILURE_CLASS_CANCELLED, "Stopped.")));
      advance();
    }
    answer(response, StopResponse.getDefaultInstance());
  }

  @Override
  public void readFile(ReadFileRequest request, StreamObserver<ReadFileResponse> response) {
    answer(
        response,
        ReadFileResponse.newBuilder()
            .setData(ByteString.copyFromUtf8("+" + request.getName() + "\n"))
            .build());
  }

  private static <T> void answer(StreamObserver<T> response, T message) {
    response.onNext(message);
    response.onCompleted();
  }
}
