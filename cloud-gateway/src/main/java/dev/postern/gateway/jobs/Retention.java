package dev.postern.gateway.jobs;

import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.artifacts.Blobs;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * Deletes jobs, with their artifacts, once they are older than their tenant keeps or the tenant is
 * deleted.
 */
public record Retention(
    JobStore store,
    Blobs blobs,
    Tenants tenants,
    Optional<Duration> byDefault,
    InstantSource clock) {
  public void deleteDue() throws IOException {
    for (List<String> due = store.due(clock.instant(), byDefault);
        !due.isEmpty();
        due = store.due(clock.instant(), byDefault)) {
      for (String jobId : due) {
        // The bytes first, or a crash would leave some that nothing knows of.
        blobs.store().deleteJob(jobId);
        store.delete(jobId);
      }
    }
    tenants.purge();
  }
}
