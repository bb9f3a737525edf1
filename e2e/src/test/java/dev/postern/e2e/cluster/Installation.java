package dev.postern.e2e.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.e2e.support.FakeGitHub;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Both charts installed in a cluster, each in a namespace that enforces Pod Security "restricted".
 */
final class Installation implements AutoCloseable {
  /** A benchmark measures the servers as they are shipped. */
  private static final String JAVA_OPTIONS =
      "--set-json=extraEnv="
          + (Boolean.getBoolean("postern.bench")
              ? "[]"
              : "[{\"name\": \"POSTERN_JAVA_OPTIONS\", \"value\": \"%s\"}]"
                  .formatted(Postern.SHORT_LIVED));

  final String runnerNamespace = "runner-" + UUID.randomUUID().toString().substring(0, 6);
  final String gatewayNamespace = runnerNamespace.replace("runner", "gateway");

  final String sandboxNamespace = runnerNamespace.replace("runner", "sandboxes");
  private final Path directory;
  private final Map<String, String> variables;
  private final int port = Shell.freePort();
  private final Shell.Running forward;
  private final Postern caller;
  private final List<Shell.Running> callers = new ArrayList<>();

  Installation(Cluster cluster, Path directory, FakeGitHub github) throws Exception {
    this.directory = directory;
    variables =
        Map.of(
            "KUBECONFIG",
            cluster.kubeconfig().toString(),
            "KUBECACHEDIR",
            directory.resolve("cache").toString());
    for (String namespace : List.of(gatewayNamespace, runnerNamespace, sandboxNamespace)) {
      run("kubectl", "create", "namespace", namespace);
      run(
          "kubectl",
          "label",
          "namespace",
          namespace,
          "pod-security.kubernetes.io/enforce=restricted");
    }
    run(
        "kubectl",
        "--namespace",
        gatewayNamespace,
        "create",
        "secret",
        "generic",
        "github",
        "--from-file=privateKey=" + github.key,
        "--from-literal=webhookSecret=" + github.webhookSecret);
    run(
        "helm",
        "install",
        "gateway",
        Shell.CHECKOUT.resolve("helm/postern-gateway"),
        "--namespace",
        gatewayNamespace,
        "--wait",
        JAVA_OPTIONS,
        "--set=publicUrl=" + url(),
        "--set=github.existingSecret=github,github.appId=" + FakeGitHub.APP,
        "--set=github.url=" + CustomerNetwork.urlOf(github),
        "--set=github.api=" + github.url() + "/api/v3");
    Files.writeString(
        directory.resolve("ca.pem"), inGateway("cat", "/var/lib/postern/gateway/ca.pem"));
    caller = Postern.in(directory).with("POSTERN_TOKEN", token("api"));
    forward =
        start(
            "kubectl",
            "--namespace",
            gatewayNamespace,
            "port-forward",
            "service/gateway",
            port + ":8080");
    Shell.eventually().until(() -> Files.readString(forward.outFile()).contains("Forwarding"));
    secret("enrolment", Map.of("token", token("enrol")));
  }

  void secret(String name, Map<String, String> keys) throws Exception {
    apply(
        runnerNamespace,
        Shell.JSON.writeValueAsString(
            Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Secret",
                "metadata",
                Map.of("name", name),
                "stringData",
                keys)));
  }

  void apply(String namespace, String manifest) throws Exception {
    run(
        "kubectl",
        "--namespace",
        namespace,
        "create",
        "--filename",
        Files.writeString(directory.resolve("manifest.yaml"), "---\n" + manifest));
  }

  void installRunner(String values) throws Exception {
    installRunner("runner", values);
  }

  void installRunner(String release, String values, String... options) throws Exception {
    run(
        "helm",
        "upgrade",
        "--install",
        "--force-conflicts",
        release,
        Shell.CHECKOUT.resolve("helm/postern-runner"),
        "--namespace",
        runnerNamespace,
        "--wait",
        "--timeout=2m",
        JAVA_OPTIONS,
        "--set=gateway=gateway-tunnel." + gatewayNamespace + ".svc:8443",
        "--set=enrolment.existingSecret=enrolment",
        "--values",
        Files.writeString(directory.resolve("values.yaml"), values),
        options);
  }

  /** Uninstalls a runner, and deletes the volume and the data key that Helm leaves. */
  void removeRunner(String release) throws Exception {
    run("helm", "uninstall", release, "--namespace", runnerNamespace, "--wait");
    kubectl("delete", "persistentvolumeclaim/" + release, "secret/" + release + "-data-key");
  }

  /** The gateway's REST address. Its CA is in {@link #authority}. */
  String url() {
    return "https://localhost:" + port;
  }

  Postern caller() {
    return caller;
  }

  Path authority() {
    return directory.resolve("ca.pem");
  }

  /** The runner's sandboxes that have become warm and have not been used or removed. */
  List<String> warm() throws Exception {
    String log = kubectl("logs", "deploy/runner");
    return inSandboxes(
            "get", "pods", "--selector=app.kubernetes.io/component=sandbox", "--no-headers")
        .lines()
        .filter(row -> row.contains(" Running "))
        .map(row -> row.replaceFirst(" .*", ""))
        .filter(pod -> log.contains(pod + " is warm"))
        .toList();
  }

  String token(String kind, String... options) throws Exception {
    return inGateway(
        "postern", "gateway", "token", "create", "--tenant", "acme", "--kind", kind, options);
  }

  @CanIgnoreReturnValue
  String inGateway(Object... command) throws Exception {
    return run("kubectl", "--namespace", gatewayNamespace, "exec", "deploy/gateway", "--", command);
  }

  /** In the runner's namespace. */
  @CanIgnoreReturnValue
  String kubectl(Object... arguments) throws Exception {
    return run("kubectl", "--namespace", runnerNamespace, arguments);
  }

  @CanIgnoreReturnValue
  String inSandboxes(Object... arguments) throws Exception {
    return run("kubectl", "--namespace", sandboxNamespace, arguments);
  }

  List<String> sandboxes() throws Exception {
    return inSandboxes(
            "get", "pods", "--selector=app.kubernetes.io/component=sandbox", "--output=name")
        .lines()
        .toList();
  }

  @CanIgnoreReturnValue
  String run(Object... command) throws Exception {
    return Shell.run(directory, variables, command);
  }

  Shell.Running start(Object... command) throws IOException {
    return Shell.start(directory, variables, command);
  }

  /** Starts the postern command as a caller of the gateway. */
  Shell.Running begin(Object... arguments) throws IOException {
    callers.add(
        caller.start(
            arguments, "--gateway", "https://localhost:" + port, "--gateway-ca", "ca.pem"));
    return callers.getLast();
  }

  /**
   * Runs the postern command against the runner, as the holder of a token or else of the
   * kubeconfig.
   */
  @CanIgnoreReturnValue
  Shell.Result onRunner(String token, Object... arguments) throws Exception {
    return new Postern(Postern.BUILT, directory, variables)
        .with("POSTERN_CONSOLE_TOKEN", token)
        .run(arguments, "--namespace", runnerNamespace);
  }

  /** So that a test that failed leaves no job behind for the next. */
  void endCallers() throws IOException {
    while (!callers.isEmpty()) {
      callers.removeLast().close();
    }
  }

  @Override
  public void close() throws IOException {
    forward.close();
    start(
            "kubectl",
            "delete",
            "namespace",
            gatewayNamespace,
            runnerNamespace,
            sandboxNamespace,
            "--wait=false")
        .process()
        .onExit()
        .join();
  }
}
