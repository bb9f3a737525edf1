package dev.postern.cli.approvals;

import dev.postern.proto.console.Item;
import dev.postern.support.ErrorText;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The items that this user last listed, so that "--job" never decides on an unseen one. */
record ListedItems(Path directory, InstantSource clock) {
  /** As long as a rule can hold an item. */
  private static final Duration KEPT = Duration.ofDays(365);

  /** A failure to write is only a warning, since the printed list is still useful. */
  void remember(Map<String, List<Item>> byJob) {
    try {
      PrivateFiles.directory(directory);
      for (Map.Entry<String, List<Item>> job : byJob.entrySet()) {
        Files.write(file(job.getKey()), job.getValue().stream().map(Item::getId).toList());
      }
      Instant oldest = clock.instant().minus(KEPT);
      for (Path file : Directories.list(directory)) {
        if (Files.getLastModifiedTime(file).toInstant().isBefore(oldest)) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      System.err.println(
          "This list could not be remembered, so decide by items' ids and not by --job: "
              + ErrorText.of(e));
    }
  }

  /** Empty for a job that was never listed, so "--job" then decides on all its items. */
  List<Item> newSinceListed(String job, List<Item> held) throws IOException {
    try {
      Set<String> listed = Set.copyOf(Files.readAllLines(file(job)));
      return held.stream().filter(item -> !listed.contains(item.getId())).toList();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }

  private Path file(String job) {
    return directory.resolve(Digests.of(job));
  }
}
