package dev.postern.gateway.jobs;

import java.util.Optional;

/** Hears of each change to a job once it is committed. {@code before} is empty for a new job. */
public interface JobObserver {
  void changed(Optional<StoredJob> before, StoredJob after);
}
