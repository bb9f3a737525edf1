package dev.postern.controller.operations;

import dev.postern.controller.jobs.Attempts;
import dev.postern.controller.ledger.LedgerPositions;
import dev.postern.controller.release.ArtifactStore;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.controller.tunnel.Tunnel;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.console.RunnerStatus;
import dev.postern.support.Statuses;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A draining runner finishes its jobs and takes no more. It outlasts restarts. */
public record Drain(
    Path marker,
    int capacity,
    Attempts attempts,
    Tunnel tunnel,
    Freeze freeze,
    ReleaseGate gate,
    LedgerPositions positions) {

  public RunnerStatus status() {
    return RunnerStatus.newBuilder()
        .setConnected(tunnel.isConnected())
        .setFrozen(freeze.isFrozen())
        .setDraining(Files.exists(marker))
        .setDecommissioned(tunnel.isRetired())
        .setDiskFull(attempts.isDiskFull())
        .setLedgerBehind(positions.hasRecentLoss())
        .setCapacity(capacity)
        .setRunning(attempts.running())
        .setUnsent(gate.outbox().waiting().size())
        .setHeld(gate.artifacts().count(ArtifactStore.Filter.QUEUE))
        .build();
  }

  public synchronized void drain() throws IOException {
    PrivateFiles.write(marker, new byte[0]);
    attempts.setCapacity(0);
  }

  public synchronized void resume() throws IOException {
    if (tunnel.isRetired()) {
      throw Statuses.failedPrecondition("the runner is decommissioned");
    }
    Files.deleteIfExists(marker);
    attempts.setCapacity(capacity);
  }

  /** Has the gateway revoke this runner's key. It refuses while anything would be lost by that. */
  public synchronized void decommission(String person, String reason) throws IOException {
    RunnerStatus status = status();
    if (status.getDecommissioned()) {
      return;
    }
    if (status.getFrozen()) {
      throw Statuses.failedPrecondition(
          "a frozen runner tells the gateway nothing; thaw it first, or just uninstall it");
    }
    if (!status.getDraining() || status.getRunning() + status.getUnsent() > 0) {
      throw Statuses.failedPrecondition("the runner has not drained");
    }
    if (status.getHeld() > 0) {
      throw Statuses.failedPrecondition(
          status.getHeld()
              + " held items could never be sent; approve or reject them first (the runner stays drained)");
    }
    tunnel.retire();
    positions
        .ledger()
        .append(
            LedgerEntry.newBuilder()
                .setEvent(Happening.HAPPENING_DECOMMISSIONED)
                .setApprover(person)
                .setReason(reason));
    Files.deleteIfExists(marker);
  }
}
