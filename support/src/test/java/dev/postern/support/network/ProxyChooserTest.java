package dev.postern.support.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Asks the chooser, and connects nowhere. */
class ProxyChooserTest {
  @ParameterizedTest
  @CsvSource({
    "10.96.0.1:443, false",
    "git.corp.test:443, false",
    "GIT.Corp.Example.:443, false",
    "corp.example:80, false",
    "[::1]:443, false",
    "172.20.0.1:443, false",
    "only.example:8443, false",
    "only.example:443, true",
    "notcorp.example:443, true",
    "11.0.0.1:443, true",
    "[2001:db8::1]:443, true"
  })
  void noProxyIsReadAsPeopleWriteIt(String target, boolean proxied) {
    ProxyChooser chooser =
        ProxyChooser.from(
            Map.of(
                "https_proxy",
                "proxy.example:3128",
                "KUBERNETES_SERVICE_HOST",
                "172.20.0.1",
                "NO_PROXY",
                "10.0.0.0/8, *.corp.test,corp.example,::1 only.example:8443,"));
    assertThat(chooser.forTunnel(HostAndPort.fromString(target)).isPresent()).isEqualTo(proxied);
  }

  @Test
  void aPasswordIsDecodedAndNeverShown() {
    CorporateProxy proxy = CorporateProxy.parse("http://ada:p%40ss+word@proxy.example:3128/\n");
    assertThat(proxy.password()).isEqualTo("p@ss+word");
    assertThat(proxy).hasToString("proxy.example:3128");
    ProxyChooser socks =
        ProxyChooser.from(Map.of("HTTPS_PROXY", "socks5://ada:hunter2@proxy.example"));
    assertThat(socks.forTunnel(HostAndPort.fromString("127.0.0.1:1"))).isEmpty();
    assertThatThrownBy(() -> socks.forTunnel(HostAndPort.fromString("gateway.example:1")))
        .hasMessageContaining("HTTPS_PROXY must be")
        .hasMessageNotContaining("hunter2");
  }
}
