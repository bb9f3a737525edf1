package dev.postern.controller.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.protobuf.ByteString;
import dev.postern.controller.release.GrowingLog;
import dev.postern.document.Json;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.LogText;
import dev.postern.proto.state.AttemptState;
import dev.postern.proto.state.AttemptStatus;
import dev.postern.proto.tunnel.AttemptId;
import dev.postern.support.Statuses;
import dev.postern.support.stream.Lines;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;

/** Sends one log of a job as it grows, and then the rest of it from the vault. */
record LogStream(ConsoleBackend backend, String job, String name) {
  private static final Duration POLL = Duration.ofMillis(300);

  /** The command gives up on a minute of silence. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

  /** Answers with a line of JSON for each part, of which the last has ended set. */
  void send(Context context, User user, boolean follow) throws IOException, InterruptedException {
    Optional<AttemptState> running = backend.attempts().inProgress(job);
    Job known =
        running
            .map(state -> backend.gate().liveReport(state, Optional.empty()).job())
            .or(() -> backend.gate().reports().find(job))
            .orElseThrow(() -> Statuses.notFound(ConsoleBackend.NO_SUCH_JOB));
    if (!user.requireReader().mayRead(known.getSource())) {
      throw ConsoleBackend.notReadable(user);
    }
    AttemptId attempt = AttemptId.newBuilder().setJobId(job).setNumber(known.getAttempt()).build();
    OutputStream out = context.contentType("application/jsonl").res().getOutputStream();
    long lines = running.isPresent() ? sendOpen(attempt, follow, out) : 0;
    Optional<Item> whole =
        whole(attempt).filter(item -> backend.gate().artifacts().hasBytes(item.getId()));
    if (whole.isPresent()) {
      try (InputStream bytes = Lines.skip(backend.gate().preview(whole.get().getId()), lines)) {
        for (byte[] part = bytes.readNBytes(1 << 16);
            part.length > 0;
            part = bytes.readNBytes(1 << 16)) {
          write(out, LogText.newBuilder().setData(ByteString.copyFrom(part)));
        }
      }
    }
    write(out, LogText.newBuilder().setEnded(true).setMissing(whole.isEmpty() && lines == 0));
  }

  /** Returns how many lines it sent. */
  private long sendOpen(AttemptId attempt, boolean follow, OutputStream out)
      throws IOException, InterruptedException {
    GrowingLog log = null;
    Stopwatch silence = Stopwatch.createStarted();
    while (whole(attempt).isEmpty()) {
      Optional<AttemptState> state =
          backend
              .attempts()
              .inProgress(job)
              .filter(now -> now.getOffer().getAttempt().equals(attempt));
      if (state.isEmpty()) {
        break;
      }
      // Until the job runs, the secrets to mask are not all known.
      if (log == null && state.get().getStatus() == AttemptStatus.ATTEMPT_STATUS_RUNNING) {
        log = backend.gate().growingLog(name, state.get(), 0);
      }
      Optional<ByteString> more =
          log == null
              ? Optional.empty()
              : log.next(request -> backend.attempts().logsOf(attempt, request));
      if (more.isPresent() || silence.elapsed().compareTo(KEEP_ALIVE) > 0) {
        write(out, LogText.newBuilder().setData(more.orElse(ByteString.EMPTY)));
        silence.reset().start();
      } else if (follow) {
        Thread.sleep(POLL);
      } else {
        break;
      }
    }
    return log == null ? 0 : log.lines();
  }

  private Optional<Item> whole(AttemptId attempt) {
    return backend.gate().artifacts().of(job, attempt.getNumber()).stream()
        .filter(
            item -> item.getKind() == ArtifactKind.ARTIFACT_KIND_LOG && item.getName().equals(name))
        .findFirst();
  }

  private static void write(OutputStream out, LogText.Builder part) throws IOException {
    out.write((Json.compact(part.build()) + "\n").getBytes(UTF_8));
    out.flush();
  }
}
