package dev.postern.controller.console;

import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.operations.Doctor;
import dev.postern.controller.operations.Drain;
import dev.postern.controller.operations.Freeze;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.proto.console.Item;
import dev.postern.support.Statuses;
import dev.postern.support.http.Rest;
import io.javalin.http.Context;
import java.io.IOException;

/** The parts of the controller that the console shows and changes. */
public record ConsoleBackend(
    ReleaseGate gate, Ledger ledger, LivePolicy policy, Freeze freeze, Drain drain, Doctor doctor) {
  /** The item that the request's path names. */
  Item item(Context context) {
    return gate.artifacts()
        .find(context.pathParam("id"))
        .orElseThrow(() -> Statuses.notFound("there is no such item"));
  }

  void download(Context context) throws IOException {
    Item item = item(context);
    if (!gate.artifacts().hasBytes(item.getId())) {
      throw Statuses.notFound("the item's bytes are no longer kept");
    }
    Rest.attachment(
        context, item.getName(), item.getKind(), item.getSize(), gate.preview(item.getId()));
  }
}
