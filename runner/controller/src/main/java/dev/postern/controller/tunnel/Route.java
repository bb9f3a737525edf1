package dev.postern.controller.tunnel;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.net.HostAndPort;
import dev.postern.support.ErrorText;
import dev.postern.support.network.CorporateProxy;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * One way to get bytes to the gateway's tunnel port. What goes over it is the same mutual TLS
 * either way.
 */
interface Route extends Closeable {
  NettyChannelBuilder channel(PinnedTrust trust, Optional<Identity> identity) throws IOException;

  /** Why a connection failed, where gRPC's own error would not say. */
  String explain(Status failure);

  /** Straight there, or through a corporate proxy's CONNECT. */
  record Direct(HostAndPort gateway, Optional<CorporateProxy> proxy) implements Route {
    @Override
    public NettyChannelBuilder channel(PinnedTrust trust, Optional<Identity> identity)
        throws IOException {
      return Tls.grpcChannel(gateway, trust, identity)
          .proxyDetector(target -> {
            if (proxy.isEmpty()) {
              return null;
            }
            CorporateProxy through = proxy.get();
            return HttpConnectProxiedSocketAddress.newBuilder()
                .setTargetAddress((InetSocketAddress) target)
                .setProxyAddress(
                    new InetSocketAddress(
                        InetAddress.getAllByName(through.address().getHost())[0],
                        through.address().getPort()))
                .setUsername(Strings.emptyToNull(through.username()))
                .setPassword(through.username().isEmpty() ? null : through.password())
                .build();
          });
    }

    @Override
    public String explain(Status failure) {
      String reason =
          failure.getCause() == null
              ? requireNonNullElse(failure.getDescription(), failure.getCode().name())
              : ErrorText.of(failure.getCause());
      return reason
          .replaceFirst("(?s).*status: (\\d{3}).*", "the proxy refused ($1)")
          .replaceFirst(".*ClosedChannelException", "the connection was closed")
          .replaceFirst("(?s)^CallOptions deadline.*", "no answer in time")
          .replaceFirst("(?s)^(not an SSL/TLS record).*", "$1");
    }

    @Override
    public void close() {}

    @Override
    public String toString() {
      return gateway + proxy.map(through -> " through the proxy " + through).orElse("");
    }
  }
}
