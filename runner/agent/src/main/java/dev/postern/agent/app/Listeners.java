package dev.postern.agent.app;

import com.google.common.net.HostAndPort;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * How a healthy application listens.
 *
 * @param port where it is reviewed
 * @param https whether that port speaks TLS
 * @param redirecting the application's own port, if that only redirects to this one or is behind a
 *     router
 * @param several whether it had more than one port open
 * @param isOpen whether one of its processes has a port open now
 */
public record Listeners(
    int port, boolean https, Optional<Integer> redirecting, boolean several, IntPredicate isOpen) {
  /** One port, in plain HTTP. */
  public static Listeners plain(int port) {
    return new Listeners(port, false, Optional.empty(), false, _ -> false);
  }

  public String originAt(String host) {
    return (https ? "https://" : "http://") + HostAndPort.fromParts(host, port);
  }
}
