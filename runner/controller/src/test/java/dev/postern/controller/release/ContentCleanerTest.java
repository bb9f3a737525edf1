package dev.postern.controller.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.controller.masking.Uncleanable;
import dev.postern.controller.policy.Policy;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.agent.File;
import dev.postern.proto.console.Detection;
import dev.postern.proto.state.AttemptState;
import dev.postern.support.masking.Scrubber;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContentCleanerTest {
  /** Returns what was detected in a picture that has one address painted over. */
  private static List<String> clean(String stillReadable) throws Exception {
    return clean(stillReadable, Detection.newBuilder().setName("email"));
  }

  private static List<String> clean(String stillReadable, Detection.Builder place)
      throws Exception {
    AttemptState.Builder state = AttemptState.newBuilder();
    state.getConclusionBuilder().addSeenSecrets("cookie-seen-later");
    ContentCleaner cleaner = new ContentCleaner(state.build());
    Scrubber scrubber = cleaner.scrubber(Policy.NONE);
    cleaner.clean(
        File.newBuilder()
            .setKind(ArtifactKind.ARTIFACT_KIND_SCREENSHOT)
            .setShownText("shown")
            .addDetections(place)
            .build(),
        name ->
            () ->
                new ByteArrayInputStream(
                    name.equals("shown")
                        ? stillReadable.getBytes(UTF_8)
                        : HexFormat.of().parseHex("89504e470d0a1a0a")),
        Policy.NONE,
        scrubber,
        OutputStream.nullOutputStream());
    return scrubber.detected();
  }

  @Test
  void rulesSeeWhatWasPaintedOver() throws Exception {
    assertThat(clean("Write to ***")).containsExactly("email");
  }

  @Test
  void aSuitesPictureIsUnscannedAndItsTextIsStillRead() throws Exception {
    var whole = Detection.newBuilder().setName("unscanned").setReadable(true);

    assertThat(clean("Teas", whole)).containsExactly("unscanned");
    assertThatThrownBy(() -> clean("cookie-seen-later", whole)).isInstanceOf(Uncleanable.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ada@corp.example", "cookie-seen-later"})
  void aPictureThatStillShowsWhatTextWouldMaskIsWithheld(String text) {
    assertThatThrownBy(() -> clean(text)).isInstanceOf(Uncleanable.class);
  }
}
