package dev.postern.controller.sandbox.kubernetes;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.postern.controller.admission.EgressGrants;
import dev.postern.controller.admission.Profile;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Egress;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageAccess;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.Grants;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HostRule;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.pki.Pem;
import dev.postern.support.storage.Digests;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The controller's side of the egress proxy, with which it shares a certificate and a key. */
final class ProxyLink {
  private static final String KEY = "controller.pem";

  private static final String PACKAGES_KEY = "packages.key";

  private static final int PACKAGES_PORT = 3130;
  private static final int DNS_PORT = 53;

  /** Of the proxy's Service. The chart's NetworkPolicy closes it to sandboxes. */
  static final int PROBE_PORT = 3129;

  private final HostAndPort service;
  private final Optional<String> pods;
  private final PrivateKey key;
  private final PackageGrants packageGrants;
  private final boolean networkPolicy;
  private final List<String> clusterDns;
  private volatile Optional<HostAndPort> lastAddress = Optional.empty();

  ProxyLink(KubernetesConfig config, PrivateKey key, List<String> clusterDns) {
    service = config.proxy();
    networkPolicy = config.networkPolicy();
    this.clusterDns = clusterDns;
    this.key = key;
    pods = config.proxyPods();
    packageGrants = new PackageGrants(PackageGrants.keyOf(key));
  }

  /** The proxy's pods mount the ConfigMap, and start once it has this key. */
  static void publish(KubernetesClient client, String configMap, X509Certificate certificate) {
    var change = Map.of("data", Map.of(KEY, Pem.of(certificate)));
    String json = client.getKubernetesSerialization().asJson(change);
    client.configMaps().withName(configMap).patch(PatchContext.of(PatchType.JSON_MERGE), json);
  }

  /** The same for the Secret with the key that package grants are encrypted under. */
  static void publishKey(KubernetesClient client, String secret, PrivateKey key) {
    var change = Map.of("stringData", Map.of(PACKAGES_KEY, PackageGrants.keyOf(key)));
    String json = client.getKubernetesSerialization().asJson(change);
    client.secrets().withName(secret).patch(PatchContext.of(PatchType.JSON_MERGE), json);
  }

  private static Grant forApplication(SandboxDriver.Request request) {
    return EgressGrants.forApplication(
            request.profile(), request.name(), request.deadline().plus(SandboxPods.GRACE))
        .toBuilder()
        .setJob(request.job())
        .build();
  }

  PackageAccess packages(SandboxDriver.Request request, Assignment assignment) throws JobFailure {
    Grant application = forApplication(request);
    String profile = request.profile().name();
    return packageGrants
        .issue(
            assignment,
            profile,
            EgressGrants.forPackages(request.profile(), application),
            url -> HostRule.anyMatches(application.getHostsList(), url.server()))
        .addAllGateways(gateways(profile, podAddresses(), address().getHost()))
        .build();
  }

  /**
   * Each pod has a store of its own, so a profile keeps to one pod for as long as that lives. The
   * Service comes last, for when the pods have been replaced.
   */
  static List<String> gateways(String profile, List<String> pods, String service) {
    return Stream.concat(
            pods.stream().sorted(Comparator.comparing(pod -> Digests.of(profile + " " + pod))),
            Stream.of(service))
        .map(host -> HostAndPort.fromParts(host, PACKAGES_PORT).toString())
        .toList();
  }

  private List<String> podAddresses() {
    try {
      return pods.isEmpty()
          ? List.of()
          : Stream.of(InetAddress.getAllByName(pods.get()))
              .map(InetAddresses::toAddrString)
              .toList();
    } catch (UnknownHostException _) {
      return List.of();
    }
  }

  Egress egress(SandboxDriver.Request request, String url) throws JobFailure {
    Grant application = forApplication(request);
    HostAndPort proxy = address();
    Egress.Builder egress = Egress.newBuilder();
    if (networkPolicy) {
      egress
          .setProbe(HostAndPort.fromParts(proxy.getHost(), PROBE_PORT).toString())
          .addAllNameServers(closedNameServers(request.profile()));
    }
    return egress
        .setProxy(proxy.toString())
        .setGrant(Grants.sign(application, key))
        .setCheckoutGrant(
            Grants.sign(EgressGrants.forCheckout(request.profile(), application, url), key))
        .build();
  }

  /** None for a profile that opens DNS on purpose, as one of its services. */
  private List<String> closedNameServers(Profile profile) {
    if (profile.egress().services().stream().anyMatch(each -> each.ports().contains(DNS_PORT))) {
      return List.of();
    }
    return Stream.concat(clusterDns.stream(), profile.dns().nameservers().stream())
        .flatMap(server -> HostNames.address(server).stream())
        // In the sandbox, that would be the agent's own.
        .filter(server -> !server.isLoopbackAddress())
        .map(server ->
            HostAndPort.fromParts(InetAddresses.toAddrString(server), DNS_PORT).toString())
        .distinct()
        .toList();
  }

  /**
   * By number, since a sandbox resolves names only through the proxy. A Service keeps its address,
   * so the last one serves while DNS is down.
   */
  private HostAndPort address() throws JobFailure {
    try {
      lastAddress =
          Optional.of(
              HostAndPort.fromParts(
                  InetAddresses.toAddrString(InetAddress.getByName(service.getHost())),
                  service.getPort()));
    } catch (UnknownHostException _) {
      // Falls through to the last address.
    }
    return lastAddress.orElseThrow(() ->
        new JobFailure(
            FailureClass.FAILURE_CLASS_SANDBOX_FAILED,
            "The egress proxy's Service " + service.getHost() + " does not resolve."));
  }
}
