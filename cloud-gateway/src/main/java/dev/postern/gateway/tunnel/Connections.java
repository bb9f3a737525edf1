package dev.postern.gateway.tunnel;

import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The runners' streams in this process. */
public final class Connections {
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();

  void add(Connection connection) {
    open.add(connection);
  }

  void remove(Connection connection) {
    open.remove(connection);
  }

  List<Connection> all() {
    return List.copyOf(open);
  }

  public int count() {
    return open.size();
  }

  public void endSilent(Duration limit) {
    all().forEach(connection -> connection.closeIfSilentFor(limit));
  }

  public void endAll(Status reason) {
    all().forEach(connection -> connection.close(reason));
  }
}
