package dev.postern.gateway;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.CallerAuthentication;
import dev.postern.gateway.access.Callers;
import dev.postern.gateway.access.CiCallers;
import dev.postern.gateway.access.EnrolmentEndpoint;
import dev.postern.gateway.access.ProviderSignIns;
import dev.postern.gateway.access.ReceiptSigner;
import dev.postern.gateway.access.RunnerAuthentication;
import dev.postern.gateway.access.Runners;
import dev.postern.gateway.access.ServerIdentity;
import dev.postern.gateway.access.SignIns;
import dev.postern.gateway.access.Tokens;
import dev.postern.gateway.api.AdminRoutes;
import dev.postern.gateway.api.GrpcApi;
import dev.postern.gateway.api.JobRoutes;
import dev.postern.gateway.api.RepositoryRoutes;
import dev.postern.gateway.api.RestApi;
import dev.postern.gateway.artifacts.BlobStore;
import dev.postern.gateway.artifacts.Blobs;
import dev.postern.gateway.artifacts.Snapshots;
import dev.postern.gateway.dashboard.Dashboard;
import dev.postern.gateway.dashboard.JobPages;
import dev.postern.gateway.dashboard.RepositoryPages;
import dev.postern.gateway.dashboard.RunnerPages;
import dev.postern.gateway.github.GitHubApp;
import dev.postern.gateway.jobs.ArtifactRequests;
import dev.postern.gateway.jobs.Downloads;
import dev.postern.gateway.jobs.JobStore;
import dev.postern.gateway.jobs.JobTelemetry;
import dev.postern.gateway.jobs.Jobs;
import dev.postern.gateway.jobs.Leases;
import dev.postern.gateway.jobs.QueueReasons;
import dev.postern.gateway.jobs.Retention;
import dev.postern.gateway.jobs.Sessions;
import dev.postern.gateway.jobs.Submissions;
import dev.postern.gateway.repositories.Repositories;
import dev.postern.gateway.tunnel.Connection;
import dev.postern.gateway.tunnel.Connections;
import dev.postern.gateway.tunnel.Dispatcher;
import dev.postern.gateway.tunnel.TunnelEndpoint;
import dev.postern.gateway.tunnel.WebSocketTunnel;
import dev.postern.gateway.webhooks.WebhookQueue;
import dev.postern.gateway.webhooks.WebhookSender;
import dev.postern.support.ErrorText;
import dev.postern.support.PeriodicTasks;
import dev.postern.support.Watchdog;
import dev.postern.support.database.Database;
import dev.postern.support.http.HttpListener;
import dev.postern.support.http.MetricsServer;
import dev.postern.support.http.Rest;
import dev.postern.support.network.ProxyChooser;
import dev.postern.support.oidc.ProviderSignIn;
import dev.postern.support.storage.DirectoryLock;
import dev.postern.support.storage.PrivateFiles;
import dev.postern.support.tracing.Tracing;
import io.grpc.Server;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A running gateway, which is one replica of any number on PostgreSQL. */
public final class Gateway implements Closeable {
  private final Closer closer;
  private final GatewayData data;
  private final Server grpc;
  private final HttpListener http;
  private volatile boolean ready = true;

