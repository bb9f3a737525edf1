package dev.postern.controller.console;

import dev.postern.controller.ledger.Ledger;
import dev.postern.controller.operations.Doctor;
import dev.postern.controller.operations.Drain;
import dev.postern.controller.operations.Freeze;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.proto.console.Item;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;

/** What the console works on. */
public record ConsoleBackend(
    ReleaseGate gate, Ledger ledger, LivePolicy policy, Freeze freeze, Drain drain, Doctor doctor) {
  Item item(String id) {
    return gate.artifacts()
        .find(id)
        .orElseThrow(
            () -> Status.NOT_FOUND.withDescription("there is no such item").asRuntimeException());
  }

  InputStream open(Item item) throws IOException {
    if (!gate.artifacts().hasBytes(item.getId())) {
      throw Status.NOT_FOUND
          .withDescription("the item's bytes are no longer kept")
          .asRuntimeException();
    }
    return gate.preview(item.getId());
  }
}
