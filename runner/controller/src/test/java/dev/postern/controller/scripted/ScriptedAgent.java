package dev.postern.controller.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.AgentServiceGrpc;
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
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.stream.ServerStream;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * A fake agent. For the ref LINES-MILLIS it takes that long, and its setup.log has that many
 * numbered lines. With -log or -picture after it, the file is a gibibyte of that.
 */
final class ScriptedAgent extends AgentServiceGrpc.AgentServiceImplBase {
  private final Path directory;

  ScriptedAgent(Path directory) {
    this.directory = directory;
  }

  @Override
  public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> answer) {
    ServerStream.serve(
        answer,
        stream ->
            stream.send(
                IdentifyResponse.newBuilder()
                    .setSandbox(directory.getFileName().toString())
                    .build()));
  }

  @Override
  public void start(StartRequest request, StreamObserver<StartResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          PrivateFiles.readOrCreate(
              directory.resolve("script"),
              () ->
                  (request.getAssignment().getGit().getRef() + "-" + System.currentTimeMillis())
                      .getBytes(UTF_8));
          stream.send(StartResponse.getDefaultInstance());
        });
  }

  @Override
  public void stop(StopRequest request, StreamObserver<StopResponse> answer) {
    ServerStream.serve(answer, stream -> stream.send(StopResponse.getDefaultInstance()));
  }

  /** Lines, milliseconds, and when it started. */
  private List<Long> script() throws IOException {
    return Splitter.on('-')
        .splitToStream(Files.readString(directory.resolve("script")))
        .filter(word -> word.matches("\\d+"))
        .map(Long::valueOf)
        .toList();
  }

  @Override
  public void follow(FollowRequest request, StreamObserver<FollowResponse> answer) {
    ServerStream.serve(
        answer,
        stream -> {
          List<FollowResponse.Builder> events =
              List.of(
                  FollowResponse.newBuilder().setPhaseStarted(Phase.PHASE_SETUP),
                  FollowResponse.newBuilder()
                      .setFile(
                          File.newBuilder()
                              .setName("setup.log")
                              .setKind(
                                  asks("picture")
                                      ? ArtifactKind.ARTIFACT_KIND_SCREENSHOT
                                      : ArtifactKind.ARTIFACT_KIND_LOG)),
                  FollowResponse.newBuilder()
                      .setPhaseEnded(PhaseTime.newBuilder().setName(Phase.PHASE_SETUP)),
                  FollowResponse.newBuilder()
                      .setFinished(
                          Finished.newBuilder()
                              .addFindings(
                                  Finding.newBuilder()
                                      .setId("scripted")
                                      .setBlocking(true)
                                      .setVerdict(Verdict.VERDICT_MET))));
          List<Long> script = script();
          for (int index = (int) request.getAfter(); index < events.size(); index++) {
            Thread.sleep(
                Math.max(
                    0,
                    script.getLast()
                        + script.get(1) * index / (events.size() - 1)
                        - System.currentTimeMillis()));
            stream.send(events.get(index).setSequence(index + 1L).build());
          }
        });
  }

  @Override
  public void readFile(ReadFileRequest request, StreamObserver<ReadFileResponse> answer) {
    ServerStream.serve(
        answer,
        stream ->
            stream.sendBytes(
                asks("log") || asks("picture")
                    ? Samples.repeated(asks("log") ? Samples.log() : Samples.picture(), 1024)
                    : new ByteArrayInputStream(
                        LongStream.rangeClosed(1, script().getFirst())
                            .mapToObj(line -> "line " + line + "\n")
                            .collect(Collectors.joining())
                            .getBytes(UTF_8)),
                data -> ReadFileResponse.newBuilder().setData(data).build()));
  }

  private boolean asks(String word) throws IOException {
    return Files.readString(directory.resolve("script")).contains(word);
  }
}
