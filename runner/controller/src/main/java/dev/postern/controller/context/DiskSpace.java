package dev.postern.controller.context;

import java.nio.file.Path;

/** Whether the runner's volume has room for a job's records and artifacts. */
public record DiskSpace(Path directory) {
  private static final long RESERVE = 256L << 20;

  /** On a small volume, a twentieth is enough. */
  public boolean isFull() {
    return directory.toFile().getUsableSpace()
        < Math.min(RESERVE, directory.toFile().getTotalSpace() / 20);
  }
}
