package dev.postern.controller.changes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.postern.proto.agent.Capture;
import dev.postern.proto.agent.Observation;
import dev.postern.proto.agent.View;
import dev.postern.support.masking.Masker;
import dev.postern.support.storage.SealedStreams;
import dev.postern.support.storage.SecretBox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObservationStoreTest {
  private static final String COOKIE = "cookie-of-the-base";
  @TempDir Path directory;

  private ObservationStore store(String key, Duration later) {
    return new ObservationStore(
        directory,
        Optional.of(new SealedStreams(SecretBox.withKeyText(key))),
        InstantSource.offset(InstantSource.system(), later));
  }

  private void put(String shown) throws IOException {
    Capture capture =
        Capture.newBuilder()
            .setTree("- text: " + COOKIE)
            .setPng(ByteString.copyFromUtf8("png"))
            .setShownText(shown)
            .build();
    store("key", Duration.ZERO)
        .put(
            "base",
            Observation.newBuilder()
                .addViews(View.newBuilder().setPath("/?sid=" + COOKIE).addCaptures("one"))
                .build(),
            _ -> capture.toByteString()::newInput,
            new Masker(List.of(), List.of(COOKIE)));
  }

  private Capture stored() throws IOException {
    ObservationDiff.Side side = store("key", Duration.ZERO).find("base").orElseThrow();
    assertThat(side.observation().getViews(0).getPath()).isEqualTo("/?sid=***");
    return side.captures().read(side.observation().getViews(0).getCaptures(0));
  }

  @Test
  void noSecretThatOnlyTheBasesBrowserSawIsKept() throws IOException {
    put("Hello");
    assertThat(stored().getTree()).isEqualTo("- text: ***");
    assertThat(stored().getPng()).isNotEmpty();

    put("Hello " + COOKIE);
    assertThat(stored().getPng()).isEmpty();
  }

  @Test
  void oneThatCannotBeOpenedOrHasExpiredIsAbsent() throws IOException {
    put("Hello");
    assertThat(store("another key", Duration.ZERO).find("base")).isEmpty();

    store("key", Duration.ofDays(1)).trim();
    assertThat(store("key", Duration.ZERO).find("base")).isPresent();
    store("key", Duration.ofDays(3)).trim();
    assertThat(store("key", Duration.ZERO).find("base")).isEmpty();
  }
}
