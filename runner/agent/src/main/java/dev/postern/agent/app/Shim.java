package dev.postern.agent.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import dev.postern.agent.context.FileOwnership;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs commands through shim.sh, a shell that waits on the application's side of the sandbox.
 * Commands may run side by side. All their output comes through one pipe, which keeps standard
 * output and standard error in order.
 */
public final class Shim {
  private static final Duration POLL = Duration.ofMillis(5);
  private static final Duration START_LIMIT = Duration.ofSeconds(60);
  private static final Pattern STATUS = Pattern.compile("(\\d{1,9}) (\\d{1,3})");

  /** What a command printed. {@code code} is empty if it ran out of time or printed too much. */
  public record Printed(Optional<Integer> code, ByteString output) {}

  private final SandboxLayout layout;
  private final Path directory;
  private final CompletableFuture<OutputStream> commands = new CompletableFuture<>();
  private final Path groups;
  private final OutputPipe output;
  private final Map<Integer, CompletableFuture<Integer>> running = new ConcurrentHashMap<>();
  private final Map<Integer, InputPipe> inputs = new ConcurrentHashMap<>();
  private final AtomicInteger count = new AtomicInteger();
  private final AtomicBoolean pumping = new AtomicBoolean();
  private volatile boolean gone;
  private volatile boolean outOfMemory;

  @GuardedBy("this")
  private Optional<PhaseLog> log = Optional.empty();

  private Shim(SandboxLayout layout) throws IOException {
    this.layout = layout;
    groups = layout.workspace().resolve("groups");
    directory = layout.app();
    output = new OutputPipe(directory.resolve("output"));
  }

  public static Shim open(SandboxLayout layout) throws IOException, InterruptedException {
    Path directory = layout.app();
    Pipes.create(directory, "commands", "statuses", "output", "0.in");
    Shim shim = new Shim(layout);
    Thread.ofPlatform().daemon().name("shim statuses").start(shim::readStatuses);

    Helpers.install(directory.resolve("bin"));
    Pipes.install(Shim.class, "shim.sh", directory);
    return shim;
  }

  /** Whether the shim has started, waiting up to the limit for that. */
  public boolean startsWithin(Duration limit) throws InterruptedException {
    try {
      var _ = commands.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException _) {
      // The next command reports a shim that has failed.
    }
    return commands.isDone();
  }

  /** What was written before this call still goes to the earlier log. */
  public synchronized void sendOutputTo(PhaseLog next) {
    drain();
    log = Optional.of(next);
  }

  /**
   * The result is the exit code. It fails if the shim itself ends, as when its container is killed.
   */
  public CompletableFuture<Integer> run(
      String command, Path workingDirectory, Map<String, String> variables)
      throws JobFailure, IOException, InterruptedException {
    return run(command, workingDirectory, variables, Optional.empty());
  }

