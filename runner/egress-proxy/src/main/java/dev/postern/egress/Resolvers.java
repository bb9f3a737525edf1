package dev.postern.egress;

import com.google.common.net.InetAddresses;
import dev.postern.proto.egress.Grant;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.SequentialDnsServerAddressStreamProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One DNS client, with its own cache, for each set of name servers and search domains. */
final class Resolvers implements Router.Lookup {
  private static final Duration QUERY = Duration.ofSeconds(3);

  private record Key(List<String> nameservers, List<String> searches) {}

  private final EventLoopGroup loops;
  private final int port;

  /** Only a signed grant adds one, so there are as many as the runner has had profiles. */
  private final Map<Key, DnsNameResolver> resolvers = new ConcurrentHashMap<>();

  /** {@code port} is where name servers listen. */
  Resolvers(EventLoopGroup loops, int port) {
    this.loops = loops;
    this.port = port;
  }

  @Override
  public List<InetAddress> addresses(String host, Grant grant)
      throws Refusal, InterruptedException {
    var answer =
        resolvers
            .computeIfAbsent(
                new Key(grant.getNameserversList(), grant.getSearchesList()), this::create)
            .resolveAll(host)
            .await();
    if (!answer.isSuccess()) {
      String where =
          grant.getNameserversCount() == 0
              ? "the cluster's DNS, and dns.nameservers is not set"
              : "dns.nameservers (" + String.join(", ", grant.getNameserversList()) + ")";
      throw new Refusal(
          Refusal.Kind.UNREACHABLE,
          (DnsNameResolver.isTransportOrTimeoutError(answer.cause())
                  ? "got no answer from "
                  : "does not resolve at ")
              + where);
    }
    return answer.getNow();
  }

  private DnsNameResolver create(Key key) {
    DnsNameResolverBuilder builder =
        new DnsNameResolverBuilder(loops.next())
            .datagramChannelType(NioDatagramChannel.class)
            .socketChannelType(NioSocketChannel.class)
            .queryTimeoutMillis(QUERY.toMillis())
            .ttl(0, 60);
    if (!key.nameservers().isEmpty()) {
      builder.nameServerProvider(
          new SequentialDnsServerAddressStreamProvider(
              key.nameservers().stream()
                  .map(server -> new InetSocketAddress(InetAddresses.forString(server), port))
                  .toList()));
    }
    if (!key.nameservers().isEmpty() || !key.searches().isEmpty()) {
      builder.searchDomains(key.searches()).ndots(1);
    }
    return builder.build();
  }
}
