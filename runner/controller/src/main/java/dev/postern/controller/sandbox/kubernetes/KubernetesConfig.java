package dev.postern.controller.sandbox.kubernetes;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.identity.Identities;
import dev.postern.controller.sandbox.DriverConfig;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.support.Addresses;
import dev.postern.support.config.Section;
import dev.postern.support.pki.CertificateAuthority;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The "kubernetes" section, which the Helm chart writes.
 *
 * @param name the runner's, in the rules of its console's Roles
 * @param namespace the sandboxes'; empty for the controller's own
 * @param owner a ConfigMap there that owns the pods, so that they go when the release does
 * @param proxy the egress proxy's Service
 * @param proxyConfigMap where the controller puts its certificate for the proxy
 * @param proxySecret where the controller puts the key of package grants for the proxy
 * @param proxyPods a name that resolves to each of the proxy's pods
 * @param networkPolicy false if sandboxes have none, so that no job waits for it
 * @param byProfile the pod settings of each profile, by its name
 */
public record KubernetesConfig(
    Optional<String> name,
    Optional<String> namespace,
    Optional<String> owner,
    Map<String, String> labels,
    String agentImage,
    String browserImage,
    Map<String, String> runtimeImages,
    String pullPolicy,
    HostAndPort proxy,
    Optional<String> proxyConfigMap,
    Optional<String> proxySecret,
    Optional<String> proxyPods,
    boolean networkPolicy,
    PodSettings defaults,
    Map<String, PodSettings> byProfile)
    implements DriverConfig {

  public static KubernetesConfig from(Section section, Section profiles) {
    section.only(
        "name",
        "namespace",
        "owner",
        "labels",
        "agentImage",
        "browserImage",
        "runtimes",
        "pullPolicy",
        "proxy",
        "proxyConfigMap",
        "proxySecret",
        "proxyPods",
        "networkPolicy",
        "resources",
        "sandbox");
    if (section.textMap("runtimes").isEmpty()) {
      throw section.problem(
          "runtimes", "must give the image of at least one runtime, under kubernetes");
    }
    for (String profile : profiles.keys()) {
      if (!profile.matches("[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?")) {
        throw profiles.problem(
            profile,
            "is part of Kubernetes names, so it may have at most 40 lower-case letters, digits and hyphens");
      }
    }
    return new KubernetesConfig(
        section.optionalText("name"),
        section.optionalText("namespace"),
        section.optionalText("owner"),
        section.textMap("labels"),
        section.text("agentImage"),
        section.text("browserImage"),
        section.textMap("runtimes"),
        section.optionalText("pullPolicy").orElse("IfNotPresent"),
        section
            .parsed("proxy", Addresses::parse)
            .orElseThrow(
                () -> section.problem("proxy", "is required: the HOST:PORT of the egress proxy")),
        section.optionalText("proxyConfigMap"),
        section.optionalText("proxySecret"),
        section.optionalText("proxyPods"),
        section.flag("networkPolicy", true),
        settings(section),
        Maps.toMap(profiles.keys(), profile -> settings(profiles.section(profile).over(section))));
  }

  private static PodSettings settings(Section section) {
    return PodSettings.from(section.section("sandbox"), section.section("resources"));
  }

  /** A pod that was adopted may be of a profile that has since been removed. */
  PodSettings settingsOf(String profile) {
    return byProfile.getOrDefault(profile, defaults);
  }

  /** The first is the default, which must not change because an operator adds one. */
  @Override
  public List<String> runtimes() {
    return runtimeImages.keySet().stream()
        .sorted(Comparator.comparing(runtime -> runtime.equals("node-22") ? "" : runtime))
        .toList();
  }

  @Override
  public Optional<Identities> identities() {
    return Optional.of(new KubernetesIdentities(name));
  }

  @Override
  public SandboxDriver open(Path data, CertificateAuthority authority, ProcessContext process)
      throws IOException {
    // The cluster's own API is never behind the corporate proxy, whatever NO_PROXY says.
    Config direct = Config.autoConfigure(null);
    direct.setHttpProxy(null);
    direct.setHttpsProxy(null);
    return KubernetesDriver.connect(
        new KubernetesClientBuilder().withConfig(direct).build(), this, authority, process.clock());
  }
}
