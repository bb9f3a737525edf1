package dev.postern.egress;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.support.ErrorText;
import dev.postern.support.http.MetricsServer;
import dev.postern.support.network.Grants;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.network.ResolvConf;
import dev.postern.support.pki.Pem;
import dev.postern.support.storage.TextFiles;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.PublicKey;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A running proxy. */
public final class EgressProxy implements Closeable {
  /** For each client address, which is one sandbox. */
  static final int MAX_CONNECTIONS = 1024;

  private static final int DNS_PORT = 53;
  private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(25);

  /** Keys are read again now and then, since a runner that lost its volume has new ones. */
  private static final Duration KEY_LIFETIME = Duration.ofSeconds(5);

  private static final int MAX_KEY_BYTES = 1024;

  private final EventLoopGroup loops;
  private final Multiset<InetAddress> clients = ConcurrentHashMultiset.create();
  private final Channel listener;
  private final Optional<PackageGateway> packages;
  private final Closeable metrics;

  EgressProxy(
      ProxyConfig config,
      EventLoopGroup loops,
      Router router,
      DnsLookups lookups,
      InstantSource clock)
      throws IOException {
    this.loops = loops;
    Supplier<PublicKey> key =
        Suppliers.memoizeWithExpiration(
            () -> Pem.certificates(config.authority()).getFirst().getPublicKey(), KEY_LIFETIME);
    var _ = key.get();
    PrometheusMeterRegistry meters = MetricsServer.newRegistry();
    meters.gauge("postern.proxy.connections", clients, Multiset::size);
    var dependencies =
        new ProxyConnection.Dependencies(
            token -> Grants.verify(token, key.get(), clock.instant()),
            router,
            lookups,
            Collections.newSetFromMap(
                CacheBuilder.newBuilder()
                    .maximumSize(10_000)
                    .expireAfterWrite(Duration.ofHours(1))
                    .<String, Boolean>build()
                    .asMap()),
            meters,
            clock);
    // The probe port opens first, or a sandbox could mistake its silence for a NetworkPolicy.
    if (config.probeListen().isPresent()) {
      var _ =
          listen(
              config.probeListen().get(),
              client -> {
                var _ = client.close();
              });
    }
    packages =
        config.packages().isPresent()
            ? Optional.of(servePackages(config.packages().get(), router, clock))
            : Optional.empty();
    packages.ifPresent(gateway -> gateway.reportTo(meters));
    listener = listen(config.listen(), client -> admit(client, dependencies));
    metrics = MetricsServer.start(config.metricsListen(), meters, listener::isActive, List::of);
  }

  private PackageGateway servePackages(
      ProxyConfig.Packages config, Router router, InstantSource clock) throws IOException {
    Supplier<PackageGrants> grants =
        Suppliers.memoizeWithExpiration(
            () -> new PackageGrants(TextFiles.read(config.key(), MAX_KEY_BYTES).strip()),
            KEY_LIFETIME);
    var _ = grants.get();
    return new PackageGateway(
        config.listen(),
        grants,
        config.store(),
        () -> new RegistryClient(loops, router, PackageGateway.roots(System.getenv())),
        clock,
        () -> {});
  }

  private Channel listen(HostAndPort address, Consumer<SocketChannel> serve) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel client) {
                    serve.accept(client);
                  }
                })
            .bind(address.getHost(), address.getPort())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException("cannot listen on " + address + ": " + ErrorText.of(bound.cause()));
    }
    return bound.channel();
  }

  private void admit(SocketChannel client, ProxyConnection.Dependencies dependencies) {
    InetAddress from = client.remoteAddress().getAddress();
    int others = clients.add(from, 1);
    client.closeFuture().addListener(_ -> clients.remove(from));
    if (others < 2 * MAX_CONNECTIONS) {
      ProxyConnection.begin(dependencies, client, others < MAX_CONNECTIONS);
    } else {
      var _ = client.close();
    }
  }

  public static EgressProxy start(ProxyConfig config, InstantSource clock) throws IOException {
    EventLoopGroup loops = newLoops();
    var resolvers =
        new Resolvers(loops, DNS_PORT, new DnsFilter(ResolvConf.read().clusterDomain()));
    return new EgressProxy(
        config,
        loops,
        new Router(config.chooser(), resolvers, AddressRules::reasonToRefuse),
        new DnsLookups(resolvers),
        clock);
  }

  static EventLoopGroup newLoops() {
    return new MultiThreadIoEventLoopGroup(
        new DefaultThreadFactory("proxy", true), NioIoHandler.newFactory());
  }

  public int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  private boolean isBusy() {
    return !clients.isEmpty() || packages.filter(gateway -> gateway.answering() > 0).isPresent();
  }

  /** Lets downloads finish, for as long as a pod's usual grace allows. */
  @Override
  public void close() throws IOException {
    listener.close().awaitUninterruptibly();
    if (packages.isPresent()) {
      packages.get().stopListening();
    }
    for (long start = System.nanoTime();
        isBusy() && System.nanoTime() - start < SHUTDOWN_GRACE.toNanos(); ) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
    if (packages.isPresent()) {
      packages.get().close();
    }
    metrics.close();
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
