package dev.postern.gateway.tunnel;

import dev.postern.support.stream.WebSockets;
import io.javalin.config.RoutesConfig;
import io.javalin.websocket.WsContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.websocket.api.Callback;

/**
 * Relays a WebSocket on the HTTPS port to the tunnel's port. It carries bytes only: the runner's
 * own TLS goes through it unopened.
 */
public final class WebSocketTunnel {
  private static final int MAX_OPEN = 10_000;

  /** Longer than any heartbeat, and than gRPC's own pings. */
  private static final Duration IDLE = Duration.ofMinutes(15);

  private final InetSocketAddress tunnel;
  private final Map<String, Socket> open = new ConcurrentHashMap<>();

  public WebSocketTunnel(InetSocketAddress listening) {
    tunnel =
        listening.getAddress().isAnyLocalAddress()
            ? new InetSocketAddress(InetAddress.getLoopbackAddress(), listening.getPort())
            : listening;
  }

  public void addTo(RoutesConfig routes) {
    routes.ws(
        WebSockets.PATH,
        socket -> {
          socket.onConnect(this::connect);
          socket.onBinaryMessage(message -> pass(message, message.data()));
          socket.onClose(this::end);
          socket.onError(this::end);
        });
  }

  private void connect(WsContext outside) throws IOException {
    if (open.size() >= MAX_OPEN) {
      outside.closeSession(1013, "the limit is " + MAX_OPEN + " connections");
      return;
    }
    Socket inside = new Socket(tunnel.getAddress(), tunnel.getPort());
    inside.setTcpNoDelay(true);
    open.put(outside.sessionId(), inside);
    outside.session.setIdleTimeout(IDLE);
    Thread.startVirtualThread(() -> {
      WebSockets.pump(
          inside,
          bytes -> Callback.Completable.with(sent -> outside.session.sendBinary(bytes, sent)));
      outside.closeSession();
    });
  }

  /** Blocks while gRPC is not reading, which holds back the WebSocket too. */
  private void pass(WsContext outside, ByteBuffer bytes) {
    Socket inside = open.get(outside.sessionId());
    if (inside == null || !WebSockets.write(bytes, inside)) {
      outside.closeSession();
    }
  }

  private void end(WsContext outside) throws IOException {
    Socket inside = open.remove(outside.sessionId());
    if (inside != null) {
      inside.close();
    }
  }
}
