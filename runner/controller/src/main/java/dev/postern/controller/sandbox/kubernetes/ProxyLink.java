package dev.postern.controller.sandbox.kubernetes;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.postern.controller.admission.EgressGrants;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Egress;
import dev.postern.proto.egress.Grant;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.Grants;
import dev.postern.support.pki.Pem;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.Optional;

/** The controller's side of the egress proxy, with which it shares nothing but a certificate. */
final class ProxyLink {
  private static final String KEY = "controller.pem";

  private final HostAndPort service;
  private final PrivateKey key;
  private volatile Optional<HostAndPort> lastAddress = Optional.empty();

  ProxyLink(HostAndPort service, PrivateKey key) {
    this.service = service;
    this.key = key;
  }

  /** The proxy's pods mount the ConfigMap, and start once it has this key. */
  static void publish(KubernetesClient client, String configMap, X509Certificate certificate) {
    client
        .configMaps()
        .withName(configMap)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            client
                .getKubernetesSerialization()
                .asJson(Map.of("data", Map.of(KEY, Pem.of(certificate)))));
  }

  Egress egress(SandboxDriver.Request request, String url) throws JobFailure {
    Grant application =
        EgressGrants.forApplication(
            request.profile(), request.name(), request.deadline().plus(SandboxPods.GRACE));
    return Egress.newBuilder()
        .setProxy(address().toString())
        .setGrant(Grants.sign(application, key))
        .setCheckoutGrant(
            Grants.sign(EgressGrants.forCheckout(request.profile(), application, url), key))
        .build();
  }

  /**
   * By number, since a sandbox's name servers may not know the cluster. A Service keeps its
   * address, so the last one serves while DNS is down.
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
