package dev.postern.support.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.document.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFormatTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final BackupFormat FORMAT = format("runner", "k");

  @TempDir Path directory;

  private static BackupFormat format(String kind, String letter) {
    return BackupFormat.of(kind, Map.of(), Optional.of(letter.repeat(32)), "the data key");
  }

  private static BackupSource.Summary write(OutputStream out) throws IOException {
    BackupFormat.Writer writer = FORMAT.begin(out, NOW);
    writer.addKey("identity.key", "PRIVATE KEY".getBytes(UTF_8));
    writer.add("vault/item", 600_000, new ByteArrayInputStream(new byte[600_000]));
    writer.finish();
    return new BackupSource.Summary("an item", 0);
  }

  private static byte[] backup() throws IOException {
    var out = new ByteArrayOutputStream();
    var _ = write(out);
    return out.toByteArray();
  }

  private BackupFormat.Unpacked unpack(BackupFormat format, byte[] bytes) throws IOException {
    return format.unpack(new ByteArrayInputStream(bytes), Files.createTempDirectory(directory, ""));
  }

  @Test
  void aKeyIsNeitherInTheFileNorUnpackedToDisk() throws IOException {
    byte[] backup = backup();

    var unpacked = FORMAT.unpack(new ByteArrayInputStream(backup), directory);

    assertThat(new String(backup, ISO_8859_1)).doesNotContain("PRIVATE KEY", "vault");
    assertThat(unpacked.keys().get("identity.key")).asString(UTF_8).isEqualTo("PRIVATE KEY");
    assertThat(directory.toFile().list()).containsExactly("vault");
    assertThat(directory.resolve("vault/item")).hasSize(600_000);
  }

  @Test
  void anyChangedByteCutOrAdditionIsRefused() throws IOException {
    byte[] backup = backup();
    List<byte[]> damaged =
        new ArrayList<>(
            List.of(
                Arrays.copyOf(backup, backup.length + 1),
                Arrays.copyOf(backup, backup.length - 1)));
    IntStream.concat(IntStream.range(0, 180), new Random(1).ints(30, 0, backup.length))
        .forEach(at -> {
          damaged.add(Arrays.copyOf(backup, at));
          damaged.add(backup.clone());
          damaged.getLast()[at] ^= 1;
        });

    for (byte[] each : damaged) {
      assertThatThrownBy(() -> unpack(FORMAT, each))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void aWrongKeyAWrongKindAndNoKeyAreEachNamed() {
    assertThatThrownBy(() -> unpack(format("runner", "x"), backup()))
        .hasMessageContaining("another key");
    assertThatThrownBy(() -> unpack(format("gateway", "k"), backup()))
        .hasMessageContaining("is of a runner");
    assertThatThrownBy(() -> BackupFormat.of("runner", Map.of(), Optional.empty(), "X"))
        .hasMessageContaining("set POSTERN_BACKUP_KEY");
  }

  @Test
  void aScheduleKeepsTheNewestAndLosesNoneToAFailure() throws IOException {
    var schedule = new BackupSchedule(directory, Duration.ofHours(24), 2);
    Files.writeString(directory.resolve("gateway-20200101T000000Z.backup"), "another's");
    for (int hours : List.of(0, 23, 24, 48, 50)) {
      var _ =
          schedule.runIfDue("runner", BackupFormatTest::write, NOW.plus(Duration.ofHours(hours)));
    }
    assertThatThrownBy(() ->
            schedule.runIfDue(
                "runner",
                _ -> {
                  throw new IOException("No space");
                },
                NOW.plus(Duration.ofDays(9))))
        .hasMessage("No space");

    assertThat(directory.toFile().list())
        .containsExactlyInAnyOrder(
            ".lock",
            "gateway-20200101T000000Z.backup",
            "runner-20300102T000000Z.backup",
            "runner-20300103T000000Z.backup");
  }
}
