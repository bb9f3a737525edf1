package dev.postern.support.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.ArtifactKind;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArtifactsTest {
  @Property(seed = "1", tries = 300)
  void anyTextGivesAPlainUnusedName(@ForAll String wanted) {
    String first = Artifacts.plainName(wanted, ArtifactKind.ARTIFACT_KIND_SCREENSHOT, List.of());
    String second =
        Artifacts.plainName(wanted, ArtifactKind.ARTIFACT_KIND_SCREENSHOT, List.of(first));

    assertThat(List.of(first, second)).doesNotHaveDuplicates().allMatch(Artifacts::isPlainName);
  }

  @ParameterizedTest
  @CsvSource({
    "after-click, after-click.png",
    "cart.png, cart.png",
    "../../etc/passwd, etc-passwd.png",
    "Größe M, Größe-M.png",
    "'', screenshot.png"
  })
  void aNameStaysRecognisable(String wanted, String expected) {
    assertThat(Artifacts.plainName(wanted, ArtifactKind.ARTIFACT_KIND_SCREENSHOT, List.of()))
        .isEqualTo(expected);
  }
}
