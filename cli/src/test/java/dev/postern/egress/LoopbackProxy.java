package dev.postern.egress;

import com.google.common.net.HostAndPort;
import dev.postern.support.network.ProxyChooser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** The real proxy, except that it leads only to loopback, where a test's servers are. */
public final class LoopbackProxy {
  private LoopbackProxy() {}

  public static EgressProxy start(Path controllerCertificate) throws IOException {
    var direct = new ProxyChooser(Optional::empty, Optional::empty, List.of());
    var loops = EgressProxy.newLoops();
    return new EgressProxy(
        new ProxyConfig(
            HostAndPort.fromParts("127.0.0.1", 0),
            Optional.empty(),
            Optional.empty(),
            controllerCertificate,
            Optional.empty(),
            direct),
        loops,
        new Router(
            direct,
            (_, _) -> {
              throw new Refusal(Refusal.Kind.BLOCKED, "has no alias");
            },
            (address, _) -> Optional.of("is not local").filter(_ -> !address.isLoopbackAddress())),
        new DnsLookups(new Resolvers(loops, 0, new DnsFilter("cluster.local"))),
        InstantSource.system());
  }
}
