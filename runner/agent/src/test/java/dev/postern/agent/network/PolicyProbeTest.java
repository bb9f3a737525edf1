package dev.postern.agent.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.agent.Egress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A listener that is closed stands for one that a policy rejects connections to. */
class PolicyProbeTest {
  @AutoClose private final ServerSocket proxy = listener();
  @AutoClose private final ServerSocket probePort = listener();
  @AutoClose private final ServerSocket nameServer = listener();

  private static ServerSocket listener() {
    try {
      return new ServerSocket(0, 500, InetAddress.ofLiteral("127.0.0.1"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private PolicyProbe probe() {
    return new PolicyProbe(
        Egress.newBuilder()
            .setProxy("127.0.0.1:" + proxy.getLocalPort())
            .setProbe("127.0.0.1:" + probePort.getLocalPort())
            .addNameServers("127.0.0.1:" + nameServer.getLocalPort())
            .build());
  }

  @Test
  void itHoldsOnlyWhileTheProxyAnswersAndNothingElseDoes() throws Exception {
    assertThatThrownBy(() -> probe().await(Duration.ZERO, _ -> {}))
        .hasMessageContaining(
            "can reach the egress proxy's probe port and the name server 127.0.0.1.");
    probePort.close();
    assertThat(probe().gap()).contains("The sandbox can reach the name server 127.0.0.1.");
    nameServer.close();
    List<String> log = new ArrayList<>();
    probe().await(Duration.ZERO, log::add);
    assertThat(log).isEmpty();
    proxy.close();
    assertThatThrownBy(() -> probe().await(Duration.ZERO, _ -> {}))
        .hasMessageContaining("The egress proxy does not answer");
  }
}
