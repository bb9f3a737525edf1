package dev.postern.agent.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Failure;
import dev.postern.proto.Finding;
import dev.postern.proto.Phase;
import dev.postern.proto.PhaseTime;
import dev.postern.proto.agent.File;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import dev.postern.support.Signal;
import dev.postern.support.document.Labels;
import dev.postern.support.job.Artifacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The job's events and files, kept until the sandbox goes. Nothing is added after the last event.
 */
public final class Journal {
  private final Path directory;
  private final Signal added = new Signal();

  @GuardedBy("this")
  private final List<FollowResponse> events = new ArrayList<>();

  @GuardedBy("this")
  private final List<PhaseLog> openLogs = new ArrayList<>();

  @GuardedBy("this")
  private final List<File> screenshots = new ArrayList<>();

  @GuardedBy("this")
  private final Set<String> announced = new HashSet<>();

  @GuardedBy("this")
  private Phase phase = Phase.PHASE_PROVISION;

  @GuardedBy("this")
  private long phaseStartedAt;

  @GuardedBy("this")
  private boolean ended;

  public Journal(Path directory) {
    this.directory = directory;
  }

  /** Ends the running phase and starts the next, with its log. */
  public synchronized PhaseLog begin(Phase next) throws IOException {
    endPhase();
    phase = next;
    phaseStartedAt = System.nanoTime();
    add(FollowResponse.newBuilder().setPhaseStarted(next));
    PhaseLog log = new PhaseLog(directory.resolve(Labels.of(next) + ".log"), PhaseLog.MAX_BYTES);
    openLogs.add(log);
    return log;
  }

  public synchronized Phase phase() {
    return phase;
  }

  public synchronized void commit(String commit) {
    add(FollowResponse.newBuilder().setCommit(commit));
  }

  /** Closes a log now, so that it need not wait for the end of the job. */
  public synchronized void announce(PhaseLog log) {
    openLogs.remove(log);
    File file = log.close();
    announced.add(file.getName());
    add(FollowResponse.newBuilder().setFile(file));
  }

  /** Returns the name that it got. */
  public synchronized String screenshot(String wantedName, byte[] image) throws IOException {
    ArtifactKind kind = ArtifactKind.ARTIFACT_KIND_SCREENSHOT;
    String name =
        Artifacts.plainName(wantedName, kind, screenshots.stream().map(File::getName).toList());
    Files.write(directory.resolve(name), image);
    screenshots.add(File.newBuilder().setName(name).setKind(kind).setSize(image.length).build());
    return name;
  }

  public synchronized void needRuntime(String runtime) {
    add(FollowResponse.newBuilder().setRuntimeNeeded(runtime));
    ended = true;
  }

  public synchronized void finish(Optional<Failure> failure, List<Finding> findings) {
    endPhase();
    Finished.Builder finished = Finished.newBuilder().addAllFindings(findings);
    failure.ifPresent(finished::setFailure);
    openLogs.forEach(log -> finished.addFiles(log.close()));
    openLogs.clear();
    finished.addAllFiles(screenshots);
    announced.addAll(finished.getFilesList().stream().map(File::getName).toList());
    add(FollowResponse.newBuilder().setFinished(finished));
    ended = true;
  }

  public synchronized Optional<Path> announced(String name) {
    return announced.contains(name) ? Optional.of(directory.resolve(name)) : Optional.empty();
  }

  /** True when no event will ever follow the one with this number. */
  public synchronized boolean endsAt(long sequence) {
    return ended && sequence >= events.size();
  }

  /** The events after a number, waiting up to the limit for one. */
  public List<FollowResponse> await(long after, Duration limit) throws InterruptedException {
    long seen = added.count();
    if (after(after).isEmpty()) {
      added.await(seen, limit);
    }
    return after(after);
  }

  private synchronized List<FollowResponse> after(long sequence) {
    return events.stream().skip(sequence).toList();
  }

  private synchronized void endPhase() {
    if (phase != Phase.PHASE_PROVISION) {
      long millis = Duration.ofNanos(System.nanoTime() - phaseStartedAt).toMillis();
      add(
          FollowResponse.newBuilder()
              .setPhaseEnded(PhaseTime.newBuilder().setName(phase).setMillis(millis)));
    }
  }

  private synchronized void add(FollowResponse.Builder event) {
    if (!ended) {
      events.add(event.setSequence(events.size() + 1L).build());
      added.raise();
    }
  }
}
