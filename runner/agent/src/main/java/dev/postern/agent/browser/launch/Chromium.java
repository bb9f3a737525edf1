package dev.postern.agent.browser.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.TimeoutError;
import dev.postern.agent.app.Pipes;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.driver.SelectorEngine;
import dev.postern.agent.browser.user.Credentials;
import dev.postern.agent.browser.user.HeaderLog;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.ChromiumLocation;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * The browser, and the one thread that Playwright allows to use it. It starts while the job does.
 */
public final class Chromium {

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
  private volatile boolean sandboxed;

  /** A context with one page, opened ahead of its need. Only the browser's thread uses it. */
  private Optional<HeaderLog> spare = Optional.empty();

  private Chromium(SandboxContext sandbox, Network network, boolean sandboxRequired) {
    Path own = sandbox.layout().agent();
    spareHar = own.resolve("spare.har");
    // A request step runs in Playwright's own Node.js.
    forDriver = new HashMap<>(network.trust().variables());
    forDriver.putAll(
        Map.of(
            "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD",
            "1",
            "NODE_OPTIONS",
            "--import=data:text/javascript;base64,"
                + Base64.getEncoder()
                    .encodeToString(Scripts.read(Chromium.class, "localhost.mjs").getBytes(UTF_8)),
            // Fonts count as not ready while any part of the page is still to come. A tab waits for
            // them itself.
            "PW_TEST_SCREENSHOT_NO_FONTS_READY",
            "1",
            "PWTEST_SERVER_REGISTRY",
            own.resolve("servers").toString()));
    if (own.equals(Path.of("").toAbsolutePath())) {
      // The sandbox's own path is too long for a socket's.
      forDriver.put("PWTEST_SOCKETS_DIR", "/proc/" + ProcessHandle.current().pid() + "/cwd/tmp");
    }
    browser = thread.submit(() -> start(sandbox, network, sandboxRequired));
  }

  /** Chromium's own sandbox is on if it can start. Otherwise {@code sandboxRequired} decides. */
  public static Chromium launch(SandboxContext sandbox, Network network, boolean sandboxRequired) {
    return new Chromium(sandbox, network, sandboxRequired);
  }

  private Browser start(SandboxContext sandbox, Network network, boolean sandboxRequired)
      throws JobFailure, IOException, InterruptedException {
    Path control = Files.createDirectories(sandbox.layout().browser());
    List<String> authorities = network.trust().added();
    Path trust = installTrust(authorities, control);
    ChromiumProgram program = ChromiumProgram.prepare(sandbox);
    Path home = Files.createDirectories(sandbox.layout().agent().resolve("browser-home"));

    Map<String, String> environment =
        new HashMap<>(Map.of("HOME", home.toString(), SandboxLayout.NAME_VARIABLE, sandbox.name()));
    for (String name : List.of("PATH", "TMPDIR", "LANG")) {
      environment.put(name, sandbox.environment().getOrDefault(name, ""));
    }
    if (network.proxy().isEmpty()) {
      environment.putAll(network.machineProxyVariables());
    }
    environment.put(ChromiumLocation.VARIABLE, program.unsandboxed().toString());
    if (sandbox.kind() == SandboxKind.PROCESS && !authorities.isEmpty()) {
      run(trust, environment);
    }
    // Behind a sidecar, the browser's container waits for the checkout and for services.
    Duration timeout = sandbox.isSidecar() ? Duration.ofHours(1) : Duration.ofSeconds(90);
    var options =
        new BrowserType.LaunchOptions()
            .setArgs(ARGUMENTS)
            .setEnv(environment)
            .setTimeout((double) timeout.toMillis());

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
      BrowserType chromium = newPlaywright().chromium();
      try {
        Browser started =
            chromium.launch(
                options.setExecutablePath(program.sandboxed()).setChromiumSandbox(true));
        // Tells shim.sh that no second try will come.
        Files.createFile(control.resolve("started"));
        sandboxed = true;
        return started;
      } catch (PlaywrightException e) {
        if (sandboxRequired || e instanceof TimeoutError) {
          throw e;
        }
        return chromium.launch(
            options.setExecutablePath(program.unsandboxed()).setChromiumSandbox(false));
      }
    } catch (PlaywrightException e) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_BROWSER_UNAVAILABLE,
          "Chromium did not start: "
              + PlaywrightErrors.summary(e)
              + (sandboxRequired
                  ? " Its own sandbox is on, which needs user namespaces on the node and in sandbox.seccompProfile."
                  : ""));
    }
  }

  /** Returns a script that makes the Chromium of whoever runs it trust these CAs. */
  static Path installTrust(List<String> authorities, Path directory) throws IOException {
    for (int index = 0; index < authorities.size(); index++) {
      Files.writeString(directory.resolve("authority-" + index + ".pem"), authorities.get(index));
    }
    return Pipes.install(Chromium.class, "trust.sh", directory);
  }

  private Playwright newPlaywright() {
    return SelectorEngine.addTo(
        Playwright.create(new Playwright.CreateOptions().setEnv(forDriver)));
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
    use(_ -> spare.ifPresent(open -> PageWarmUp.of(open.context().pages().getFirst())));
  }

  public Optional<HeaderLog> takeSpare() {
    Optional<HeaderLog> taken = spare;
    spare = Optional.empty();
    return taken;
  }

  /**
   * Does the same work on more threads, each with a Playwright of its own, since one serves one
   * thread. They reach the browser by a socket that only the agent can see. To be called on the
   * browser's thread.
   */
  public List<Future<Browser>> alongside(Browser ready, int threads, Work work) {
    String endpoint = threads > 0 ? ready.bind("postern").endpoint : "";
    List<Future<Browser>> started = new ArrayList<>();
    while (started.size() < threads) {
      FutureTask<Browser> task =
          new FutureTask<>(() -> {
            try (Playwright playwright = newPlaywright()) {
              work.with(playwright.chromium().connect(endpoint));
              return ready;
            }
          });
      Thread.ofPlatform().daemon().name("browser").start(task);
      started.add(task);
    }
    return started;
  }

  /** True once it is known that the browser will not start. */
  public boolean hasFailed() {
    return browser.state() == Future.State.FAILED;
  }

  /** Whether its own sandbox is on, once it has started. */
  public boolean isSandboxed() {
    return sandboxed;
  }

  public void awaitReady(PhaseLog log) throws JobFailure, IOException, InterruptedException {
    use(ready -> log.note("Chromium " + ready.version() + " is ready."));
    log.note(
        sandboxed
            ? "Chromium's own sandbox is on."
            : "Chromium's own sandbox is off, because it could not start here. It needs user namespaces, which a pod gets from sandbox.seccompProfile.");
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
  public static Browser result(Future<Browser> future)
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
