package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.Action;
import dev.postern.proto.Failure;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Fix;
import dev.postern.proto.Nothing;
import dev.postern.proto.Opening;
import dev.postern.proto.Reply;
import dev.postern.proto.Session;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.ListStepsRequest;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.api.TakeStepRequest;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.pki.Identity;
import io.grpc.Status;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A session's steps at the gateway, on each kind of storage. */
class SessionsTest {
  @TempDir Path directory;

  private static TakeStepRequest step(String job, String id) {
    return TakeStepRequest.newBuilder()
        .setJobId(job)
        .setId(id)
        .setAction(Action.newBuilder().setSnapshot(Nothing.getDefaultInstance()))
        .build();
  }

  @ParameterizedTest
  @EnumSource(Storage.class)
  void aStepWaitsForTheSessionIsOrderedUntilAnsweredAndEndsWithIt(Storage storage)
      throws Exception {
    try (TestGateway gateway = new TestGateway(directory, storage.settings())) {
      var api = gateway.api(gateway.token("acme"));
      SubmitJobRequest.Builder request = TestGateway.request().toBuilder();
      request.getSpecBuilder().setSession(Session.getDefaultInstance());
      String job = api.submitJob(request.build()).getJob().getId();
      Identity identity = gateway.newRunner("acme");
      FakeRunner runner = new FakeRunner(gateway, identity);
      AttemptId attempt = runner.next().getOffer().getAttempt();
      var first = CompletableFuture.supplyAsync(() -> api.takeStep(step(job, "first")).getReply());
      Awaitility.await()
          .until(() ->
              api.listSteps(ListStepsRequest.newBuilder().setJobId(job).build()).getRepliesCount()
                  == 1);
      assertThat(
              runner
                  .send(attempt, 1, Event.newBuilder().setOpened(Opening.OPENING_READY))
                  .hasStored())
          .as("no order before it opens")
          .isTrue();
      assertThat(runner.next().getOrder().getId()).isEqualTo("first");

      FakeRunner again = new FakeRunner(gateway, identity, attempt);
      assertThat(again.next().getOrder().getNumber()).isEqualTo(1);
      again.send(
          attempt,
          2,
          Event.newBuilder()
              .setReply(Reply.newBuilder().setId("first").setNumber(1).setText("a page")));
      assertThat(first.get().getText()).isEqualTo("a page");
      assertThat(api.takeStep(step(job, "first")).getReply()).isEqualTo(first.get());
      TestGateway.assertStatus(
          Status.Code.NOT_FOUND,
          () -> gateway.api(gateway.token("other")).takeStep(step(job, "first")));
      String blind = gateway.token("acme", Scope.SCOPE_SUBMIT);
      TestGateway.assertStatus(
          Status.Code.PERMISSION_DENIED, () -> gateway.api(blind).takeStep(step(job, "first")));

      request
          .getSpecBuilder()
          .clearSession()
          .setFix(Fix.newBuilder().setSession(job))
          .getSourceBuilder()
          .getGitBuilder()
          .setRef("cart");
      String fix = api.submitJob(request.build()).getJob().getId();
      assertThat(new FakeRunner(gateway, gateway.newRunner("acme")).beat().hasOffer()).isFalse();

      var second = CompletableFuture.supplyAsync(() -> api.takeStep(step(job, "second")));
      assertThat(again.next().getOrder().getNumber()).isEqualTo(2);
      again.send(
          attempt,
          3,
          Event.newBuilder()
              .setAbandoned(
                  Failure.newBuilder().setFailureClass(FailureClass.FAILURE_CLASS_SANDBOX_LOST)));
      assertThatThrownBy(second::get).hasMessageContaining("the session has ended: sandbox-lost");
      assertThat(again.next().getOffer().getAttempt().getJobId())
          .as("only the session's runner gets its fix")
          .isEqualTo(fix);
    }
  }
}
