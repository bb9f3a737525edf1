package dev.postern.controller.sandbox.local;

import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Times;
import dev.postern.egress.PackageGateway;
import dev.postern.egress.StoreConfig;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageAccess;
import dev.postern.support.Ids;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.network.ProxyChooser;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;

/** The package gateway of a local runner, which runs in the controller's process. */
final class LocalPackages implements Closeable {
  /** Local sandboxes end with this process, so the key may too. */
  private final PackageGrants grants = new PackageGrants(Ids.secret());

  private final PackageGateway gateway;
  private final boolean caches;

  LocalPackages(StoreConfig store, ProcessContext process) throws IOException {
    gateway = PackageGateway.onThisMachine(grants, store, process.environment(), process.clock());
    caches = store.size() > 0 && canUseProxy(process.environment());
  }

  /** Tools may know kinds of proxy that the gateway does not, such as SOCKS. */
  private static boolean canUseProxy(Map<String, String> environment) {
    try {
      ProxyChooser chooser = ProxyChooser.from(environment);
      var _ = chooser.secure().get();
      var _ = chooser.plain().get();
      return true;
    } catch (InvalidInputException _) {
      return false;
    }
  }

  /** Tools go to the registries themselves if the gateway would do nothing for them. */
  Assignment equip(Assignment assignment, SandboxDriver.Request request) {
    Grant anywhere =
        Grant.newBuilder()
            .setSandbox(request.name())
            .setExpiresAt(Times.toProto(request.deadline()))
            .setAnyServer(true)
            .build();
    PackageAccess access =
        grants
            .issue(assignment, request.profile().name(), anywhere, _ -> true)
            .addGateways(gateway.address().toString())
            .build();
    return caches || assignment.getOffline() || !access.getGrantWithSecrets().isEmpty()
        ? assignment.toBuilder().setPackages(access).build()
        : assignment.toBuilder().clearPackages().build();
  }

  void reportTo(MeterRegistry meters) {
    gateway.reportTo(meters);
  }

  @Override
  public void close() throws IOException {
    gateway.close();
  }
}
