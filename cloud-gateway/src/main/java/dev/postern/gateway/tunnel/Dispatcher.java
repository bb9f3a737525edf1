package dev.postern.gateway.tunnel;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.changes.ChangeNotifier;
import dev.postern.gateway.jobs.Leases;
import dev.postern.gateway.jobs.StepStore;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.proto.tunnel.ReleaseRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Pushes work, steps, requests, cancellations and revocations to this replica's runners when it is
 * notified of a change.
 */
public record Dispatcher(
    Connections connections, Runners runners, Leases leases, ChangeNotifier notifier) {
  /** Returns only by throwing. */
  public void run() throws InterruptedException {
    for (Predicate<String> changed = _ -> true; ; changed = notifier.awaitTenants()) {
      Predicate<String> concerned = changed;
      List<Connection> round =
          new ArrayList<>(
              connections.all().stream()
                  .filter(each -> each.isGreeted() && concerned.test(each.runner().tenant()))
                  .toList());
      // In random order and one job a turn, so that runners share their pool's work and no tenant
      // waits for another's.
      Collections.shuffle(round);
      if (!round.isEmpty()) {
        serve(round);
      }
    }
  }

  /**
   * It takes the same few queries however many runners there are, and one transaction for each
   * offer.
   */
  private void serve(List<Connection> round) {
    Optional<String> tenant =
        Optional.of(round.getFirst().runner().tenant())
            .filter(first -> round.stream().allMatch(each -> each.runner().tenant().equals(first)));
    Map<String, Boolean> hasRoom = runners.roomByStream(tenant);
    SetMultimap<String, AttemptId> cancelled = leases.cancelledByRunner(tenant);
    ListMultimap<String, StepStore.Waiting> steps = leases.steps().waitingByRunner(tenant);
    ListMultimap<String, ReleaseRequest> requests = leases.requests().pendingByRunner(tenant);
    Set<Leases.Pool> wanting = new HashSet<>(leases.poolsWithWork(tenant));
    for (Connection each : round) {
      var pool = new Leases.Pool(each.runner().tenant(), each.runner().pool());
      each.sendCancels(cancelled.get(each.runner().id()));
      each.sendSteps(steps.get(each.runner().id()));
      each.sendRequests(requests.get(each.runner().id()));
      // Trying an offer also closes a stream that was replaced or revoked.
      if (!hasRoom.containsKey(each.stream())
          || (hasRoom.get(each.stream()) && wanting.contains(pool))) {
        boolean offered = each.offerOne();
        if (!leases.hasWork(pool)) {
          wanting.remove(pool);
        } else if (offered) {
          notifier.wakeLocally(pool.tenant());
        }
      }
    }
  }
}
