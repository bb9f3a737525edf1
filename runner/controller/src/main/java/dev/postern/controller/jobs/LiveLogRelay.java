package dev.postern.controller.jobs;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.protobuf.ByteString;
import dev.postern.controller.release.GrowingLog;
import dev.postern.proto.Phase;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.job.Artifacts;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sends the setup's log to the gateway as it grows, if the policy would release all of it. */
final class LiveLogRelay {
  /** A quick setup costs no ledger entry, and a long one about twelve a minute. */
  private static final Duration FIRST_INTERVAL = Duration.ofSeconds(1);

  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(5);

  private final AttemptDependencies dependencies;
  private final AttemptRecorder recorder;
  private final GrowingLog.Source agent;
  private final Stopwatch sinceStart = Stopwatch.createUnstarted();
  private Duration due = FIRST_INTERVAL;
  private @Nullable GrowingLog log;
  private boolean ended;

  LiveLogRelay(
      AttemptDependencies dependencies, AttemptRecorder recorder, GrowingLog.Source agent) {
    this.dependencies = dependencies;
    this.recorder = recorder;
    this.agent = agent;
  }

  /** Does nothing until it is due. */
  void poll() throws IOException {
    AttemptState progress = recorder.progress();
    if (ended
        || progress.getStage() > 0
        || progress.getPhase() != Phase.PHASE_SETUP
        || progress.containsArtifactIds(Artifacts.LIVE_LOG)) {
      return;
    }
    Duration age = (sinceStart.isRunning() ? sinceStart : sinceStart.start()).elapsed();
    if (age.compareTo(due) < 0) {
      return;
    }
    due = age.plus(Comparators.min(FIRST_INTERVAL.plus(age.dividedBy(20)), LONGEST_INTERVAL));
    if (log == null) {
      log = dependencies.gate().growingLog(Artifacts.LIVE_LOG, progress, progress.getLiveLines());
    }
    ended = !dependencies.gate().streams(log);
    ByteString lines = ended ? ByteString.EMPTY : log.next(agent).orElse(ByteString.EMPTY);
    ended |= progress.getLiveBytes() + lines.size() > Artifacts.MAX_LIVE_BYTES;
    if (!ended && !lines.isEmpty()) {
      recorder.release(log, lines);
    }
  }
}
