package dev.postern.gateway;

import com.google.common.net.HostAndPort;
import dev.postern.gateway.access.ApiTokens;
import dev.postern.gateway.access.CallerAuthentication;
import dev.postern.gateway.access.EnrolmentEndpoint;
import dev.postern.gateway.access.Enrolments;
import dev.postern.gateway.access.RunnerAuthentication;
import dev.postern.gateway.api.GrpcApi;
import dev.postern.gateway.api.RestApi;
import dev.postern.gateway.jobs.JobStore;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.gateway.jobs.Leases;
import dev.postern.gateway.jobs.Retention;
import dev.postern.gateway.tunnel.Connections;
import dev.postern.gateway.tunnel.Dispatcher;
import dev.postern.gateway.tunnel.TunnelEndpoint;
import dev.postern.support.Causes;
import dev.postern.support.InvalidInputException;
import dev.postern.support.http.HttpListener;
import dev.postern.support.http.Monitor;
import dev.postern.support.pki.Identity;
import dev.postern.support.pki.Tls;
import io.grpc.Server;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.netty.NettyServerBuilder;
import io.netty.handler.ssl.ClientAuth;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A running gateway. */
public final class Gateway implements AutoCloseable {
  private final GatewayData data;
  private final ApiTokens tokens;
  private final Enrolments enrolments;
  private final Dispatcher dispatcher;
  private final Server grpc;
  private final HttpListener http;
  private final Monitor monitor;

  private Gateway(
      GatewayConfig config,
      GatewayData data,
      InstantSource clock,
      List<ServerInterceptor> observers)
      throws IOException {
    this.data = data;
    tokens = new ApiTokens(data.database(), clock);
    enrolments = new Enrolments(data.database(), data.authority(), clock);
    JobStore store = new JobStore(data.database(), data.secrets());
    Leases leases = new Leases(store, data.blobs(), config.lease(), clock);
    Connections connections = new Connections();
    Jobs jobs = new Jobs(store, data.blobs(), connections::isOnline, config.queueTimeout(), clock);
    Identity identity = data.authority().server(config.hostNames());

    InetSocketAddress tunnel = resolve(config.tunnelListen());
    InetSocketAddress rest = resolve(config.listen());
    NettyServerBuilder listener = NettyServerBuilder.forAddress(tunnel);
    observers.forEach(listener::intercept);
    grpc =
        listener
            // Enrolment and the caller's API need no certificate; the tunnel's interceptor does.
            .sslContext(
                Tls.grpcServer(identity, data.authority().certificate(), ClientAuth.OPTIONAL))
            .executor(Thread::startVirtualThread)
            .maxInboundMessageSize(8 << 20)
            .maxConcurrentCallsPerConnection(1000)
            .addService(new EnrolmentEndpoint(enrolments))
            .addService(
                ServerInterceptors.intercept(
                    new TunnelEndpoint(
                        connections,
                        leases,
                        store.dispatchable(),
                        data.blobs(),
                        enrolments,
                        config.heartbeat()),
                    new RunnerAuthentication(enrolments)))
            .addService(
                ServerInterceptors.intercept(new GrpcApi(jobs), new CallerAuthentication(tokens)))
            .build();
    try {
      grpc.start();
    } catch (IOException e) {
      throw new IOException("cannot listen on " + config.tunnelListen() + ": " + Causes.of(e));
    }
    boolean plain =
        config.https().isEmpty()
            && (rest.getAddress().isLoopbackAddress() || config.behindTlsProxy());
    try {
      http =
          HttpListener.start(
              config.listen(),
              plain ? Optional.empty() : Optional.of(config.https().orElse(identity)),
              new RestApi(jobs, tokens)::addTo);
    } catch (IOException e) {
      grpc.shutdownNow();
      throw e;
    }
    var meters = Monitor.newRegistry();
    meters.gauge("postern.gateway.runners", connections, Connections::count);
    List.of("queued", "running")
        .forEach(state ->
            meters.gauge("postern.gateway." + state, store, jobsStore -> jobsStore.count(state)));
    monitor = Monitor.start(config.metricsListen(), meters, () -> true);
    dispatcher =
        Dispatcher.start(
            connections,
            leases,
            store.dispatchable(),
            new Retention(store, data.blobs(), config.retention(), clock),
            config.heartbeat());
  }

  /** {@code observers} see every gRPC call and message, before authentication. */
  public static Gateway start(
      GatewayConfig config, InstantSource clock, ServerInterceptor... observers)
      throws IOException {
    GatewayData data = GatewayData.open(config.data(), clock);
    try {
      return new Gateway(config, data, clock, List.of(observers));
    } catch (IOException | RuntimeException e) {
      data.close();
      throw e;
    }
  }

  private static InetSocketAddress resolve(HostAndPort address) {
    InetSocketAddress resolved = new InetSocketAddress(address.getHost(), address.getPort());
    if (resolved.isUnresolved()) {
      throw new InvalidInputException("cannot listen on " + address + ": unknown host");
    }
    return resolved;
  }

  public URI url() {
    return http.url();
  }

  public int tunnelPort() {
    return grpc.getPort();
  }

  public ApiTokens tokens() {
    return tokens;
  }

  public Enrolments enrolments() {
    return enrolments;
  }

  @Override
  public void close() {
    dispatcher.close();
    monitor.close();
    http.close();
    try {
      grpc.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    data.close();
  }
}
