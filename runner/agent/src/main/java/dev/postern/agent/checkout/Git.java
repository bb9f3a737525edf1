package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.GitCredentials;
import dev.postern.support.Programs;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs git with the job's credentials and without anything that could run a repository's code. Any
 * thread may.
 */
final class Git {
  /**
   * A credential helper. It is silent once the token is refused, or Git LFS would offer it again
   * without end.
   */
  private static final String HELPER =
      "!f() { case $1 in erase) : >\"$POSTERN_GIT_REFUSED\";; get) [ -e \"$POSTERN_GIT_REFUSED\" ] || printf 'username=%s\\npassword=%s\\n' \"$POSTERN_GIT_USERNAME\" \"$POSTERN_GIT_TOKEN\";; esac; }; f";

  /** The exit code and the output of a run of git. */
  record Answer(int exitCode, ByteString bytes, String errors) {
    boolean succeeded() {
      return exitCode == 0;
    }

    String text() {
      return bytes.toStringUtf8().strip();
    }

    /** Output that -z separates. */
    List<String> records() {
      return Splitter.on('\0').omitEmptyStrings().splitToList(bytes.toStringUtf8());
    }

    /** The line that says why it failed. */
    String reason() {
      List<String> lines = errors.lines().filter(line -> !line.isBlank()).toList();
      return lines.stream()
          .filter(line ->
              line.matches(
                  "(fatal|error|ssh|ERROR): .*|Host key verification.*|.*: Permission denied.*"))
          .findFirst()
          .orElse(lines.isEmpty() ? "git exited with code " + exitCode : lines.getLast());
    }

