package dev.postern.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.egress.PackageResponse;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackageStoreTest {
  private static final int SIZE = 1 << 20;

  @TempDir Path directory;
  private Instant now = Instant.now();

  private PackageStore store() {
    return new PackageStore(directory, SIZE, () -> now);
  }

  private void put(PackageStore store, String key, int length) {
    now = now.plusSeconds(1);
    try (PackageStore.Draft draft = store.begin(key, length).orElseThrow()) {
      draft.write(new byte[length], length);
      assertThat(draft.keep(PackageResponse.getDefaultInstance())).isTrue();
    }
  }

  private boolean has(PackageStore store, String key) throws IOException {
    now = now.plusSeconds(1);
    Optional<PackageStore.Entry> entry = store.find(key);
    if (entry.isPresent()) {
      entry.get().close();
    }
    return entry.isPresent();
  }

  private long onDisk() throws IOException {
    return Directories.list(directory).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  @Test
  void theLeastRecentlyUsedGoFirst() throws IOException {
    PackageStore store = store();
    put(store, "used", 100_000);
    for (int index = 0; index < 30; index++) {
      put(store, "file" + index, 100_000);
      assertThat(has(store, "used")).isTrue();
      assertThat(onDisk()).isLessThanOrEqualTo(SIZE);
    }
    assertThat(has(store, "file0")).isFalse();
    assertThat(has(store, "file28")).isTrue();
  }

  @Test
  void twoProcessesShareFilesAndTheLimitAlsoOnTheirNumber() throws IOException {
    PackageStore one = store();
    PackageStore other = store();
    for (int index = 0; index < 300; index++) {
      put(index % 2 == 0 ? one : other, "file" + index, 1);
      assertThat(Directories.list(directory).size())
          .isLessThanOrEqualTo((SIZE + SIZE / 16) / PackageStore.MIN_FILE_BYTES);
    }
    assertThat(has(one, "file299")).isTrue();
  }

  @Test
  void whatACrashLeftIsRemoved() throws IOException {
    put(store(), "whole", 10);
    Files.write(directory.resolve("empty"), new byte[0]);
    try (PackageStore.Draft _ = store().begin("left", 0).orElseThrow()) {
      now = now.plus(Duration.ofHours(2));
      put(store(), "later", 10);
      assertThat(has(store(), "empty")).isFalse();
      assertThat(Directories.list(directory))
          .containsExactlyInAnyOrder(directory.resolve("whole"), directory.resolve("later"));
    }
  }
}
