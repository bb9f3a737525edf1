package dev.postern.controller.sandbox.kubernetes;

import com.google.common.collect.Maps;
import dev.postern.document.InvalidInputException;
import dev.postern.support.config.Section;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Where and how a profile's pods run: its "sandbox" and "resources" sections, over the runner's.
 *
 * @param placement the fields of the pod's spec that pass through as they are
 * @param storageClass empty for a workspace on the node's disk
 * @param seccompProfile a file on the node, under which Chromium's own sandbox is on
 */
public record PodSettings(
    PodSpec placement,
    Map<String, ResourceRequirements> resources,
    Map<String, String> labels,
    Map<String, String> annotations,
    Quantity workspaceSize,
    Optional<String> storageClass,
    Optional<String> seccompProfile,
    boolean mesh,
    List<String> pullSecrets,
    Optional<Long> user,
    Optional<Long> group,
    Duration startTimeout,
    Duration scheduleTimeout,
    Duration quotaTimeout) {
  private static final List<String> PLACEMENT =
      List.of(
          "nodeSelector",
          "tolerations",
          "affinity",
          "priorityClassName",
          "runtimeClassName",
          "serviceAccountName");

  static PodSettings from(Section section, Section resources) {
    section.only(
        Stream.concat(
                PLACEMENT.stream(),
                Stream.of(
                    "labels",
                    "annotations",
                    "workspaceSize",
                    "storageClass",
                    "seccompProfile",
                    "mesh",
                    "pullSecrets",
                    "runAsUser",
                    "runAsGroup",
                    "startTimeout",
                    "scheduleTimeout",
                    "quotaTimeout"))
            .toArray(String[]::new));
    resources.only(SandboxPods.AGENT, SandboxPods.APP, SandboxPods.BROWSER, SandboxPods.SERVICE);
    Optional<Long> user = id(section, "runAsUser", 1);
    return new PodSettings(
        placement(section),
        Maps.toMap(resources.keys(), name -> requirements(resources.section(name))),
        section.textMap("labels"),
        section.textMap("annotations"),
        section.parsed("workspaceSize", PodSettings::quantity).orElse(new Quantity("10Gi")),
        name(section, "storageClass"),
        name(section, "seccompProfile"),
        section.flag("mesh", false),
        section.texts("pullSecrets"),
        user,
        id(section, "runAsGroup", 0).or(() -> user),
        section.duration("startTimeout", Duration.ofMinutes(5)),
        section.duration("scheduleTimeout", Duration.ofMinutes(5)),
        section.duration("quotaTimeout", Duration.ofMinutes(10)));
  }

  private static PodSpec placement(Section section) {
    // The chart writes "" for a name that is not set, and Kubernetes would look for one of that
    // name.
    List<String> set =
        PLACEMENT.stream()
            .filter(key -> !key.endsWith("Name") || name(section, key).isPresent())
            .toList();
    try {
      return new JsonMapper().readValue(section.keeping(set).canonicalText(), PodSpec.class);
    } catch (JacksonException e) {
      throw section.problem(
          e.getPath().isEmpty() ? "sandbox" : e.getPath().getFirst().getPropertyName(),
          "is not as a Kubernetes pod has it");
    }
  }

  private static Optional<String> name(Section section, String key) {
    return section.optionalText(key).filter(text -> !text.isEmpty());
  }

  private static Optional<Long> id(Section section, String key, int least) {
    return section.has(key)
        ? Optional.of((long) section.number(key, least, least, Integer.MAX_VALUE))
        : Optional.empty();
  }

  private static ResourceRequirements requirements(Section section) {
    section.only("requests", "limits");
    return new ResourceRequirementsBuilder()
        .withRequests(quantities(section.section("requests")))
        .withLimits(quantities(section.section("limits")))
        .build();
  }

  private static Map<String, Quantity> quantities(Section section) {
    return Maps.toMap(
        section.keys(), name -> section.parsed(name, PodSettings::quantity).orElseThrow());
  }

  private static Quantity quantity(String text) {
    if (!text.matches("\\d+(\\.\\d+)?(m|k|[KMGT]i|[MGT])?")) {
      throw new InvalidInputException("must be a Kubernetes quantity, such as 500m or 2Gi");
    }
    return new Quantity(text);
  }
}
