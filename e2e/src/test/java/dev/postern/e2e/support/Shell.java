package dev.postern.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs programs for tests. */
public final class Shell {
  public static final Path CHECKOUT = Path.of(System.getProperty("postern.checkout"));
  public static final JsonMapper JSON = new JsonMapper();

  /** What a program did. */
  public record Result(int exitCode, String out, String err) {
    public JsonNode json() {
      assertThat(out).as(err).startsWith("{");
      return JSON.readTree(out);
    }
  }

  /** A program that is running, with its output going to files. */
  public record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
    public String err() throws IOException {
      return new String(Files.readAllBytes(errFile), UTF_8);
    }

    @CanIgnoreReturnValue
    public Result await() throws Exception {
      try {
        return new Result(process.waitFor(), new String(Files.readAllBytes(outFile), UTF_8), err());
      } finally {
        close();
      }
    }

    @CanIgnoreReturnValue
    public Result kill() throws Exception {
      process.destroyForcibly();
      return await();
    }

    /** Ends it as its operator would. */
    public Result stop() throws Exception {
      process.destroy();
      return await();
    }

    @Override
    public void close() throws IOException {
      process.destroy();
      process.onExit().join();
      Files.deleteIfExists(outFile);
      Files.deleteIfExists(errFile);
    }
  }

  private static final Set<Integer> GIVEN_PORTS = new HashSet<>();

  private Shell() {}

  public static Running start(Path directory, Map<String, String> variables, Object... command)
      throws IOException {
    Path out = Files.createTempFile("postern-test", ".out");
    Path err = Files.createTempFile("postern-test", ".err");
    var builder =
        new ProcessBuilder(flatten(command).toList())
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(variables);
    Process process = builder.start();
    process.getOutputStream().close();
    return new Running(process, out, err);
  }

  /** Returns the program's output, and fails the test if it fails. */
  @CanIgnoreReturnValue
  public static String run(Path directory, Map<String, String> variables, Object... command)
      throws Exception {
    Result result = start(directory, variables, command).await();
    assertThat(result.exitCode())
        .as("%s%n%s%s", flatten(command).toList(), result.out(), result.err())
        .isZero();
    return result.out().strip();
  }

  @CanIgnoreReturnValue
  public static String run(Path directory, Object... command) throws Exception {
    return run(directory, Map.of(), command);
  }

  static Stream<String> flatten(Object word) {
    return switch (word) {
      case Object[] words -> Stream.of(words).flatMap(Shell::flatten);
      case List<?> words -> words.stream().flatMap(Shell::flatten);
      default -> Stream.of(word.toString());
    };
  }

  /**
   * Never the same one twice, and below the range from which the kernel picks for other sockets.
   */
  public static synchronized int freePort() throws IOException {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(
              ThreadLocalRandom.current().nextInt(10_000, 30_000),
              0,
              InetAddress.getLoopbackAddress())) {
        if (GIVEN_PORTS.add(socket.getLocalPort())) {
          return socket.getLocalPort();
        }
      } catch (BindException _) {
        // Something else has it.
      }
    }
  }

  public static List<Integer> freePorts(int count) throws IOException {
    List<Integer> ports = new ArrayList<>();
    while (ports.size() < count) {
      ports.add(freePort());
    }
    return ports;
  }

  /** The command lines of the processes that mention this text. */
  public static List<String> processesWith(String text) {
    return ProcessHandle.allProcesses()
        .flatMap(process -> process.info().commandLine().stream())
        .filter(line -> line.contains(text))
        .toList();
  }

  public static ConditionFactory eventually() {
    return Awaitility.await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(200));
  }
}
