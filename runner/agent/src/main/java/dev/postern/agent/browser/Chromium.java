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
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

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
    void with(Browser browser) throws JobFailure, IOException, InterruptedException;
  }

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("browser").factory());
  private final Future<Browser> browser;
  private final Map<String, String> forDriver;
  private final Path spareHar;

  /** A context with one page, opened ahead of its need. Only the browser's thread uses it. */
  private Optional<HeaderLog> spare = Optional.empty();

  private Chromium(Surroundings surroundings, Network network, boolean sandboxed) {
    Path own = surroundings.layout().agent();
    spareHar = own.resolve("spare.har");
    // A request step runs in Playwright's own Node.js.
    forDriver = new HashMap<>(network.trust().variables());
    forDriver.putAll(
        Map.of(
            "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD",
            "1",
            "NODE_OPTIONS",
            "",
            "PWTEST_SERVER_REGISTRY",
            own.resolve("servers").toString()));
    if (own.equals(Path.of("").toAbsolutePath())) {
      // The sandbox's own path is too long for a socket's.
      forDriver.put("PWTEST_SOCKETS_DIR", "/proc/" + ProcessHandle.current().pid() + "/cwd/tmp");
    }
    browser = thread.submit(() -> start(surroundings, network, sandboxed));
  }

  /**
   * {@code sandboxed} turns on Chromium's own sandbox, which the usual seccomp profile does not
   * allow.
   */
  public static Chromium launch(Surroundings surroundings, Network network, boolean sandboxed) {
    return new Chromium(surroundings, network, sandboxed);
  }

  private Browser start(Surroundings surroundings, Network network, boolean sandboxed)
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

  /** Opens the first requirement's context now, while something else is waited for. */
  public void openSpare() {
    var _ =
        thread.submit(() -> {
          if (spare.isEmpty()) {
            HeaderLog opened = new HeaderLog(browser.get(), Credentials.NONE, spareHar, false);
            opened.context().newPage();
            spare = Optional.of(opened);
          }
          return true;
        });
  }

  /** For a sandbox that has time to spare. */
  public void warmSpare() throws JobFailure, IOException, InterruptedException {
    openSpare();
    use(_ -> spare.ifPresent(open -> FirstUse.of(open.context().pages().getFirst())));
  }

  Optional<HeaderLog> takeSpare() {
    Optional<HeaderLog> taken = spare;
    spare = Optional.empty();
    return taken;
  }

  /**
   * Does the same work on more threads, each with a Playwright of its own, since one serves one
   * thread. They reach the browser by a socket that only the agent can see. To be called on the
   * browser's thread.
   */
  List<Future<Browser>> alongside(Browser ready, int threads, Work work) {
    String endpoint = threads > 0 ? ready.bind("postern").endpoint : "";
    return Stream.<Future<Browser>>generate(
            () -> {
              FutureTask<Browser> task =
                  new FutureTask<>(() -> {
                    try (Playwright playwright =
                        Playwright.create(new Playwright.CreateOptions().setEnv(forDriver))) {
                      work.with(playwright.chromium().connect(endpoint));
                      return ready;
                    }
                  });
              Thread.ofPlatform().daemon().name("browser").start(task);
              return task;
            })
        .limit(Math.max(0, threads))
        .toList();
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
  static Browser result(Future<Browser> future)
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
