package dev.postern.controller.console;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.operations.Doctor;
import dev.postern.controller.operations.Drain;
import dev.postern.controller.operations.Freeze;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.release.ArtifactStore;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.console.Item;
import dev.postern.support.Statuses;
import dev.postern.support.http.Rest;
import dev.postern.support.job.Artifacts;
import io.grpc.StatusRuntimeException;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The parts of the controller that the console shows and changes, and what its pages and its API
 * both do with them.
 */
public record ConsoleBackend(
    ReleaseGate gate,
    Ledger ledger,
    LivePolicy policy,
    Freeze freeze,
    Drain drain,
    Doctor doctor,
    Attempts attempts) {
  static final String NO_SUCH_JOB =
      "this runner has no report of this job: the job has not started, ran elsewhere, or is no longer kept";

  /** A change that the ledger records with who made it and why. */
  interface Change {
    void make(String person, String reason) throws IOException;
  }

  /**
   * A job's list has all that the job holds, since whoever names the job has come for its items.
   */
  static ArtifactStore.Filter filterOf(UnaryOperator<String> parameters) {
    String job = parameters.apply("job");
    return new ArtifactStore.Filter(job, !job.isEmpty() || parameters.apply("all").equals("true"));
  }

  Item item(String id, User user) {
    user.requireReader();
    Item item =
        gate.artifacts().find(id).orElseThrow(() -> Statuses.notFound("there is no such item"));
    if (!user.mayRead(item.getOf())) {
      throw notReadable(user);
    }
    return item;
  }

  static StatusRuntimeException notReadable(User user) {
    return Statuses.denied(
        user.person().name()
            + " is in no group of console.roles.readers that has this job's repository");
  }

  HeldItem heldItem(Item item, User user) {
    return HeldItem.of(item, user, gate.approvals());
  }

  @CanIgnoreReturnValue
  List<Item> request(User user, List<String> ids, String reason) {
    ids.forEach(id -> {
      var _ = item(id, user);
    });
    return gate.requests().fromConsole(user.requireReader().person(), ids, reason);
  }

  void download(Context context, Item item) throws IOException {
    if (!gate.artifacts().hasBytes(item.getId())) {
      throw Statuses.notFound("the item's bytes are no longer kept");
    }
    if (item.getKind() == ArtifactKind.ARTIFACT_KIND_VIDEO) {
      // A player seeks by asking for ranges.
      context
          .header("Content-Disposition", Rest.disposition(item.getName()))
          .writeSeekableStream(
              gate.preview(item.getId()), Artifacts.mediaType(item.getKind()), item.getSize());
    } else {
      Rest.attachment(
          context, item.getName(), item.getKind(), item.getSize(), gate.preview(item.getId()));
    }
  }
}
