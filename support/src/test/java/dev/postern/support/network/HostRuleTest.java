package dev.postern.support.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostRuleTest {
  @ParameterizedTest
  @CsvSource({
    "API.corp.example., api.corp.example:443, true",
    "api.corp.example, api.corp.example:22, false",
    "api.corp.example:22, api.corp.example:22, true",
    "*.corp.example, a.b.corp.example:80, true",
    "*.corp.example, corp.example:443, false",
    "*.corp.example, evilcorp.example:443, false",
    "*, any.example:443, true",
    "*, any.example:25, false",
    "[2001:DB8:0::1]:8443, [2001:db8::1]:8443, true"
  })
  void aRuleMatchesWholeLabelsAndItsPorts(String rule, String target, boolean matches) {
    assertThat(
            HostRule.parse(HostRule.parse(rule).toString()).matches(HostAndPort.fromString(target)))
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://a.example",
        "a.example/path",
        "a.*.example",
        "*a.example",
        "",
        "a.example:0",
        "a.example:99999",
        "2130706433",
        "0x7f.1",
        "ada:hunter2@a.example"
      })
  void anythingElseIsRefused(String rule) {
    assertThatThrownBy(() -> HostRule.parse(rule))
        .hasMessageContaining("HOST or *.DOMAIN")
        .hasMessageNotContaining("hunter2");
  }
}
