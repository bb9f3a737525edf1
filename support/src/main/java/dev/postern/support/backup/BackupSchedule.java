package dev.postern.support.backup;

import com.google.common.collect.Comparators;
import dev.postern.support.ErrorText;
import dev.postern.support.PeriodicTasks;
import dev.postern.support.config.Section;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.DirectoryLock;
import dev.postern.support.storage.PrivateFiles;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The "backup" section. A backup is due when the directory's newest is old enough, so restarts lose
 * no turn, and replicas that share the directory make one between them.
 *
 * @param keep how many of the newest stay
 */
public record BackupSchedule(Path directory, Duration every, int keep) {
  private static final Logger LOG = LoggerFactory.getLogger(BackupSchedule.class);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Duration RETRY = Duration.ofMinutes(5);

  public static Optional<BackupSchedule> from(Section section) {
    return section.keys().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new BackupSchedule(
                section.requiredPath("directory"),
                section.duration("every", Duration.ofDays(1)),
                section.number("keep", 7, 1, 10_000)));
  }

  /**
   * {@code kind} is gateway or runner. {@code dataId} is the same for as long as the data is, and
   * after its restore. A server that starts empty has another, so it deletes none of the backups
   * that would bring the data back.
   */
  public void start(
      String kind,
      String dataId,
      BackupSource source,
      PeriodicTasks tasks,
      MeterRegistry meters,
      InstantSource clock) {
    String prefix = kind + "-" + Digests.of(dataId).substring(0, 8);
    AtomicLong newest = new AtomicLong();
    Gauge.builder("postern." + kind + ".backup.timestamp", newest::get)
        .baseUnit("seconds")
        .register(meters);
    Gauge.builder("postern." + kind + ".backup.interval", every::toSeconds)
        .baseUnit("seconds")
        .register(meters);
    // Not watched, since a restart would only make a long backup begin again.
    tasks.keepRunning(
        "make a backup",
        () -> {
          try {
            runIfDue(prefix, source, clock.instant())
                .ifPresent(time -> newest.set(time.getEpochSecond()));
            Thread.sleep(Comparators.min(every.dividedBy(10), Duration.ofMinutes(1)));
          } catch (IOException | RuntimeException e) {
            LOG.error("No backup was made in {}: {}", directory, ErrorText.of(e));
            Thread.sleep(Comparators.min(every, RETRY));
          }
        });
  }

  /** Returns the time of the newest backup. Old ones go only after a new one is whole. */
  Optional<Instant> runIfDue(String prefix, BackupSource source, Instant now) throws IOException {
    Optional<Closeable> lock =
        DirectoryLock.tryLock(PrivateFiles.directory(directory).resolve(".lock"), false);
    if (lock.isPresent()) {
      try (Closeable _ = lock.get()) {
        if (existing(prefix).subMap(now.minus(every), false, now, true).isEmpty()) {
          PrivateFiles.deleteDrafts(directory);
          Path file = directory.resolve(prefix + "-" + TIME.format(now) + ".backup");
          LOG.info("The backup {} holds {}", file, source.writeTo(file));
          for (Path old :
              existing(prefix).headMap(now, true).descendingMap().values().stream()
                  .skip(keep)
                  .toList()) {
            Files.delete(old);
          }
        }
      }
    }
    return Optional.ofNullable(existing(prefix).floorKey(now));
  }

  private NavigableMap<Instant, Path> existing(String prefix) throws IOException {
    Pattern name = Pattern.compile(prefix + "-(\\d{8}T\\d{6}Z)\\.backup");
    NavigableMap<Instant, Path> found = new TreeMap<>();
    for (Path file : Directories.list(directory)) {
      Matcher parts = name.matcher(String.valueOf(file.getFileName()));
      if (parts.matches()) {
        found.put(TIME.parse(parts.group(1), Instant::from), file);
      }
    }
    return found;
  }
}
