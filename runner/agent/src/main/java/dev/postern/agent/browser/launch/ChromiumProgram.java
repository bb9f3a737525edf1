package dev.postern.agent.browser.launch;

import dev.postern.agent.app.Pipes;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.ChromiumLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** What Playwright starts to get Chromium with its own sandbox, and without. */
record ChromiumProgram(Path sandboxed, Path unsandboxed) {
  static ChromiumProgram prepare(SandboxContext sandbox)
      throws JobFailure, IOException, InterruptedException {
    Path control = sandbox.layout().browser();
    if (sandbox.kind() == SandboxKind.POD) {
      // Each has pipes of its own, so that nothing of a failed start reaches the next.
      var relays =
          new ChromiumProgram(
              relay(control.resolve("sandboxed")), relay(control.resolve("unsandboxed")));
      Pipes.create(control, SuiteChromium.COPY_PIPE);
      Pipes.install(Chromium.class, "copy.sh", control);
      Pipes.install(Chromium.class, "shim.sh", control);
      return relays;
    }
    Path installed = installed(sandbox.environment());
    boolean root = Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
    return new ChromiumProgram(
        root ? Pipes.install(Chromium.class, "unprivileged.sh", control) : installed, installed);
  }

  private static Path relay(Path directory) throws IOException, InterruptedException {
    Pipes.create(directory, "arguments", "input", "output", "errors");
    return Pipes.install(Chromium.class, "relay.sh", directory);
  }

  static Path installed(Map<String, String> environment) throws JobFailure {
    String chosen = environment.getOrDefault(ChromiumLocation.VARIABLE, "");
    return ChromiumLocation.find(environment)
        .orElseThrow(() ->
            JobFailure.unquoted(
                FailureClass.FAILURE_CLASS_BROWSER_UNAVAILABLE,
                chosen.isEmpty()
                    ? "No Chromium is on PATH."
                    : ChromiumLocation.VARIABLE
                        + " names "
                        + chosen
                        + ", which is not a program."));
  }
}
