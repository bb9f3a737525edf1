package dev.postern.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.support.config.Section;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class GatewayConfigTest {
  @Test
  void theCommentedFileStatesTheDefaults() {
    Path file = Path.of(System.getProperty("postern.checkout"), "conf/gateway.conf");

    assertThat(GatewayConfig.from(Section.read(file), file))
        .isEqualTo(GatewayConfig.from(Section.empty(), file));
  }
}
