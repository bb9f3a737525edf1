package dev.postern.controller.sandbox.kubernetes;

import dev.postern.controller.Host;
import dev.postern.controller.console.Identities;
import dev.postern.controller.sandbox.DriverConfig;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.InvalidInputException;
import dev.postern.support.config.Section;
import dev.postern.support.pki.CertificateAuthority;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The "kubernetes" section, which the Helm chart writes.
 *
 * @param namespace empty for the controller's own
 * @param owner a ConfigMap that owns the pods, so that they go when the release does
 * @param user empty where the platform assigns one
 */
public record KubernetesConfig(
    Optional<String> namespace,
    Optional<String> owner,
    Map<String, String> labels,
    String agentImage,
    String browserImage,
    Map<String, String> runtimeImages,
    String pullPolicy,
    List<String> pullSecrets,
    Optional<Long> user,
    Map<String, ResourceRequirements> resources,
    Quantity workspaceSize,
    Duration startTimeout)
    implements DriverConfig {

  public static KubernetesConfig from(Section section) {
    section.only(
        "namespace",
        "owner",
        "labels",
        "agentImage",
        "browserImage",
        "runtimes",
        "pullPolicy",
        "pullSecrets",
        "runAsUser",
        "resources",
        "workspaceSize",
        "startTimeout");
    Section resources =
        section.section("resources").only(SandboxPods.AGENT, SandboxPods.APP, SandboxPods.BROWSER);
    if (section.textMap("runtimes").isEmpty()) {
      throw section.problem(
          "runtimes", "must give the image of at least one runtime, under kubernetes");
    }
    return new KubernetesConfig(
        section.optionalText("namespace"),
        section.optionalText("owner"),
        section.textMap("labels"),
        section.text("agentImage"),
        section.text("browserImage"),
        section.textMap("runtimes"),
        section.optionalText("pullPolicy").orElse("IfNotPresent"),
        section.texts("pullSecrets"),
        section.has("runAsUser")
            ? Optional.of((long) section.number("runAsUser", 1, 1, Integer.MAX_VALUE))
            : Optional.empty(),
        resources.keys().stream()
            .collect(
                Collectors.toUnmodifiableMap(
                    name -> name, name -> requirements(resources.section(name)))),
        section.parsed("workspaceSize", KubernetesConfig::quantity).orElse(new Quantity("10Gi")),
        section.duration("startTimeout", Duration.ofMinutes(5)));
  }

  private static ResourceRequirements requirements(Section section) {
    section.only("requests", "limits");
    return new ResourceRequirementsBuilder()
        .withRequests(quantities(section.section("requests")))
        .withLimits(quantities(section.section("limits")))
        .build();
  }

  private static Map<String, Quantity> quantities(Section section) {
    return section.keys().stream()
        .collect(
            Collectors.toMap(
                name -> name,
                name -> section.parsed(name, KubernetesConfig::quantity).orElseThrow()));
  }

  private static Quantity quantity(String text) {
    if (!text.matches("\\d+(\\.\\d+)?(m|k|[KMGT]i|[MGT])?")) {
      throw new InvalidInputException("must be a Kubernetes quantity, such as 500m or 2Gi");
    }
    return new Quantity(text);
  }

  @Override
  public List<String> runtimes() {
    return runtimeImages.keySet().stream().sorted().toList();
  }

  @Override
  public Optional<Identities> identities() {
    return Optional.of(new KubernetesIdentities(this));
  }

  @Override
  public SandboxDriver open(Path data, CertificateAuthority authority, Host host)
      throws IOException {
    return KubernetesDriver.connect(this, authority, host.clock());
  }
}
