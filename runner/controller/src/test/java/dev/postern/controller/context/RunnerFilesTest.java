package dev.postern.controller.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.support.storage.KeyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a data key does to a directory that had none. */
class RunnerFilesTest {
  private static final InstantSource CLOCK = InstantSource.system();
  private static final String KEY = "k".repeat(32);

  @TempDir Path directory;
  private String identity;
  private byte[] record;

  @BeforeEach
  void useWithoutADataKey() throws IOException {
    RunnerFiles files = new RunnerFiles(directory);
    files.prepareKeys(CLOCK);
    identity = files.identity(CLOCK).fingerprint();
    record = files.keys().secrets().seal(new byte[] {7}, "record");
    Files.createFile(directory.resolve("runner.db"));
  }

  private RunnerFiles with(String key) {
    return new RunnerFiles(directory, Map.of(RunnerFiles.DATA_KEY, key));
  }

  @Test
  void aChangeThatWasCutShortIsFinishedOnlyByItsOwnKey() throws IOException {
    assertThat(KeyFiles.dependsOnDataKey(directory)).isFalse();
    with(KEY).keys().encrypt(List.of(KeyFiles.SECRETS));
    Path draft = Files.copy(directory.resolve("ledger.key"), directory.resolve(".draft1"));
    assertThat(KeyFiles.dependsOnDataKey(directory)).isTrue();

    assertThatThrownBy(() -> with("x".repeat(32)).prepareKeys(CLOCK))
        .hasMessageContaining("another POSTERN_DATA_KEY");
    assertThatThrownBy(() -> new RunnerFiles(directory).prepareKeys(CLOCK))
        .hasMessageContaining("set POSTERN_DATA_KEY");
    with(KEY + "\n").prepareKeys(CLOCK);

    assertThat(with(KEY).identity(CLOCK).fingerprint()).isEqualTo(identity);
    assertThat(with(KEY).keys().secrets().open(record, "record")).containsExactly(7);
    assertThatThrownBy(() -> new RunnerFiles(directory).identity(CLOCK))
        .hasMessageContaining("is encrypted");
    assertThat(draft).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"secrets.key", "ledger.key"})
  void aLostKeyIsNotMadeAnew(String name) throws IOException {
    Files.delete(directory.resolve(name));

    assertThatThrownBy(() -> with(KEY).prepareKeys(CLOCK))
        .hasMessageContaining(name + " is missing");
    assertThat(directory.resolve(name)).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "short"})
  void aWeakDataKeyIsRefused(String key) {
    assertThatThrownBy(() -> with(key)).hasMessageContaining("at least 32 characters");
  }
}
