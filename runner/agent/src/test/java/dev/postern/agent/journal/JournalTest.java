package dev.postern.agent.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Phase;
import dev.postern.proto.agent.Finished;
import dev.postern.proto.agent.FollowResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  @TempDir Path directory;

  @Test
  void eventsReplayFromAnyNumberAndOnlyAnnouncedFilesCanBeRead() throws Exception {
    Journal journal = new Journal(directory);
    journal.begin(Phase.PHASE_SETUP).note("a line");
    assertThat(journal.announced("setup.log")).isEmpty();

    journal.finish(Finished.newBuilder());
    journal.commit("too late");

    assertThat(journal.await(1, Duration.ZERO))
        .extracting(FollowResponse::getSequence)
        .containsExactly(2L, 3L);
    assertThat(journal.endsAt(3)).isTrue();
    assertThat(journal.announced("setup.log").orElseThrow()).hasContent("[postern] a line");
  }

  @Test
  void aFullLogStopsAtTheEndOfALineAndSaysSo() throws IOException {
    PhaseLog log = new PhaseLog(directory.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 10);
    for (String piece : List.of("one\nhalf a", " secret\nmore\n", "and more\n")) {
      log.write(piece.getBytes(UTF_8), piece.length());
    }

    assertThat(log.tail())
        .startsWith("one\nhalf a secret\n[postern] The log reached its limit")
        .doesNotContain("more");
  }
}
