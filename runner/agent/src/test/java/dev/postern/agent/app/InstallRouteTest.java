package dev.postern.agent.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.agent.Registries;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a local sandbox's setup can and cannot do by way of its proxy. */
class InstallRouteTest extends Installs {
  private static final String CURL = "curl -sS -w ' %{http_code}' ";

  @BeforeEach
  void publish() {
    mirror.put("tea", "green");
    outside.put("tea", "black");
  }

  @Test
  void anotherProgramOfTheMachineCannotUseTheCredentials() throws Exception {
    use(Registries.newBuilder().setNpm(mirror.registry()));
    String tea = mirror.secureUrl() + "tea";
    String proxy = network.forInstalls().proxy().orElseThrow().address().toString();

    assertThat(succeed(CURL + tea + " " + tea)).isEqualTo("green 200green 200");
    assertThat(run(CURL + "--proxy " + proxy + " " + tea).output()).contains("407");
    assertThat(run(CURL + "--proxy postern:guess@" + proxy + " " + tea).output()).contains("407");
    assertThat(mirror.asked()).hasSize(2);
  }

  @Test
  void aClientMayAskTheProxyForAnHttpsUrlWithNoTunnel() throws Exception {
    use(Registries.newBuilder().setNpm(mirror.registry()));
    String secure = outside.secureUrl().replace(Mirror.HOST, "localhost") + "tea";
    String ask = CURL + "--noproxy '' " + outside.url() + " --request-target ";

    assertThat(succeed(ask + secure)).isEqualTo("black 200");
    assertThat(succeed(ask + mirror.secureUrl() + "tea")).isEqualTo("green 200");
  }

  @Test
  void whatIsNotAReadOfAPackageGoesToItsServerWithoutCredentials() throws Exception {
    use(Registries.newBuilder().setNpm(mirror.registry().toBuilder().setUrl(mirror.url())));

    for (String how : new String[] {"", "--proxytunnel "}) {
      assertThat(succeed(CURL + how + mirror.url() + "tea")).isEqualTo("green 200");
      assertThat(succeed(CURL + how + "-X PUT -d new " + mirror.url() + "tea")).isEqualTo(" 401");
      assertThat(succeed(CURL + how + outside.url() + "tea")).isEqualTo("black 200");
    }
  }
}
