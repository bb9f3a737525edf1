package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A server that can be killed and started again. Its output gathers in one file. */
public final class Daemon implements AutoCloseable {
  private final ProcessBuilder builder;
  private final Path log;
  private Process process;
  private long awayUntil = System.nanoTime();

  public Daemon(Path log, Map<String, String> variables, Object... command) throws IOException {
    this.log = log;
    builder =
        new ProcessBuilder(Shell.flatten(command).toList())
            .directory(log.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().putAll(variables);
    process = builder.start();
  }

  /** Starts it unless it is running or is being kept away, and says whether it now runs. */
  @CanIgnoreReturnValue
  public synchronized boolean revive() throws IOException {
    if (!process.isAlive() && System.nanoTime() - awayUntil >= 0) {
      process = builder.start();
    }
    return process.isAlive();
  }

  /** Kills it, and lets nothing revive it for this long. */
  public synchronized void keepAway(Duration time) {
    kill();
    awayUntil = System.nanoTime() + time.toNanos();
  }

  /** Has a JVM put its threads in the log. */
  public synchronized void printThreads() throws Exception {
    Shell.run(log.getParent(), "kill", "-QUIT", process.pid());
    Thread.sleep(1000);
  }

  /** SIGTERM. */
  public synchronized void stop() {
    process.destroy();
    process.onExit().join();
  }

  /** SIGKILL, for all its processes. */
  public synchronized void kill() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  public String log() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  @Override
  public void close() {
    kill();
  }

  /** A line of its status in /proc, such as VmRSS. */
  public synchronized long mebibytes(String measure) throws IOException {
    return Long.parseLong(
            Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                .replaceFirst("(?s).*" + measure + ":\\s*(\\d+).*", "$1"))
        / 1024;
  }
}
