package dev.postern.gateway.access;

import dev.postern.proto.tunnel.Event;
import dev.postern.support.pki.Receipt;
import java.time.InstantSource;

/** Signs with the newest CA, whose key does not leave this package. */
public record ReceiptSigner(Authorities authorities, InstantSource clock) {
  public Receipt receiptFor(Event event) {
    return Receipt.of(event, clock.instant(), authorities.newest().keys().getPrivate());
  }
}
