package dev.postern.agent.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import dev.postern.support.network.ProxyChooser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class MachineNetworkTest {
  private static final HostAndPort SERVER = HostAndPort.fromParts("cdn.example", 443);

  @Test
  void anOfflineJobReachesOnlyThisMachine() throws IOException {
    var network = new MachineNetwork(ProxyChooser.from(Map.of()), true);
    assertThatThrownBy(() -> network.proxyFor(SERVER, true)).hasMessageContaining("offline");
    assertThat(network.proxyFor(HostAndPort.fromParts("localhost", 80), true)).isEmpty();
  }

  @Test
  void theMachinesProxyGetsItsOwnPasswordAndItsRefusalIsNamed() throws Exception {
    try (var proxy = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      var network =
          new MachineNetwork(
              ProxyChooser.from(
                  Map.of("HTTPS_PROXY", "http://a:b@127.0.0.1:" + proxy.getLocalPort())),
              false);
      var asked =
          new FutureTask<>(() -> {
            try (Socket client = proxy.accept()) {
              HttpHead head = HttpHead.read(client.getInputStream());
              new HttpHead(List.of("HTTP/1.1 403 Forbidden")).writeTo(client.getOutputStream());
              return head;
            }
          });
      Thread.startVirtualThread(asked);

      assertThatThrownBy(() -> network.tunnel(SERVER)).hasMessageEndingWith("refused (403)");
      assertThat(asked.get().lines())
          .contains("CONNECT cdn.example:443 HTTP/1.1", "Proxy-Authorization: Basic YTpi");
      assertThat(network.hasPassword()).isTrue();
    }
  }
}
