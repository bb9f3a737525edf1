package dev.postern.controller.release;

import dev.postern.controller.masking.Masker;
import dev.postern.controller.policy.Policy;
import dev.postern.proto.tunnel.Offer;
import java.util.List;

/** Gives each attempt its view of the gate. */
public final class ReleaseGate {
  private final Policy policy;
  private final Outbox outbox;

  public ReleaseGate(Policy policy, Outbox outbox) {
    this.policy = policy;
    this.outbox = outbox;
  }

  public Outbox outbox() {
    return outbox;
  }

  /** {@code profile} is empty for a job that was not admitted. */
  public AttemptGate open(Offer offer, String profile, List<String> secrets) {
    return new AttemptGate(offer, profile, new Masker(secrets), policy, outbox);
  }
}