  private Gateway(
      Closer closer, GatewayConfig config, InstantSource clock, List<ServerInterceptor> observers)
      throws IOException {
    this.closer = closer;
    closer.register(
        DirectoryLock.tryLock(PrivateFiles.directory(config.data()).resolve(GatewayData.LOCK), true)
            .orElseThrow(
                () -> new IOException("a backup is being restored into " + config.data())));
    data = GatewayData.open(config, clock);
    closer.register(data::close);
    Database database = data.database();
    var meters = MetricsServer.newRegistry();
    Tracing tracing = Tracing.from(System.getenv(), "postern-gateway");
    closer.register(tracing::close);
    if (database.isShared() && config.storage().bucket().isEmpty()) {
      data.requireOwnVolume(config.data());
    }
    BlobStore blobStore = closer.register(GatewayData.blobStore(config));
    Path spool = PrivateFiles.directory(config.data().resolve("uploads"));
    Blobs blobs = new Blobs(database, blobStore, spool);
    Snapshots snapshots = new Snapshots(database, blobStore, spool, clock);
    WebhookQueue webhooks = new WebhookQueue(database, data.tenants(), data.notifier(), clock);
    JobStore store =
        new JobStore(
            database,
            data.secrets(),
            data.notifier(),
            webhooks,
            new JobTelemetry(meters, tracing, clock));
    Runners runners = data.runners(config, clock);
    Leases leases = new Leases(store, blobs, data.tenants(), runners, config.lease(), clock);
    Repositories repositories = new Repositories(database, data.secrets(), data.tenants());
    Jobs jobs =
        new Jobs(
            store,
            new Submissions(
                store, snapshots, data.tenants(), repositories, config.queueTimeout(), clock),
            new QueueReasons(store, runners, data.tenants()),
            data.notifier(),
            clock);
    Downloads downloads = new Downloads(jobs, blobs, data.secrets(), config.publicUrl(), clock);
    Sessions sessions = new Sessions(store, data.notifier());
    ArtifactRequests requests = new ArtifactRequests(store, jobs, data.tenants(), clock);
    ProxyChooser proxies = ProxyChooser.from(System.getenv());
    ProviderSignIns people = new ProviderSignIns(database, config.signIn(), clock);
    Callers callers =
        new Callers(
            data.tokens(),
            people,
            new CiCallers(data.tokens(), config.publicUrl(), proxies, clock),
            data.tenants(),
            clock);
    Optional<GitHubApp> github =
        config
            .github()
            .map(app ->
                closer.register(
                    new GitHubApp(
                        app,
                        data.accounts(),
                        data.tenants(),
                        jobs,
                        store.checks(),
                        config.publicUrl().orElseThrow(),
                        clock)));
    Connections connections = new Connections();

    ServerIdentity identity = new ServerIdentity(data.authorities(), config.hostNames());
    HealthStatusManager health = new HealthStatusManager();
    NettyServerBuilder listener = NettyServerBuilder.forAddress(resolve(config.tunnelListen()));
    observers.forEach(listener::intercept);
    grpc =
        listener
            .sslContext(identity.forGrpc())
            .executor(Thread::startVirtualThread)
            .maxInboundMessageSize(8 << 20)
            .maxConcurrentCallsPerConnection(1000)
            .handshakeTimeout(20, TimeUnit.SECONDS)
            // Frees what a peer that vanished has left open. Runners send no pings of their own.
            .keepAliveTime(2, TimeUnit.MINUTES)
            .permitKeepAliveTime(10, TimeUnit.SECONDS)
            .addService(health.getHealthService())
            .addService(ProtoReflectionServiceV1.newInstance())
            .addService(
                EnrolmentEndpoint.limited(
                    new EnrolmentEndpoint(runners, data.tokens(), data.authorities()), clock))
            .addService(
                ServerInterceptors.intercept(
                    new TunnelEndpoint(
                        new Connection.Dependencies(
                            connections,
                            leases,
                            runners,
                            data.notifier(),
                            new ReceiptSigner(data.authorities(), clock),
                            config.heartbeat()),
                        blobs,
                        snapshots,
                        github.map(GitHubApp::gitTokens)),
                    new RunnerAuthentication(runners)))
            .addService(
                ServerInterceptors.intercept(
                    new GrpcApi(jobs, sessions, downloads, snapshots, requests, callers),
                    new CallerAuthentication(callers)))
            .build();
    try {
      grpc.start();
    } catch (IOException e) {
      throw new IOException("cannot listen on " + config.tunnelListen() + ": " + ErrorText.of(e));
    }
    closer.register(() -> stop(connections));

    boolean plain =
        config.https().isEmpty()
            && (resolve(config.listen()).getAddress().isLoopbackAddress()
                || config.behindTlsProxy());
    RestApi rest =
        new RestApi(
            Stream.of(
                    new JobRoutes(jobs, sessions, downloads, snapshots, requests, callers).all(),
                    new RepositoryRoutes(repositories, callers).all(),
                    new AdminRoutes(
                            callers,
                            data.tenants(),
                            data.tokens(),
                            runners,
                            data.authorities(),
                            data.accounts())
                        .all())
                .flatMap(List::stream)
                .toList());
    Dashboard dashboard =
        new Dashboard(
            new SignIns(database, data.tokens(), people, clock),
            callers,
            config.publicUrl(),
            !plain || config.behindTlsProxy());
    http =
        HttpListener.start(
            config.listen(),
            plain ? Optional.empty() : Optional.of(config.https().orElse(identity.current())),
            routes -> {
              routes.after(context ->
                  GatewayGauges.requests(meters, context.statusCode() / 100).increment());
              rest.addTo(routes);
              dashboard.addTo(routes);
              config
                  .signIn()
                  .ifPresent(signIn ->
                      new ProviderSignIn(
                              signIn.provider(),
                              config.publicUrl().orElseThrow(),
                              data.secrets(),
                              dashboard,
                              proxies,
                              clock)
                          .addTo(routes));
              new JobPages(dashboard, jobs, downloads, requests, data.tenants()).addTo(routes);
              new RepositoryPages(dashboard, repositories, data.accounts(), data.tenants())
                  .addTo(routes);
              new RunnerPages(
                      dashboard,
                      data.tenants(),
                      runners,
                      data.tokens(),
                      config.install(),
                      grpc.getPort(),
                      github.isPresent())
                  .addTo(routes);
              github.ifPresent(app -> app.addTo(routes));
              Rest.onError(routes, dashboard::explain);
              new WebSocketTunnel((InetSocketAddress) grpc.getListenSockets().getFirst())
                  .addTo(routes);
            });
    closer.register(http::close);

    GatewayGauges.register(meters, store, connections, () -> ready, clock);
    MetricsServer.watchDisk(meters, "postern.gateway", config.data());
    Watchdog watchdog = closer.register(Watchdog.start(Ticker.systemTicker()));
    closer.register(
        MetricsServer.start(config.metricsListen(), meters, () -> ready, watchdog::stalled));

    PeriodicTasks tasks = closer.register(new PeriodicTasks(watchdog));
    // Only SQLite is probed, since a restart would not end an outage of PostgreSQL.
    if (!data.database().isShared()) {
      tasks.require("use the database", data.database()::probe);
    }
    tasks.keepRunning("listen to the database", data.notifier()::listen);
    tasks.keepRunning(
        "dispatch", new Dispatcher(connections, runners, leases, data.notifier())::run);
    tasks.keepRunning(
        "call webhooks",
        new WebhookSender(
                webhooks, data.tenants(), data.notifier(), proxies, config.authorities(), clock)
            ::run);
    tasks.every(
        Duration.ofSeconds(1), "end silent streams", () -> connections.endSilent(config.silence()));
    github.ifPresent(app -> app.start(tasks));
    tasks.every(Duration.ofSeconds(1), "expire leases", leases::expire);
    tasks.every(
        Duration.ofSeconds(2),
        "expire what retired runners held",
        leases::expireHeldAtRevokedRunners);
    config
        .storage()
        .backups()
        .ifPresent(schedule ->
            schedule.start(
                "gateway",
                data.id(),
                GatewayBackup.of(
                    config, System.getenv(), config.storage().backupsHaveArtifacts(), clock),
                tasks,
                meters,
                clock));
    tasks.everySlow(
        Duration.ofSeconds(2),
        "delete old jobs",
        new Retention(store, blobs, data.tenants(), config.retention(), clock)::deleteDue);
    tasks.everySlow(Duration.ofSeconds(5), "delete old snapshots", snapshots::deleteDue);
    tasks.everySlow(
        Duration.ofHours(1),
        "delete abandoned uploads",
        () -> blobs.deleteUploadsBefore(clock.instant().minus(Duration.ofDays(1))));
    tasks.every(
        Duration.ofSeconds(1),
        "read the CA",
        () -> {
          boolean reached = false;
          try {
            if (identity.refresh()) {
              http.present(config.https().orElse(identity.current()));
              // Runners learn of the new CA as they connect.
              connections.endAll(
                  Status.UNAVAILABLE.withDescription("the gateway's CA has changed"));
            }
            reached = true;
          } finally {
            // This task reads the database every second, so it also decides readiness.
            ready = reached;
            health.setStatus(
                HealthStatusManager.SERVICE_NAME_ALL_SERVICES,
                reached ? ServingStatus.SERVING : ServingStatus.NOT_SERVING);
          }
        });
  }

  /** {@code observers} see every gRPC call and message, before authentication. */
  public static Gateway start(
      GatewayConfig config, InstantSource clock, ServerInterceptor... observers)
      throws IOException {
    Closer closer = Closer.create();
    try {
      return new Gateway(closer, config, clock, List.of(observers));
    } catch (IOException | RuntimeException e) {
      closer.close();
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

  public Tokens tokens() {
    return data.tokens();
  }

  /** GOAWAY first, so that runners come back to another replica. */
  private void stop(Connections connections) {
    grpc.shutdown();
    connections.endAll(Status.UNAVAILABLE.withDescription("the gateway is stopping"));
    try {
      grpc.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}
