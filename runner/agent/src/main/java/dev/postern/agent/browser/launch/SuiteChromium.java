package dev.postern.agent.browser.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.network.Trust;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * The Chromium that a project's own tests start. It runs on the application's side of the sandbox,
 * and shares no process, profile or pipe with the review's.
 *
 * @param preparation a command for that side, which ends well once the program can be started
 */
public record SuiteChromium(Path program, String preparation) {
  static final String COPY_PIPE = "copy";

  /** In a pod, this has the browser's container begin to copy its Chromium. */
  public static SuiteChromium request(SandboxContext sandbox, Trust trust)
      throws JobFailure, IOException {
    return switch (sandbox.kind()) {
      case POD -> copied(sandbox.layout().browser(), sandbox.layout().chromiumCopy());
      case PROCESS ->
          new SuiteChromium(
              ChromiumProgram.installed(sandbox.environment()).toRealPath(),
              ShellWords.quote(
                  Chromium.installTrust(trust.added(), sandbox.layout().suite()).toString()));
    };
  }

  private static SuiteChromium copied(Path control, Path copy) throws IOException {
    // Open for reading too, so that a container that has ended cannot block the agent.
    try (var pipe = new RandomAccessFile(control.resolve(COPY_PIPE).toFile(), "rw")) {
      pipe.write((copy + "\n").getBytes(UTF_8));
    }
    return new SuiteChromium(
        copy.resolve("chromium"),
        """
        cd %s
        until [ -s status ]; do sleep 0.1 2>/dev/null || sleep 1; done
        cat errors
        [ ! -d .pki ] || cp -R .pki "$HOME"
        [ "$(cat status)" = 0 ]
        """
            .formatted(ShellWords.quote(copy.toString())));
  }
}
