package dev.postern.egress;

import com.google.common.net.InetAddresses;
import dev.postern.proto.egress.Grant;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.dns.DefaultDnsQuestion;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.SequentialDnsServerAddressStreamProvider;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/**
 * One DNS client, with its own cache, for each set of name servers and search domains. It asks only
 * what a grant opens.
 */
final class Resolvers implements Router.Lookup {
  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(3);

  private record Key(List<String> nameservers, List<String> searches) {}

  private final EventLoopGroup loops;
  private final int port;
  private final DnsFilter filter;

  /** Only a signed grant adds one, so there are as many as the runner has had profiles. */
  private final Map<Key, DnsNameResolver> resolvers = new ConcurrentHashMap<>();

  /** {@code port} is where name servers listen. */
  Resolvers(EventLoopGroup loops, int port, DnsFilter filter) {
    this.loops = loops;
    this.port = port;
    this.filter = filter;
  }

  @Override
  public List<InetAddress> addresses(String host, Grant grant)
      throws Refusal, InterruptedException {
    List<InetAddress> found = ask(questions(host, grant), grant, DnsNameResolver::resolveAll);
    if (found.isEmpty()) {
      throw new Refusal(Refusal.Kind.UNRESOLVED, "does not resolve at " + servers(grant));
    }
    return found;
  }

  /** Of the types that database drivers need beside addresses. The caller releases them. */
  List<DnsRecord> records(String name, DnsRecordType type, Grant grant)
      throws Refusal, InterruptedException {
    List<String> questions = questions(name, grant);
    return type.equals(DnsRecordType.SRV) || type.equals(DnsRecordType.TXT)
        ? ask(
            questions,
            grant,
            (resolver, each) -> resolver.resolveAll(new DefaultDnsQuestion(each, type)))
        : List.of();
  }

  private List<String> questions(String name, Grant grant) throws Refusal {
    List<String> questions = filter.questions(name, grant);
    if (questions.isEmpty()) {
      throw new Refusal(
          Refusal.Kind.BLOCKED,
          "is not in egress.hosts, or in the names of one of egress.services");
    }
    return questions;
  }

  private <T> List<T> ask(
      List<String> questions,
      Grant grant,
      BiFunction<DnsNameResolver, String, Future<List<T>>> query)
      throws Refusal, InterruptedException {
    DnsNameResolver resolver =
        resolvers.computeIfAbsent(
            new Key(grant.getNameserversList(), grant.getSearchesList()), this::create);
    for (String question : questions) {
      Future<List<T>> answer = query.apply(resolver, question).await();
      if (answer.isSuccess()) {
        return answer.getNow();
      }
      if (DnsNameResolver.isTransportOrTimeoutError(answer.cause())) {
        throw new Refusal(Refusal.Kind.UNREACHABLE, "got no answer from " + servers(grant));
      }
    }
    return List.of();
  }

  private static String servers(Grant grant) {
    return grant.getNameserversCount() == 0
        ? "the cluster's DNS, and dns.nameservers is not set"
        : "dns.nameservers (" + String.join(", ", grant.getNameserversList()) + ")";
  }

  private DnsNameResolver create(Key key) {
    DnsNameResolverBuilder builder =
        new DnsNameResolverBuilder(loops.next())
            .datagramChannelType(NioDatagramChannel.class)
            .socketChannelType(NioSocketChannel.class)
            .queryTimeoutMillis(QUERY_TIMEOUT.toMillis())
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
