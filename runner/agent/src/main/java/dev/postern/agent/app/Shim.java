package dev.postern.agent.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The agent's end of shim.sh. Commands run one at a time. All their output comes through one pipe,
 * which keeps standard output and standard error in order.
 */
public final class Shim {
  private static final Duration POLL = Duration.ofMillis(5);
  private static final Duration START_LIMIT = Duration.ofSeconds(60);

  /** Linux's largest pipe by default: all that a finished command can have left in it. */
  private static final int PIPE_BYTES = 1 << 20;

  private final Path directory;
  private final CompletableFuture<OutputStream> commands = new CompletableFuture<>();
  private final byte[] buffer = new byte[64 * 1024];

  /**
   * Kept open for writing too, so that the pipe neither blocks on opening nor ends between
   * commands.
   */
  private final RandomAccessFile outputPipe;

  private final InputStream output;
  private volatile CompletableFuture<Integer> running = new CompletableFuture<>();
  private volatile boolean gone;
  private volatile boolean outOfMemory;
  private int count;

  @GuardedBy("this")
  private @Nullable PhaseLog log;

  private Shim(Path directory) throws IOException {
    this.directory = directory;
    outputPipe = new RandomAccessFile(directory.resolve("output").toFile(), "rw");
    output = new FileInputStream(outputPipe.getFD());
  }

  public static Shim open(Path directory) throws IOException, InterruptedException {
    Pipes.create(directory, "commands", "statuses", "output");
    Shim shim = new Shim(directory);
    Thread.ofPlatform().daemon().name("shim statuses").start(shim::readStatuses);
    Thread.ofPlatform().daemon().name("shim output").start(shim::pump);
    Pipes.install(Shim.class, "shim.sh", directory);
    return shim;
  }

  /** What was written before this call still goes to the earlier log. */
  public synchronized void sendOutputTo(PhaseLog next) {
    drain();
    log = next;
  }

  /**
   * The result is the exit code. It fails if the shim itself ends, as when its container is killed.
   */
  public CompletableFuture<Integer> run(
      String command, Path workingDirectory, Map<String, String> variables)
      throws JobFailure, IOException, InterruptedException {
    StringBuilder script = new StringBuilder();
    variables.forEach((name, value) ->
        script.append("export ").append(name).append('=').append(quote(value)).append('\n'));
    // Where pip puts programs when the image cannot be written to.
    script.append("export PATH=\"$PATH:$HOME/.local/bin\"\n");
    script.append("cd ").append(quote(workingDirectory.toString())).append(" || exit\n");
    // As in a CI script, a command of several lines stops at the first that fails.
    script.append("exec sh -ec ").append(quote(command)).append('\n');
    Files.writeString(directory.resolve(++count + ".sh"), script);

    CompletableFuture<Integer> exit = new CompletableFuture<>();
    running = exit;
    try {
      commands.get(START_LIMIT.toSeconds(), TimeUnit.SECONDS).write((count + "\n").getBytes(UTF_8));
    } catch (ExecutionException | TimeoutException | IOException _) {
      gone = true;
    }
    if (gone) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
          "The shell that runs the application's commands is not running.");
    }
    return exit;
  }

  /** True once the shim itself has ended. */
  public boolean isGone() {
    return gone;
  }

  /** True if the last command failed after the kernel killed something beside it for memory. */
  public boolean ranOutOfMemory() {
    return outOfMemory;
  }

  private static String quote(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }

  private void readStatuses() {
    // Each open blocks until the shim opens the other end, which it does in this order.
    try (OutputStream toShim = new FileOutputStream(directory.resolve("commands").toFile());
        InputStream statuses = new FileInputStream(directory.resolve("statuses").toFile())) {
      commands.complete(toShim);
      int code = 0;
      // Byte by byte and not by line: the application can write here too, and a line has no end.
      for (int next = statuses.read(); next >= 0; next = statuses.read()) {
        if (next == '\n') {
          outOfMemory = code > 0xff;
          running.complete(code & 0xff);
        }
        code = next == '\n' ? 0 : (code * 10 + next - '0') & 0x1ff;
      }
    } catch (IOException e) {
      commands.completeExceptionally(e);
    }
    gone = true;
    running.completeExceptionally(new IOException("the shim ended"));
  }

  private void pump() {
    while (true) {
      if (drain() == 0) {
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
    }
  }

  /** Moves what is in the pipe now to the log, and says how much that was. */
  @CanIgnoreReturnValue
  public synchronized int drain() {
    int moved = 0;
    try {
      for (int waiting = output.available();
          waiting > 0 && moved < PIPE_BYTES;
          waiting = output.available()) {
        int length = output.read(buffer, 0, Math.min(waiting, buffer.length));
        moved += length;
        if (log != null) {
          log.write(buffer, length);
        }
      }
    } catch (IOException | UncheckedIOException e) {
      running.completeExceptionally(e);
    }
    return moved;
  }
}
