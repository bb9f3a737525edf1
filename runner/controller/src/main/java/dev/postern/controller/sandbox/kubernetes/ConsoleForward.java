package dev.postern.controller.sandbox.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.postern.controller.context.RunnerFiles;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.LocalPortForward;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A way to a controller's console from outside the cluster, with the user's own kubeconfig. */
public final class ConsoleForward implements Closeable {
  // These two must match the Helm chart.
  private static final int PORT = 8081;
  private static final RunnerFiles FILES = new RunnerFiles(Path.of("/var/lib/postern/runner"));

  /** The controller's pod is there, and its process is not. */
  public static final class NotRunning extends IOException {
    private static final long serialVersionUID = 1;

    NotRunning(String reason) {
      super("the controller is not running: " + reason);
    }
  }

  private final KubernetesClient client;
  private final PodResource pod;
  private final LocalPortForward forward;

  private ConsoleForward(KubernetesClient client, PodResource pod) {
    this.client = client;
    this.pod = pod;
    forward = pod.portForward(PORT, InetAddress.getLoopbackAddress(), 0);
  }

  /** {@code release} may be empty where the namespace has one runner. */
  public static ConsoleForward open(String namespace, String release) throws IOException {
    KubernetesClient client = new KubernetesClientBuilder().build();
    try {
      Map<String, String> labels = new HashMap<>();
      labels.put("app.kubernetes.io/name", "postern-runner");
      labels.put("app.kubernetes.io/component", "controller");
      if (!release.isEmpty()) {
        labels.put("app.kubernetes.io/instance", release);
      }
      List<Pod> pods =
          client.pods().inNamespace(namespace).withLabels(labels).list().getItems().stream()
              .filter(pod -> !pod.isMarkedForDeletion())
              .toList();
      if (pods.size() != 1) {
        client.close();
        String has =
            pods.isEmpty() ? "no such controller" : "several runners; choose one with --release";
        throw new IOException("the namespace " + namespace + " has " + has);
      }
      Optional<String> problem = problem(pods.getFirst().getStatus());
      if (problem.isPresent()) {
        client.close();
        throw new NotRunning(problem.get());
      }
      return new ConsoleForward(client, client.pods().resource(pods.getFirst()));
    } catch (KubernetesClientException e) {
      client.close();
      throw new IOException("cannot use the Kubernetes API: " + KubernetesDriver.describe(e));
    }
  }

  private static Optional<String> problem(PodStatus status) {
    Optional<ContainerStatus> container =
        status.getContainerStatuses().stream()
            .filter(each -> each.getName().equals("controller"))
            .findFirst();
    if (container
        .filter(each ->
            each.getState().getRunning() != null
                && (each.getRestartCount() == 0 || Boolean.TRUE.equals(each.getStarted())))
        .isPresent()) {
      return Optional.empty();
    }
    // The container's termination message, or else Kubernetes's own explanation.
    Stream<@Nullable String> messages =
        Stream.concat(
            Stream.concat(
                    container.stream(),
                    status.getInitContainerStatuses().stream()
                        .filter(each -> !Boolean.TRUE.equals(each.getReady())))
                .flatMap(each -> Stream.of(each.getState(), each.getLastState()))
                .flatMap(state -> Stream.ofNullable(state.getTerminated()))
                .map(ContainerStateTerminated::getMessage),
            Stream.concat(
                container.stream()
                    .flatMap(each -> Stream.ofNullable(each.getState().getWaiting()))
                    .map(ContainerStateWaiting::getMessage),
                status.getConditions().stream().map(PodCondition::getMessage)));
    return messages
        .flatMap(Stream::ofNullable)
        .filter(text -> !text.isBlank())
        .map(text -> text.strip().lines().toList().getLast())
        .findFirst()
        .or(() -> Optional.of("it has not started"));
  }

  public String url() {
    return "http://"
        + HostAndPort.fromParts(forward.getLocalAddress().getHostAddress(), forward.getLocalPort());
  }

  /**
   * The user's own. A client certificate cannot be passed on, so its holder acts as the runner's
   * owner, if allowed to exec.
   */
  public String token() throws IOException {
    String own =
        requireNonNullElse(
            client.getConfiguration().getOauthToken(),
            requireNonNullElse(client.getConfiguration().getAutoOAuthToken(), ""));
    if (!own.isEmpty()) {
      return own;
    }
    try (InputStream owners =
        pod.inContainer("controller").file(FILES.ownerToken().toString()).read()) {
      return new String(owners.readNBytes(1000), UTF_8);
    } catch (KubernetesClientException e) {
      throw new IOException(
          "your kubeconfig has no token; set POSTERN_CONSOLE_TOKEN to one ("
              + KubernetesDriver.describe(e)
              + ")");
    }
  }

  @Override
  public void close() throws IOException {
    try (client) {
      forward.close();
    }
  }
}