    private Answer orThrow(String command) throws JobFailure {
      if (!succeeded()) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_CHECKOUT_FAILED, command + " failed: " + reason());
      }
      return this;
    }
  }

  private final Map<String, String> environment;
  private final Path scratch;
  private final PhaseLog log;
  private final AtomicInteger runs = new AtomicInteger();
  private final Optional<String> tokenOrigin;

  Git(
      Map<String, String> inherited,
      String url,
      GitCredentials credentials,
      Path scratch,
      PhaseLog log) {
    this.scratch = scratch;
    this.log = log;
    tokenOrigin =
        credentials.getToken().isEmpty()
            ? Optional.empty()
            : Optional.of(RepositoryUrl.parse(url).origin());
    environment = new HashMap<>(inherited);
    // Set when Postern is called from a git hook, and they would point git at that repository.
    environment
        .keySet()
        .removeAll(
            Set.of(
                "GIT_DIR",
                "GIT_WORK_TREE",
                "GIT_INDEX_FILE",
                "GIT_OBJECT_DIRECTORY",
                "GIT_COMMON_DIR",
                "GIT_ASKPASS"));
    environment.putAll(
        Map.of(
            "LC_ALL", "C",
            "GIT_TERMINAL_PROMPT", "0",
            "GIT_LFS_SKIP_SMUDGE", "1",
            "GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file"));
    configure("core.autocrlf", "false");
    configure("core.fsmonitor", "false");
    configure("gc.auto", "0");
    configure("maintenance.auto", "false");
    configure("http.lowSpeedLimit", "1");
    configure("http.lowSpeedTime", "60");
    configure("lfs.transfer.maxretries", "2");
    if (tokenOrigin.isPresent()) {
      // A helper for one origin. Unlike an extra header, it does not follow a redirect to another.
      configure("credential.helper", "");
      configure("credential." + tokenOrigin.get() + ".helper", HELPER);
      environment.put("POSTERN_GIT_USERNAME", credentials.getUsername());
      environment.put("POSTERN_GIT_TOKEN", credentials.getToken());
    }
  }

  private void configure(String key, String value) {
    int index = Integer.parseInt(environment.getOrDefault("GIT_CONFIG_COUNT", "0"));
    environment.put("GIT_CONFIG_KEY_" + index, key);
    environment.put("GIT_CONFIG_VALUE_" + index, value);
    environment.put("GIT_CONFIG_COUNT", Integer.toString(index + 1));
  }

  Path scratch() {
    return scratch;
  }

  boolean hasTokenFor(String url) {
    return tokenOrigin.isPresent()
        && tokenOrigin.equals(RepositoryUrl.tryParse(url).map(RepositoryUrl::origin));
  }

  boolean hasLfs() {
    return Programs.find("git-lfs", environment).isPresent();
  }

  /** A new path for a repository's metadata, where the application cannot write. */
  Path newMetadataPath() throws IOException {
    return Files.createTempDirectory(scratch, "repository").resolve(".git");
  }

  /** Clones the newest commit of the default branch into a path that is still empty. */
  Answer cloneHead(String url, Path metadata) throws JobFailure, IOException, InterruptedException {
    return logged(
        start(
            metadata,
            scratch,
            _ -> {},
            List.of(
                "clone",
                "--quiet",
                "--no-checkout",
                "--depth=1",
                "--no-tags",
                "--template=",
                "--origin=origin",
                "--",
                url,
                String.valueOf(metadata.getParent()))));
  }

  Path newMetadata() throws JobFailure, IOException, InterruptedException {
    Path metadata = newMetadataPath();
    // With any other work tree, git would note its path, which a copy must not have.
    Path workTree = requireNonNull(metadata.getParent());
    require(metadata, workTree, "init", "--quiet", "--template=", "--initial-branch=main");
    return metadata;
  }

  /** For a command that needs no work tree. */
  @CanIgnoreReturnValue
  Answer require(Path metadata, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return require(metadata, scratch, arguments);
  }

  @CanIgnoreReturnValue
  Answer require(Path metadata, Path workTree, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return run(metadata, workTree, arguments).orThrow("git " + arguments[0]);
  }

  /** Writes git's standard input. */
  interface Input {
    void writeTo(OutputStream out) throws IOException;
  }

  @CanIgnoreReturnValue
  Answer feed(Path metadata, Input input, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return run(metadata, metadata, input, arguments).orThrow("git");
  }

  Answer run(Path metadata, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return run(metadata, scratch, arguments);
  }

  @CanIgnoreReturnValue
  Answer run(Path metadata, Path workTree, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return run(metadata, workTree, _ -> {}, arguments);
  }

  /** For a short cut, whose failure the usual way will meet again and report. */
  Answer runQuietly(Path metadata, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return start(metadata, scratch, _ -> {}, in(metadata, scratch, arguments));
  }

  private Answer run(Path metadata, Path workTree, Input input, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return logged(start(metadata, workTree, input, in(metadata, workTree, arguments)));
  }

  private static List<String> in(Path metadata, Path workTree, String... arguments) {
    List<String> all = new ArrayList<>(List.of("--git-dir=" + metadata, "--work-tree=" + workTree));
    all.addAll(List.of(arguments));
    return all;
  }

  private Answer logged(Answer answer) {
    byte[] errors = answer.errors().getBytes(UTF_8);
    log.write(errors, errors.length);
    return answer;
  }

  private Answer start(Path metadata, Path directory, Input input, List<String> arguments)
      throws JobFailure, IOException, InterruptedException {
    Path program =
        Programs.find("git", environment)
            .orElseThrow(() ->
                JobFailure.unquoted(
                    FailureClass.FAILURE_CLASS_CHECKOUT_FAILED,
                    "git is not installed where the agent runs."));
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(), "-c", "core.hooksPath=" + metadata.resolveSibling("hooks")));
    command.addAll(arguments);
    String run = "run-" + runs.incrementAndGet();
    Path refused = scratch.resolve(run + ".refused");
    Path output = scratch.resolve(run + ".output");
    Path errors = scratch.resolve(run + ".errors");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().put("POSTERN_GIT_REFUSED", refused.toString());
    Process process = builder.start();
    try {
      try (OutputStream out = process.getOutputStream()) {
        input.writeTo(out);
      } catch (IOException e) {
        // Git closes its input when it gives up, and its own words then say why.
        if (process.waitFor() == 0) {
          throw e;
        }
      }
      int exitCode = process.waitFor();
      byte[] stderr = Files.readAllBytes(errors);
      return new Answer(
          exitCode, ByteString.copyFrom(Files.readAllBytes(output)), new String(stderr, UTF_8));
    } finally {
      process.destroyForcibly();
      for (Path file : List.of(refused, output, errors)) {
        Files.deleteIfExists(file);
      }
    }
  }
}
