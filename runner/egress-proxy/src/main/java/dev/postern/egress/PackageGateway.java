package dev.postern.egress;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.io.ByteStreams;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.document.Times;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageGrant;
import dev.postern.proto.egress.PackageHello;
import dev.postern.proto.egress.PackageRequest;
import dev.postern.support.ErrorText;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.pki.MachineRoots;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoopGroup;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves agents as packages.proto says. Until the first request it is only a listening socket, so a
 * process that installs nothing does not pay for it.
 */
public final class PackageGateway implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(PackageGateway.class);
  private static final int MAX_CONNECTIONS = 1024;

  /** For each client address, which in a cluster is one sandbox. */
  private static final int MAX_CONNECTIONS_OF_POD = 256;

  /** A grant holds the profile's CAs. */
  private static final int MAX_HELLO_BYTES = 4 << 20;

  private static final int MAX_REQUEST_BYTES = 128 << 10;
  private static final Duration HELLO_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

  private final ServerSocket listener = new ServerSocket();
  private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  private final Multiset<InetAddress> clients = ConcurrentHashMultiset.create();
  private final AtomicInteger answering = new AtomicInteger();
  private final Supplier<PackageGrants> grants;
  private final PackageStore store;
  private final Supplier<PackageCache> cache;
  private final InstantSource clock;
  private final Runnable afterClose;
  private volatile Optional<MeterRegistry> meters = Optional.empty();

  PackageGateway(
      HostAndPort address,
      Supplier<PackageGrants> grants,
      StoreConfig config,
      Supplier<RegistryClient> client,
      InstantSource clock,
      Runnable afterClose)
      throws IOException {
    this.grants = grants;
    this.clock = clock;
    this.afterClose = afterClose;
    store = new PackageStore(config.directory(), config.size(), clock);
    cache = Suppliers.memoize(() -> new PackageCache(store, client.get(), clock));
    try {
      listener.bind(new InetSocketAddress(address.getHost(), address.getPort()), MAX_CONNECTIONS);
    } catch (IOException e) {
      listener.close();
      throw new IOException("cannot listen on " + address + ": " + ErrorText.of(e));
    }
    Thread.ofPlatform().daemon().name("packages").start(this::accept);
  }

  /**
   * For sandboxes that share this machine's network. It listens on loopback, and reaches registries
   * as the machine's own tools do: by its DNS, its proxy and its CAs.
   */
  public static PackageGateway onThisMachine(
      PackageGrants grants,
      StoreConfig config,
      Map<String, String> environment,
      InstantSource clock)
      throws IOException {
    AtomicReference<Optional<EventLoopGroup>> started = new AtomicReference<>(Optional.empty());
    return new PackageGateway(
        HostAndPort.fromParts("127.0.0.1", 0),
        () -> grants,
        config,
        () -> {
          EventLoopGroup loops = EgressProxy.newLoops();
          started.set(Optional.of(loops));
          return new RegistryClient(
              loops,
              new Router(
                  ProxyChooser.from(environment),
                  PackageGateway::lookUp,
                  (_, _) -> Optional.empty()),
              roots(environment));
        },
        clock,
        () ->
            started
                .get()
                .ifPresent(loops -> {
                  var _ = loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
                }));
  }

  private static List<InetAddress> lookUp(String host, Grant grant) throws Refusal {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException _) {
      throw new Refusal(Refusal.Kind.UNRESOLVED, "does not resolve");
    }
  }

  static String roots(Map<String, String> environment) {
    try {
      return MachineRoots.ofAllTools(environment);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public HostAndPort address() {
    return HostAndPort.fromParts(
        listener.getInetAddress().getHostAddress(), listener.getLocalPort());
  }

  public void reportTo(MeterRegistry registry) {
    registry.gauge("postern.packages.stored.bytes", store, PackageStore::used);
    meters = Optional.of(registry);
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket agent = listener.accept();
        InetAddress from = agent.getInetAddress();
        if (connections.size() >= MAX_CONNECTIONS
            || (!from.isLoopbackAddress() && clients.count(from) >= MAX_CONNECTIONS_OF_POD)) {
          count("busy");
          agent.close();
        } else {
          connections.add(agent);
          clients.add(from);
          Thread.startVirtualThread(() -> serve(agent, from));
        }
      } catch (IOException _) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
      }
    }
  }

  private void serve(Socket agent, InetAddress from) {
    try (agent) {
      agent.setTcpNoDelay(true);
      agent.setKeepAlive(true);
      agent.setSoTimeout((int) HELLO_TIMEOUT.toMillis());
      InputStream in = new BufferedInputStream(agent.getInputStream());
      var out =
          new DataOutputStream(
              new BufferedOutputStream(agent.getOutputStream(), PackageReply.PART_BYTES + 4096));
      PackageHello hello = PackageHello.parseDelimitedFrom(ByteStreams.limit(in, MAX_HELLO_BYTES));
      if (hello == null) {
        return;
      }
      Optional<PackageGrant> grant = grants.get().open(hello.getGrant());
      agent.setSoTimeout((int) IDLE_TIMEOUT.toMillis());
      while (!listener.isClosed()) {
        var request = PackageRequest.parseDelimitedFrom(ByteStreams.limit(in, MAX_REQUEST_BYTES));
        if (request == null) {
          return;
        }
        answer(grant, request, new PackageReply(out, request.getHead()));
      }
    } catch (IOException | InterruptedException _) {
      // The agent tells its tool, and connects again for the next request.
    } catch (RuntimeException e) {
      LOG.error("A request for a package failed", e);
    } finally {
      connections.remove(agent);
      clients.remove(from);
    }
  }

  private void answer(Optional<PackageGrant> grant, PackageRequest request, PackageReply reply)
      throws IOException, InterruptedException {
    answering.incrementAndGet();
    try {
      PackageGrant valid =
          grant
              .filter(each ->
                  clock.instant().isBefore(Times.toInstant(each.getEgress().getExpiresAt())))
              .orElseThrow(() ->
                  new Refusal(
                      Refusal.Kind.UNAUTHORISED,
                      "Asked for with a grant that has expired or is not this runner's"));
      count(Ascii.toLowerCase(cache.get().answer(valid, request, reply).name()));
    } catch (Refusal e) {
      // Not which package, since a job's text reaches no log that the gate does not see.
      LOG.info(
          "{} got no package: {}{}",
          grant.map(each -> each.getEgress().getSandbox()).orElse("A client with no grant"),
          e.server().map(server -> server + " ").orElse(""),
          e.reason());
      count(Ascii.toLowerCase(e.kind().name()));
      reply.refuse(e);
    } finally {
      answering.decrementAndGet();
    }
  }

  private void count(String result) {
    meters.ifPresent(
        open -> open.counter("postern.packages.requests", "result", result).increment());
  }

  /** Takes no more requests. Those that are under way go on. */
  void stopListening() throws IOException {
    listener.close();
  }

  int answering() {
    return answering.get();
  }

  @Override
  public void close() throws IOException {
    stopListening();
    for (Socket agent : connections) {
      agent.close();
    }
    afterClose.run();
  }
}
