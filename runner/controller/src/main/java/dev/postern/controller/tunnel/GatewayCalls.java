package dev.postern.controller.tunnel;

import dev.postern.controller.jobs.GatewayLink;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.GetGitTokenRequest;
import dev.postern.proto.tunnel.ReadSnapshotRequest;
import dev.postern.proto.tunnel.ReadSnapshotResponse;
import dev.postern.proto.tunnel.TunnelServiceGrpc;
import dev.postern.support.ErrorText;
import dev.postern.support.job.JobFailure;
import dev.postern.support.stream.Calls;
import io.grpc.StatusException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** An attempt's calls to the gateway, on the connection that never delays control. */
record GatewayCalls(BulkChannel bulk) implements GatewayLink.Caller {
  private static final Duration TIMEOUT = Duration.ofSeconds(40);

  @Override
  public InputStream snapshot(AttemptId attempt, String id) throws GatewayLink.Unavailable {
    try {
      var call =
          TunnelServiceGrpc.newBlockingV2Stub(bulk.borrow())
              .readSnapshot(ReadSnapshotRequest.newBuilder().setAttempt(attempt).setId(id).build());
      return new FilterInputStream(
          Calls.read(call, ReadSnapshotResponse::getData, GatewayLink.Unavailable::new)) {
        @Override
        public void close() throws IOException {
          bulk.giveBack();
          super.close();
        }
      };
    } catch (StatusException e) {
      bulk.giveBack();
      throw new GatewayLink.Unavailable(ErrorText.of(e));
    }
  }

  @Override
  public String gitToken(AttemptId attempt, boolean toWrite)
      throws GatewayLink.Unavailable, JobFailure {
    try {
      String token =
          TunnelServiceGrpc.newBlockingV2Stub(bulk.borrow())
              .withDeadlineAfter(TIMEOUT)
              .getGitToken(
                  GetGitTokenRequest.newBuilder().setAttempt(attempt).setToWrite(toWrite).build())
              .getToken();
      // It goes to git's credential helper, which reads lines.
      if (!token.matches("\\p{Graph}{8,4000}")) {
        throw GatewayLink.noToken("what it gave is none");
      }
      return token;
    } catch (StatusException e) {
      switch (e.getStatus().getCode()) {
        case PERMISSION_DENIED, FAILED_PRECONDITION, UNIMPLEMENTED ->
            throw GatewayLink.noToken(String.valueOf(e.getStatus().getDescription()));
        default -> throw new GatewayLink.Unavailable(ErrorText.of(e));
      }
    } finally {
      bulk.giveBack();
    }
  }
}
