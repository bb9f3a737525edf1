package dev.postern.controller.operations;

import com.google.common.net.HostAndPort;
import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.jobs.AttemptDependencies;
import dev.postern.controller.policy.LivePolicy;
import dev.postern.controller.tunnel.Tunnel;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Check;
import dev.postern.proto.GitSource;
import dev.postern.proto.Isolation;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.DiagnoseRequest;
import dev.postern.proto.console.DoctorRequest;
import dev.postern.support.Statuses;
import dev.postern.support.job.Checks;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.masking.Masker;
import dev.postern.support.network.HostRule;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Runs the checks, one run at a time. Its lines stay in the cluster. */
public final class Doctor {
  private static final Duration TUNNEL_TIMEOUT = Duration.ofSeconds(10);

  private final AttemptDependencies dependencies;
  private final LivePolicy policy;
  private final Tunnel tunnel;
  private final Freeze freeze;
  private final Map<String, String> closed;
  private final DoctorSandboxes sandboxes;
  private final ReentrantLock running = new ReentrantLock();

  /** {@code metricsPort} is a port of the controller's that sandboxes must not reach. */
  public Doctor(
      AttemptDependencies dependencies,
      LivePolicy policy,
      Tunnel tunnel,
      Freeze freeze,
      Optional<Integer> metricsPort)
      throws IOException {
    this.dependencies = dependencies;
    this.policy = policy;
    this.tunnel = tunnel;
    this.freeze = freeze;
    sandboxes = new DoctorSandboxes(dependencies);
    closed = new TreeMap<>();
    Map<String, String> environment = dependencies.process().environment();
    if (dependencies.driver().isolation() == Isolation.ISOLATION_POD
        && environment.containsKey("KUBERNETES_SERVICE_HOST")) {
      closed.put(
          "the API server",
          HostAndPort.fromParts(
                  environment.get("KUBERNETES_SERVICE_HOST"),
                  Integer.parseInt(environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443")))
              .toString());
      if (metricsPort.isPresent()) {
        closed.put(
            "the controller",
            HostAndPort.fromParts(InetAddress.getLocalHost().getHostAddress(), metricsPort.get())
                .toString());
      }
    }
  }

  public void run(DoctorRequest request, Consumer<Check> report)
      throws IOException, InterruptedException {
    Map<String, String> repositories = new HashMap<>();
    List<Profile> profiles;
    try {
      for (String url : request.getRepositoriesList()) {
        repositories.put(dependencies.admission().admit(specFor(url)).name(), url);
      }
      profiles =
          new ArrayList<>(
              request.getProfilesCount() == 0 ? dependencies.admission().profiles() : List.of());
      for (String name : request.getProfilesList()) {
        profiles.add(dependencies.admission().named(name));
      }
    } catch (JobFailure e) {
      throw new InvalidInputException(e.getMessage());
    }
    if (!running.tryLock()) {
      throw Statuses.exhausted("the doctor is already running");
    }
    try {
      boolean runsImages =
          profiles.stream().anyMatch(each -> !each.serviceImages().allow().isEmpty());
      dependencies.driver().check(runsImages).forEach(report);
      report.accept(
          policy
              .problem()
              .map(problem ->
                  Checks.failed(
                      "policy", problem, "Correct the policy; postern policy check FILE tests it."))
              .orElse(Checks.ok("policy", "It is valid and in force.")));
      report.accept(tunnel());
      if (profiles.isEmpty()) {
        report.accept(
            Checks.failed(
                "profiles", "There are none, so every job is refused.", "Add one under profiles."));
      }
      for (Profile profile : profiles) {
        check(
            profile,
            Optional.ofNullable(repositories.get(profile.name()))
                .or(profile::checkRepository)
                .orElse(""),
            check -> report.accept(check.toBuilder().setProfile(profile.name()).build()));
      }
    } finally {
      running.unlock();
    }
  }

  private Check tunnel() throws InterruptedException {
    if (freeze.isFrozen() || tunnel.isRetired()) {
      return Checks.skipped(
          "tunnel",
          freeze.isFrozen() ? "The runner is frozen." : "The runner is decommissioned.",
          "");
    }
    for (long start = System.nanoTime();
        !tunnel.isConnected() && System.nanoTime() - start < TUNNEL_TIMEOUT.toNanos(); ) {
      Thread.sleep(100);
    }
    return tunnel.isConnected()
        ? Checks.ok("tunnel", "Connected to " + tunnel.route() + ".")
        : Checks.failed(
            "tunnel",
            "No connection to the gateway. " + tunnel.lastProblem(),
            "Check the values of gateway, tunnel and proxy.upstream, and that the controller may connect to it.");
  }

  private void check(Profile profile, String repository, Consumer<Check> report)
      throws IOException, InterruptedException {
    if (freeze.isFrozen()) {
      report.accept(Checks.skipped("sandbox", "A frozen runner starts none.", ""));
      return;
    }
    Assignment assignment;
    try {
      assignment =
          Assignments.of(specFor(repository), profile, dependencies.process().environment());
      report.accept(
          Checks.ok("secrets", "Every secret and certificate that it names can be read."));
    } catch (JobFailure e) {
      report.accept(Checks.failed("secrets", e));
      return;
    }
    Masker masker = new Masker(AssignedSecrets.all(assignment));
    Consumer<Check> masked =
        check -> report.accept(check.toBuilder().setDetail(masker.mask(check.getDetail())).build());
    DiagnoseRequest.Builder request =
        DiagnoseRequest.newBuilder()
            .setAssignment(assignment)
            .putAllClosed(closed)
            .addAllGitServers(
                profile.gitServers().stream()
                    .map(RepositoryUrl::origin)
                    .map(origin ->
                        origin.replaceFirst(
                            "^(ssh|git)://.*",
                            "$1://" + RepositoryUrl.parse(origin + "/").server().orElseThrow()))
                    .toList())
            .addAllHosts(
                profile.egress().hosts().stream()
                    .filter(rule -> !rule.isWildcard())
                    .map(Doctor::urlOf)
                    .toList())
            .addAllServices(
                profile.egress().services().stream()
                    .flatMap(service -> service.endpoints().stream())
                    .map(HostAndPort::toString)
                    .toList());
    sandboxes.run(profile, request.build(), masked);
    for (String runtime : profile.runtimes().stream().skip(1).toList()) {
      sandboxes.run(
          profile,
          DiagnoseRequest.newBuilder()
              .setRuntimeOnly(true)
              .setAssignment(Assignment.newBuilder().setRuntime(runtime))
              .build(),
          masked);
    }
  }

  /**
   * A rule does not say which protocol its host speaks. Ports that end in 443 are taken for HTTPS.
   */
  private static String urlOf(HostRule rule) {
    int port = rule.port().orElse(443);
    return (port % 1000 == 443 ? "https://" : "tcp://") + HostAndPort.fromParts(rule.host(), port);
  }

  private static JobSpec specFor(String url) {
    return JobSpec.newBuilder()
        .setSource(Source.newBuilder().setGit(GitSource.newBuilder().setUrl(url)))
        .build();
  }
}
