package dev.postern.gateway.tunnel;

import dev.postern.gateway.access.Runner;
import io.grpc.Status;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The runners that are connected to this process. */
public final class Connections {
  private final Map<String, Connection> byRunner = new ConcurrentHashMap<>();

  public boolean isOnline(String tenant, String pool) {
    return byRunner.values().stream()
        .map(Connection::runner)
        .anyMatch(runner -> runner.tenant().equals(tenant) && runner.pool().equals(pool));
  }

  /** Returns the runner's earlier stream, which the caller must end. */
  Optional<Connection> add(Connection connection) {
    return Optional.ofNullable(byRunner.put(connection.runner().id(), connection));
  }

  void remove(Connection connection) {
    byRunner.remove(connection.runner().id(), connection);
  }

  List<Connection> all() {
    return List.copyOf(byRunner.values());
  }

  void end(Runner runner, Status reason) {
    Optional.ofNullable(byRunner.get(runner.id()))
        .ifPresent(connection -> connection.close(reason));
  }

  public int count() {
    return byRunner.size();
  }
}
