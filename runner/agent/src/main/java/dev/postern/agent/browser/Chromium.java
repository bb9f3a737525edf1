package dev.postern.agent.browser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.PlaywrightException;
import dev.postern.agent.Place;
import dev.postern.agent.Surroundings;
import dev.postern.agent.app.Pipes;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.FailureClass;
import dev.postern.support.Programs;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * The browser, and the one thread that Playwright allows to use it. It starts while the job does.
 */
public final class Chromium {
  private static final List<String> PROGRAMS =
      List.of(
          "chromium-headless-shell",
          "chrome-headless-shell",
          "chromium",
          "chromium-browser",
          "google-chrome");
  private static final List<String> ARGUMENTS =
      List.of(
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
          "--no-first-run",
          "--disable-quic");

  /** Something to do with the browser. */
  public interface Work {
    void with(Browser browser) throws JobFailure, IOException;
  }

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("browser").factory());
  private final Future<Browser> browser;

  private Chromium(Surroundings surroundings, Network network, boolean sandboxed) {
    browser = thread.submit(() -> start(surroundings, network, sandboxed));
  }

  /**
   * {@code sandboxed} turns on Chromium's own sandbox, which the usual seccomp profile does not
   * allow.
   */
  public static Chromium launch(Surroundings surroundings, Network network, boolean sandboxed) {
    return new Chromium(surroundings, network, sandboxed);
  }

  private static Browser start(Surroundings surroundings, Network network, boolean sandboxed)
      throws JobFailure, IOException, InterruptedException {
    Path control = Files.createDirectories(surroundings.layout().browser());
    List<String> authorities = network.trust().added();
    for (int index = 0; index < authorities.size(); index++) {
      Files.writeString(control.resolve("authority-" + index + ".pem"), authorities.get(index));
    }
    Path trust = Pipes.install(Chromium.class, "trust.sh", control);
    Path program =
        surroundings.place() == Place.POD ? relay(control) : installed(surroundings.environment());
    Path home = Files.createDirectories(surroundings.layout().agent().resolve("browser-home"));
    Map<String, String> environment =
        new HashMap<>(
            Map.of("HOME", home.toString(), SandboxLayout.NAME_VARIABLE, surroundings.name()));
    for (String name : List.of("PATH", "TMPDIR", "LANG")) {
      environment.put(name, surroundings.environment().getOrDefault(name, ""));
    }
    if (surroundings.place() == Place.PROCESS && !authorities.isEmpty()) {
      run(trust, environment);
    }
    var options =
        new BrowserType.LaunchOptions()
            .setExecutablePath(program)
            .setArgs(ARGUMENTS)
            .setEnv(environment)
            .setChromiumSandbox(sandboxed)
            .setTimeout(90_000);
    // The first rule sends link-local addresses to the proxy too, which Chromium would otherwise
    // dial itself.
    network
        .proxy()
        .ifPresent(proxy ->
            options.setProxy(
                new com.microsoft.playwright.options.Proxy("http://" + proxy)
                    .setBypass(
                        "<-loopback>,"
                            + String.join(",", network.ownHosts()).replace("::1", "[::1]"))));
    // A request step runs in Playwright's own Node.js.
    Map<String, String> forDriver = new HashMap<>(network.trust().variables());
    forDriver.putAll(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1", "NODE_OPTIONS", ""));
    try {
      return Playwright.create(new Playwright.CreateOptions().setEnv(forDriver))
          .chromium()
          .launch(options);
    } catch (PlaywrightException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_UNAVAILABLE,
          "Chromium did not start: "
              + PlaywrightErrors.summary(e)
              + (sandboxed
                  ? " Its own sandbox is on, which needs user namespaces on the node and in sandbox.seccompProfile."
                  : ""));
    }
  }

  private static void run(Path script, Map<String, String> environment)
      throws JobFailure, IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(script.toString()).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_UNAVAILABLE,
          "Chromium could not be given the profile's CAs, which needs certutil (Debian: libnss3-tools): "
              + said);
    }
  }

  private static Path relay(Path directory) throws IOException, InterruptedException {
    Pipes.create(directory, "arguments", "input", "output", "errors");
    Pipes.install(Chromium.class, "shim.sh", directory);
    return Pipes.install(Chromium.class, "relay.sh", directory);
  }

  private static Path installed(Map<String, String> environment) throws JobFailure {
    String chosen = environment.getOrDefault("POSTERN_CHROMIUM", "");
    return (chosen.isEmpty() ? PROGRAMS : List.of(chosen))
        .stream()
            .flatMap(name -> Programs.find(name, environment).stream())
            .findFirst()
            .orElseThrow(() ->
                new JobFailure(
                    FailureClass.FAILURE_CLASS_BROWSER_UNAVAILABLE,
                    chosen.isEmpty()
                        ? "No Chromium is on PATH."
                        : "POSTERN_CHROMIUM names " + chosen + ", which is not a program."));
  }

  /** True once it is known that the browser will not start. */
  public boolean hasFailed() {
    return browser.state() == Future.State.FAILED;
  }

  public void awaitReady(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    use(ready -> log.note("Chromium " + ready.version() + " is ready."));
  }

  /** An interrupt ends the wait and not the work, which goes with the sandbox. */
  public void use(Work work) throws JobFailure, IOException, InterruptedException {
    Browser ready = result(browser);
    result(
        thread.submit(() -> {
          work.with(ready);
          return ready;
        }));
  }

  @CanIgnoreReturnValue
  private static Browser result(Future<Browser> future)
      throws JobFailure, IOException, InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, JobFailure.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    }
  }
}
