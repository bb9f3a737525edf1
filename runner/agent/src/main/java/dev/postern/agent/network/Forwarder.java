package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLContext;

/**
 * The proxy that the sandbox's tools are given, on loopback. It adds the grant, and sees each
 * refusal.
 */
final class Forwarder {
  private static final int MAX_CONNECTIONS = 1024;
  private static final HttpHead ESTABLISHED =
      new HttpHead(List.of("HTTP/1.1 200 Connection established"));

  private final ServerSocket listener =
      new ServerSocket(0, MAX_CONNECTIONS, InetAddress.ofLiteral("127.0.0.1"));
  private final Semaphore room = new Semaphore(MAX_CONNECTIONS);
  private final ProxyClient uplink;
  private final ClientCertificates certificates;
  private final Refusals refusals;

  Forwarder(ProxyClient uplink, ClientCertificates certificates, Refusals refusals)
      throws IOException {
    this.uplink = uplink;
    this.certificates = certificates;
    this.refusals = refusals;
  }

  void close() throws IOException {
    listener.close();
  }

  /** Serves until it is closed. */
  HostAndPort start() {
    Thread.startVirtualThread(() -> {
      while (!listener.isClosed()) {
        room.acquireUninterruptibly();
        try {
          Socket tool = listener.accept();
          Thread.startVirtualThread(() -> serve(tool));
        } catch (IOException _) {
          room.release();
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
        }
      }
    });
    return HostAndPort.fromParts("127.0.0.1", listener.getLocalPort());
  }

  private void serve(Socket tool) {
    try (tool) {
      tool.setTcpNoDelay(true);
      HttpHead request = HttpHead.read(tool.getInputStream());
      boolean tunnel = request.word(0).equals("CONNECT");
      HostAndPort server =
          HostAndPort.fromString(
                  Ascii.toLowerCase(request.word(1)).replaceFirst("^http://([^/?]*).*", "$1"))
              .withDefaultPort(tunnel ? 443 : 80);
      try {
        if (tunnel) {
          tunnel(tool, server);
        } else {
          plain(tool, request, server);
        }
      } catch (ProxyClient.Refused e) {
        refusals.add(server, e);
        byte[] body = ("Postern: " + server + " " + e.getMessage() + "\n").getBytes(UTF_8);
        new HttpHead(
                List.of(
                    e.isBlocked() ? "HTTP/1.1 403 Blocked by Postern" : "HTTP/1.1 502 Bad Gateway",
                    "Connection: close",
                    "Content-Type: text/plain; charset=utf-8",
                    "Content-Length: " + body.length))
            .writeTo(tool.getOutputStream());
        tool.getOutputStream().write(body);
      }
    } catch (IOException | IllegalArgumentException _) {
      // One end went away or does not speak HTTP, which the tool reports in its own words.
    } finally {
      room.release();
    }
  }

  private void tunnel(Socket tool, HostAndPort server) throws IOException {
    Optional<SSLContext> identity = certificates.toward(server);
    try (Socket outside =
        identity.isPresent()
            ? certificates.connect(server, identity.get())
            : uplink.connect(server).socket()) {
      refusals.remove(server);
      ESTABLISHED.writeTo(tool.getOutputStream());
      try (Socket inside =
          identity.isPresent() ? certificates.accept(tool, server.getHost()) : tool) {
        sendOn(inside, outside);
        outside.getInputStream().transferTo(inside.getOutputStream());
      }
    }
  }

  private void plain(Socket tool, HttpHead request, HostAndPort server) throws IOException {
    try (Socket outside = uplink.send(request)) {
      sendOn(tool, outside);
      HttpHead answer = ProxyClient.answer(outside);
      refusals.remove(server);
      // The proxy serves one request on a connection, whatever the server says.
      (answer.word(1).startsWith("1") ? answer : answer.with("Connection", "close"))
          .writeTo(tool.getOutputStream());
      outside.getInputStream().transferTo(tool.getOutputStream());
    }
  }

  private static void sendOn(Socket from, Socket to) {
    Thread.startVirtualThread(() -> {
      try (to) {
        from.getInputStream().transferTo(to.getOutputStream());
      } catch (IOException _) {
        // Closing the other end is all that there is to do.
      }
    });
  }
}
