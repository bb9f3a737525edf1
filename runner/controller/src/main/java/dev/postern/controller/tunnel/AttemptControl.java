package dev.postern.controller.tunnel;

import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.jobs.GatewayLink;
import dev.postern.controller.ledger.LedgerPositions;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.HeldArtifacts;
import dev.postern.proto.tunnel.LedgerPosition;
import dev.postern.proto.tunnel.Offer;
import dev.postern.proto.tunnel.Order;
import dev.postern.proto.tunnel.ReleaseRequest;
import dev.postern.support.Signal;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The methods of {@link Attempts} and of the ledger that the tunnel may call. */
record AttemptControl(
    IntSupplier capacity,
    BooleanSupplier diskFull,
    Signal capacityChanges,
    Supplier<List<AttemptId>> held,
    Supplier<List<AttemptId>> withHeldArtifacts,
    Consumer<GatewayLink.Caller> connected,
    Consumer<Offer> offer,
    Consumer<Order> order,
    Consumer<AttemptId> cancel,
    Consumer<AttemptId> fence,
    Predicate<ReleaseRequest> request,
    Consumer<HeldArtifacts> reconcile,
    Supplier<LedgerPosition> ledgerPosition,
    Consumer<LedgerPosition> checkLedger) {
  static AttemptControl of(Attempts attempts, LedgerPositions ledger) {
    return new AttemptControl(
        attempts::capacity,
        attempts::isDiskFull,
        attempts.capacityChanges(),
        attempts::held,
        attempts::withHeldArtifacts,
        attempts.gateway()::callThrough,
        attempts::offer,
        attempts::order,
        attempts::cancel,
        attempts::fence,
        attempts::request,
        attempts::reconcile,
        ledger::current,
        ledger::check);
  }
}
