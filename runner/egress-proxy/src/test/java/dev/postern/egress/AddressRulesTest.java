package dev.postern.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.support.network.AddressRange;
import java.net.InetAddress;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Asks the rules, and connects nowhere. */
class AddressRulesTest {
  private static Optional<String> reasonToRefuse(String address, String... listed) {
    return AddressRules.reasonToRefuse(
        InetAddress.ofLiteral(address), Stream.of(listed).map(AddressRange::parse).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "0.0.0.0",
        "169.254.169.254",
        "100.100.100.200",
        "168.63.129.16",
        "224.0.0.1",
        "255.255.255.255",
        "::1",
        "::",
        "fe80::1",
        "fd00:ec2::254",
        "::ffff:127.0.0.1",
        "64:ff9b::a9fe:a9fe",
        "2002:7f00:1::"
      })
  void noGrantOpensThese(String address) {
    assertThat(reasonToRefuse(address, "0.0.0.0/0", "::/0"))
        .get()
        .asString()
        .contains("no profile can open");
  }

  @ParameterizedTest
  @CsvSource({
    "10.20.0.1, 10.20.0.0/16",
    "172.31.255.255, 172.16.0.0/12",
    "192.168.1.1, 192.168.1.1",
    "100.64.0.1, 100.64.0.0/10",
    "fd12::1, fd12::/16",
    "64:ff9b::a14:1, 10.20.0.0/16"
  })
  void aPrivateAddressNeedsItsRange(String address, String range) {
    assertThat(reasonToRefuse(address, "10.21.0.0/16"))
        .get()
        .asString()
        .contains("egress.privateRanges");
    assertThat(reasonToRefuse(address, range)).isEmpty();
  }

  @Test
  void aPublicAddressNeedsNone() {
    assertThat(reasonToRefuse("203.0.113.7")).isEmpty();
    assertThat(reasonToRefuse("2001:db8::7")).isEmpty();
  }
}
