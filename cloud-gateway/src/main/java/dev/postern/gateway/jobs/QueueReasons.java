package dev.postern.gateway.jobs;

import dev.postern.gateway.access.Runners;
import dev.postern.gateway.access.Tenants;
import dev.postern.proto.Waiting;
import java.util.List;
import java.util.Set;

/** Says why a job is not moving, from what every replica can see. */
public record QueueReasons(JobStore store, Runners runners, Tenants tenants) {
  /** What a pool looks like at one moment. */
  record View(List<Runners.Presence> runners, boolean atLimit) {
    Waiting reasonFor(Set<String> needs) {
      List<Runners.Presence> connected =
          runners.stream().filter(each -> each.shown().getConnected()).toList();
      if (connected.isEmpty()) {
        return runners.stream().anyMatch(each -> each.shown().getFrozen())
            ? Waiting.WAITING_FROZEN
            : Waiting.WAITING_OFFLINE;
      }
      if (connected.stream().noneMatch(each -> each.capabilities().containsAll(needs))) {
        return Waiting.WAITING_OUTDATED;
      }
      if (connected.stream().allMatch(each -> each.shown().getDiskFull())) {
        return Waiting.WAITING_DISK_FULL;
      }
      return atLimit ? Waiting.WAITING_TENANT_LIMIT : Waiting.WAITING_FULL;
    }
  }

  boolean isRunnerAway(StoredJob running) {
    return running.runnerId().filter(runners::isConnected).isEmpty();
  }

  View of(String tenant, String pool) {
    int limit = tenants.get(tenant).getMaxRunning();
    return new View(
        runners.representativesOf(tenant, pool),
        limit > 0 && store.count("running", tenant) >= limit);
  }
}
