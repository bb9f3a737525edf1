package dev.postern.gateway.jobs;

import dev.postern.gateway.artifacts.Blobs;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/**
 * Deletes finished jobs, with their artifacts, once they are older than the configuration keeps.
 */
public final class Retention {
  private static final int BATCH = 50;

  private final JobStore store;
  private final Blobs blobs;
  private final Optional<Duration> keep;
  private final InstantSource clock;

  public Retention(JobStore store, Blobs blobs, Optional<Duration> keep, InstantSource clock) {
    this.store = store;
    this.blobs = blobs;
    this.keep = keep;
    this.clock = clock;
  }

  /** One batch, so that dispatch never waits long for it. */
  public void deleteSome() throws IOException {
    if (keep.isPresent()) {
      for (StoredJob old : store.finishedBefore(clock.instant().minus(keep.get()), BATCH)) {
        blobs.deleteJob(old.job().getId());
        store.delete(old.job().getId());
      }
    }
  }
}
