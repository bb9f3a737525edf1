package dev.postern.controller.scripted;

import com.google.common.net.HostAndPort;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxDriver.State;
import dev.postern.proto.Check;
import dev.postern.proto.Isolation;
import dev.postern.proto.Request;
import dev.postern.proto.Waiting;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Finished;
import dev.postern.support.Signal;
import dev.postern.support.job.JobFailure;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Tls;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.KeyFiles;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Each fake sandbox is a directory, so that it outlives a killed controller as a pod does. */
final class ScriptedDriver implements SandboxDriver {
  private final Path root;
  private final SslContext tls;
  private final Map<String, Server> agents = new ConcurrentHashMap<>();
  private final Signal changes = new Signal();

  ScriptedDriver(Path data, CertificateAuthority controller) throws IOException {
    root = Files.createDirectories(data.resolve("sandboxes"));
    tls =
        Tls.grpcServer(
            CertificateAuthority.readOrCreate(
                    new KeyFiles(data, Optional.empty(), ""),
                    "agents.key",
                    "agents",
                    InstantSource.system())
                .server(List.of()),
            List.of(controller.certificate()),
            ClientAuth.REQUIRE);
  }

  @Override
  public Isolation isolation() {
    return Isolation.ISOLATION_NONE;
  }

  @Override
  public Assignment equip(Assignment assignment, Request request) {
    return assignment;
  }

  @Override
  public Optional<Waiting> create(Request request) {
    root.resolve(request.name()).toFile().mkdir();
    return Optional.empty();
  }

  @Override
  public State observe(String name) {
    return !Files.exists(root.resolve(name))
        ? new State.Lost("It was removed.")
        : new State.Ready(
            HostAndPort.fromParts("127.0.0.1", agents.computeIfAbsent(name, this::serve).getPort()),
            Optional.empty());
  }

  private Server serve(String name) {
    try {
      return NettyServerBuilder.forAddress(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
          .sslContext(tls)
          .executor(Thread::startVirtualThread)
          .addService(new ScriptedAgent(root.resolve(name)))
          .build()
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Optional<JobFailure> causeOf(String name, Finished finished) {
    return Optional.empty();
  }

  @Override
  public Signal changes() {
    return changes;
  }

  @Override
  public void remove(String name) throws IOException {
    Optional.ofNullable(agents.remove(name)).ifPresent(Server::shutdownNow);
    Directories.delete(root.resolve(name));
  }

  @Override
  public List<String> names() throws IOException {
    return Directories.list(root).stream().map(path -> path.getFileName().toString()).toList();
  }

  @Override
  public List<Check> check(boolean runsImages) {
    return List.of();
  }

  @Override
  public void close() {}
}
