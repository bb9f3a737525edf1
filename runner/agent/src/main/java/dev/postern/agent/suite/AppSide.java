package dev.postern.agent.suite;

import com.google.protobuf.ByteString;
import dev.postern.agent.app.Shim;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * The application's side of the sandbox. The agent opens none of the suite's files: a command there
 * prints them, so a link leads only to what the branch could read anyway.
 */
public record AppSide(Shim shim, Path directory, Map<String, String> variables) {
  private static final Duration READ_LIMIT = Duration.ofSeconds(30);

  /** A command that ends with the whole container has no exit code, as one that is too slow. */
  Shim.Printed run(String command, Duration limit, int maxBytes)
      throws IOException, InterruptedException {
    try {
      return shim.capture(command, directory, variables, limit, maxBytes);
    } catch (JobFailure _) {
      return new Shim.Printed(Optional.empty(), ByteString.EMPTY);
    }
  }

  /** Empty unless it is an ordinary file of at most this size. */
  Optional<ByteString> read(String path, int maxBytes) throws IOException, InterruptedException {
    if (path.isEmpty() || path.length() > 4096 || path.indexOf('\0') >= 0) {
      return Optional.empty();
    }
    String command = "[ -f %1$s ] && exec cat 2>/dev/null <%1$s".formatted(ShellWords.quote(path));
    Shim.Printed printed = run(command, READ_LIMIT, maxBytes);
    return Optional.of(printed.output()).filter(_ -> succeeded(printed));
  }

  /** The file's last lines. They are whole, since half a secret would not be masked. */
  String tail(Path file, int maxBytes) throws IOException, InterruptedException {
    String command =
        "exec tail -c " + maxBytes + " 2>/dev/null <" + ShellWords.quote(file.toString());
    ByteString bytes = run(command, READ_LIMIT, maxBytes).output();
    String text = bytes.toStringUtf8();
    return bytes.size() < maxBytes ? text : text.replaceFirst("^[^\\n]*+\\n?", "");
  }

  static boolean succeeded(Shim.Printed printed) {
    return printed.code().equals(Optional.of(0));
  }

  /** The generated form would print the variables. */
  @Override
  public String toString() {
    return "AppSide[" + directory + "]";
  }
}
