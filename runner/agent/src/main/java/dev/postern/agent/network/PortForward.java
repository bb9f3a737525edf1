package dev.postern.agent.network;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Joins each connection to one port of loopback with a connection to another. */
public final class PortForward {
  static final int MAX_CONNECTIONS = 1024;
  private static final InetAddress IPV4 = InetAddress.ofLiteral("127.0.0.1");
  private static final InetAddress IPV6 = InetAddress.ofLiteral("::1");

  private PortForward() {}

  /** For as long as the agent lives. */
  public static void start(int from, int to) throws IOException {
    ServerSocket listener = listen(from);
    ServerLoop.start(
        MAX_CONNECTIONS,
        () -> {
          Socket client = listener.accept();
          return () -> {
            try (client;
                Socket server = connect(to)) {
              client.setTcpNoDelay(true);
              join(client, server);
            }
          };
        });
  }

  static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, MAX_CONNECTIONS, IPV4);
  }

  /** Servers that bind "localhost" take either address, depending on the hosts file. */
  static Socket connect(int port) throws IOException {
    Socket socket;
    try {
      socket = new Socket(IPV4, port);
    } catch (ConnectException _) {
      socket = new Socket(IPV6, port);
    }
    socket.setTcpNoDelay(true);
    return socket;
  }

  /** Copies in both directions, until either end closes. */
  static void join(Socket client, Socket server) throws IOException {
    Forwarder.relay(client.getInputStream(), server);
    server.getInputStream().transferTo(client.getOutputStream());
  }
}
