package dev.postern.agent.doctor;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.options.WaitUntilState;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.driver.PlaywrightErrors;
import dev.postern.agent.browser.launch.Chromium;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.journal.Journal;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.Check;
import dev.postern.proto.FailureClass;
import dev.postern.proto.Phase;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.DiagnoseRequest;
import dev.postern.proto.agent.Registries;
import dev.postern.support.job.Checks;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** The doctor's checks of one sandbox. They use the same network, git and browser as a job does. */
public record SandboxChecks(
    SandboxContext sandbox,
    DiagnoseRequest request,
    Shim shim,
    Journal journal,
    Consumer<Check> report) {
  public void run() throws IOException, InterruptedException {
    report.accept(runtime());
    if (request.getRuntimeOnly()) {
      return;
    }
    Assignment assignment = request.getAssignment();
    Network network = Network.open(sandbox, assignment, _ -> {});
    Chromium chromium = Chromium.launch(sandbox, network, assignment.getBrowserSandbox());
    PhaseLog log = journal.begin(Phase.PHASE_CHECKOUT);
    try (HostChecks hosts = new HostChecks(network, report)) {
      boolean reached = true;
      for (String server : request.getGitServersList()) {
        reached &= hosts.reach("git server", server);
      }
      report.accept(
          reached
              ? git(network, log)
              : Checks.skipped("git", "The git server was not reached.", ""));
      network.endCheckout(assignment);
      Registries registries = assignment.getRegistries();
      hosts.registry("npm", registries.getNpm(), "semver");
      hosts.registry("pypi", registries.getPypi(), "pip/");
      hosts.registry("maven", registries.getMaven(), "junit/junit/maven-metadata.xml");
      hosts.registry("go", registries.getGo(), "golang.org/x/text/@v/list");
      for (String host : request.getHostsList()) {
        hosts.reach("host", host);
      }
      hosts.ownDns();
      request.getServicesList().forEach(service -> report.accept(PolicyChecks.open(service)));
      if (request.getClosedCount() > 0) {
        report.accept(PolicyChecks.closed(request.getClosedMap()));
      }
      if (!assignment.getEgress().getProbe().isEmpty()) {
        report.accept(PolicyChecks.isolation(network.policyGap()));
      }
      report.accept(browser(chromium, hosts.secureSite()));
    }
  }

  private Check git(Network network, PhaseLog log) throws IOException, InterruptedException {
    String url = request.getAssignment().getGit().getUrl();
    if (url.isEmpty()) {
      return Checks.skipped(
          "git",
          "No repository was fetched, so the credentials were not tried.",
          "Give --repository URL, or set checkRepository in the profile.");
    }
    try {
      new Checkout(sandbox, request.getAssignment(), network, log).listBranches();
      return Checks.ok("git", url + " can be read.");
    } catch (JobFailure e) {
      return e.failureClass() == FailureClass.FAILURE_CLASS_GIT_ACCESS_DENIED
          ? Checks.failed(
              "git",
              e.getMessage(),
              "Set git.token or git.sshKey to credentials that may read it, and for SSH put the server's key in git.knownHosts.")
          : Checks.failed("git", e);
    }
  }

  /** Runs a command in the application's container. */
  private Check runtime() throws IOException, InterruptedException {
    String name = ("runtime " + request.getAssignment().getRuntime()).strip();
    try {
      Path workspace = Files.createDirectories(sandbox.layout().workspace());
      return shim.run(": >probe", workspace, Map.of()).get() == 0
          ? Checks.ok(name, "It runs commands, and can write its workspace.")
          : Checks.failed(
              name, "It cannot write its workspace.", "Check sandbox.storageClass and runAsUser.");
    } catch (JobFailure | ExecutionException _) {
      return Checks.failed(name, "Its shell does not run.", "Use an image that has sh and sleep.");
    }
  }

  private Check browser(Chromium chromium, Optional<String> site)
      throws IOException, InterruptedException {
    AtomicReference<String> description = new AtomicReference<>("");
    try {
      chromium.use(browser -> {
        Page page = browser.newPage();
        page.screenshot();
        description.set(
            "Chromium "
                + browser.version()
                + " renders, with its own sandbox "
                + (chromium.isSandboxed() ? "on" : "off")
                + site.map(url -> ", and trusts " + url).orElse("")
                + ".");
        site.ifPresent(url -> open(page, url));
      });
      return Checks.ok("browser", requireNonNull(description.get()));
    } catch (JobFailure e) {
      return Checks.failed("browser", e);
    } catch (PlaywrightException e) {
      return Checks.failed(
          "browser",
          PlaywrightErrors.summary(e),
          "Check certificates.authorities, the browser's image and its memory.");
    }
  }

  private static void open(Page page, String url) {
    try {
      page.navigate(url, new Page.NavigateOptions().setWaitUntil(WaitUntilState.COMMIT));
    } catch (PlaywrightException e) {
      // Any answer shows that TLS worked, even a refusal or a download.
      if (PlaywrightErrors.summary(e).matches(".*ERR_(CERT|SSL|TUNNEL|PROXY).*")) {
        throw e;
      }
    }
  }

  /** The generated form would print the assignment's secrets. */
  @Override
  public String toString() {
    return "SandboxChecks";
  }
}
