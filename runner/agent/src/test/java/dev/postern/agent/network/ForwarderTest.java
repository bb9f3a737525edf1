package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Egress;
import dev.postern.support.sandbox.SandboxLayout;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForwarderTest {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  @TempDir Path directory;

  @Test
  void aRequestGetsTheGrantAndABadOneDoesNotStopTheNext() throws IOException {
    try (var fakeProxy = new ServerSocket(0, 1, LOOPBACK)) {
      fakeProxy.setSoTimeout(60_000);
      var egress =
          Egress.newBuilder()
              .setProxy("127.0.0.1:" + fakeProxy.getLocalPort())
              .setCheckoutGrant("signed");
      var sandbox =
          new SandboxContext("test", SandboxKind.PROCESS, new SandboxLayout(directory), Map.of());
      HostAndPort forwarder =
          Network.open(sandbox, Assignment.newBuilder().setEgress(egress).build(), _ -> {})
              .proxy()
              .orElseThrow();

      try (Socket bad = send(forwarder, "CONNECT git.test:port HTTP/1.1")) {
        assertThat(bad.getInputStream().read()).isEqualTo(-1);
      }
      try (Socket good = send(forwarder, "CONNECT git.test:443 HTTP/1.1");
          Socket upstream = fakeProxy.accept()) {
        assertThat(HttpHead.read(upstream.getInputStream()).header("Proxy-Authorization"))
            .contains("Bearer signed");
        upstream.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\nhello".getBytes(US_ASCII));
        upstream.shutdownOutput();
        assertThat(new String(good.getInputStream().readAllBytes(), US_ASCII))
            .startsWith("HTTP/1.1 200")
            .endsWith("hello");
      }
    }
  }

  private static Socket send(HostAndPort forwarder, String line) throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.connect(new InetSocketAddress(LOOPBACK, forwarder.getPort()));
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write((line + "\r\n\r\n").getBytes(US_ASCII));
    return socket;
  }
}