  /** With no {@code input}, the command meets the end of its input at once. */
  CompletableFuture<Integer> run(
      String command,
      Path workingDirectory,
      Map<String, String> variables,
      Optional<InputPipe> input)
      throws JobFailure, IOException, InterruptedException {
    if (!pumping.getAndSet(true)) {
      FileOwnership.giveToApplication(layout);
      // The polling starts no sooner, or every warm sandbox would poll for as long as it waits.
      Thread.ofPlatform().daemon().name("shim output").start(this::pump);
    }
    // Each command leads a process group, by which it can be stopped.
    List<String> script = new ArrayList<>(List.of("echo $$ >>" + quote(groups)));
    variables.forEach(
        (name, value) -> script.add("export " + name + "=" + ShellWords.quote(value)));
    // The first is where pip puts programs when the image cannot be written to.
    script.add("export PATH=\"$PATH:$HOME/.local/bin\":" + quote(directory.resolve("bin")));
    script.add("cd -P " + quote(workingDirectory) + " || exit");
    script.add("[ ! -d .venv/bin ] || export PATH=\"$PWD/.venv/bin:$PATH\"");
    script.add(". " + quote(directory.resolve("bin").resolve(Helpers.ENVIRONMENT)));
    input.ifPresent(pipe -> script.add("exec <" + quote(pipe.file())));
    // As in a CI script, a command of several lines stops at the first that fails.
    script.add("exec sh -ec " + ShellWords.quote(command));

    int number = count.incrementAndGet();
    Files.write(directory.resolve(number + ".sh"), script);
    CompletableFuture<Integer> exit = new CompletableFuture<>();
    running.put(number, exit);
    try {
      commands
          .get(START_LIMIT.toSeconds(), TimeUnit.SECONDS)
          .write((number + "\n").getBytes(UTF_8));
    } catch (ExecutionException | TimeoutException | IOException _) {
      gone = true;
    }
    if (gone) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
          "The shell that runs the application's commands is not running.");
    }
    return exit;
  }

  /** Each server has its own input pipe, by number, and keeps it when it is started again. */
  InputPipe input(int server) throws IOException, InterruptedException {
    InputPipe input = inputs.get(server);
    if (input == null) {
      Path pipe = directory.resolve(server + ".in");
      if (!Files.exists(pipe)) {
        Pipes.create(directory, server + ".in");
      }
      input = new InputPipe(pipe);
      inputs.put(server, input);
    }
    return input;
  }

  /** Runs a command whose standard output goes to no log. */
  public Printed capture(
      String command,
      Path workingDirectory,
      Map<String, String> variables,
      Duration limit,
      int maxBytes)
      throws JobFailure, IOException, InterruptedException {
    Path pipe = directory.resolve(count.incrementAndGet() + ".out");
    Pipes.create(directory, String.valueOf(pipe.getFileName()));
    try (OutputPipe printed = new OutputPipe(pipe)) {
      String redirected = "exec >" + quote(pipe) + "\n" + command;
      var exit = run(redirected, workingDirectory, variables).exceptionally(_ -> 137);
      ByteString.Output bytes = ByteString.newOutput();
      for (long start = System.nanoTime();
          System.nanoTime() - start < limit.toNanos() && bytes.size() <= maxBytes;
          Thread.sleep(POLL)) {
        boolean ended = exit.isDone();
        printed.drain((chunk, length) -> bytes.write(chunk, 0, length));
        if (ended && bytes.size() <= maxBytes) {
          return new Printed(Optional.of(exit.join()), bytes.toByteString());
        }
      }
      return new Printed(Optional.empty(), bytes.toByteString());
    } finally {
      Files.delete(pipe);
    }
  }

  /**
   * Ends the commands that are running, by force once the grace is over, and then runs one more.
   */
  public void stopAllThen(Duration grace, String command, Path workingDirectory)
      throws JobFailure, IOException, InterruptedException {
    String script =
        """
        signal() { left=1; while read -r group; do [ "$group" != $$ ] && kill -s "$1" -- "-$group" 2>/dev/null && left=0; done <%s; return $left; }
        if signal TERM; then tenths=%d; while [ $((tenths -= 1)) -ge 0 ] && signal 0; do sleep 0.1; done; fi
        signal KILL || :
        : >%1$s
        """
            .formatted(quote(groups), grace.toMillis() / 100);
    // The command may end the shim itself, which the next one will find.
    var _ = codeWithin(run(script + command, workingDirectory, Map.of()), START_LIMIT);
  }

  /** Waits for a command. Empty if it still runs at the limit, or its exit code is lost. */
  public static Optional<Integer> codeWithin(CompletableFuture<Integer> exit, Duration limit)
      throws InterruptedException {
    try {
      return Optional.of(exit.get(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException | TimeoutException _) {
      return Optional.empty();
    }
  }

  private static String quote(Path path) {
    return ShellWords.quote(path.toString());
  }

  /** True once the shim itself has ended. */
  public boolean isGone() {
    return gone;
  }

  /** True if the last command failed after the kernel killed something beside it for memory. */
  public boolean ranOutOfMemory() {
    return outOfMemory;
  }

  private void readStatuses() {
    // Each open blocks until the shim opens the other end, which it does in this order.
    try (OutputStream toShim = new FileOutputStream(directory.resolve("commands").toFile());
        InputStream statuses = new FileInputStream(directory.resolve("statuses").toFile())) {
      commands.complete(toShim);
      StringBuilder line = new StringBuilder();
      // Byte by byte: the application can write here too, and its line may have no end.
      for (int next = statuses.read(); next >= 0; next = statuses.read()) {
        if (next == '\n' || line.length() > 20) {
          ended(STATUS.matcher(line.toString()));
          line.setLength(0);
        } else {
          line.append((char) next);
        }
      }
    } catch (IOException e) {
      commands.completeExceptionally(e);
    }
    gone = true;
    running.values().forEach(exit -> exit.completeExceptionally(new IOException("the shim ended")));
  }

  private void ended(Matcher status) {
    if (status.matches()) {
      int code = Integer.parseInt(status.group(2));
      outOfMemory = code > 0xff;
      Optional.ofNullable(running.remove(Integer.valueOf(status.group(1))))
          .ifPresent(exit -> exit.complete(code & 0xff));
    }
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
    Optional<PhaseLog> current = log;
    try {
      return output.drain((bytes, length) -> current.ifPresent(open -> open.write(bytes, length)));
    } catch (IOException | UncheckedIOException e) {
      running.values().forEach(exit -> exit.completeExceptionally(e));
      return 0;
    }
  }
}
