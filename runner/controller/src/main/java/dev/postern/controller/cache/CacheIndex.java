package dev.postern.controller.cache;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.postern.document.Labels;
import dev.postern.document.Times;
import dev.postern.proto.agent.CacheEntry;
import dev.postern.proto.agent.CachePart;
import dev.postern.proto.agent.StoredPart;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The entries, as SCOPE/ID.entry, with their archives beside them or in the bucket. It keeps
 * nothing in memory, so several processes can share it, and any of it may be deleted at any time.
 */
record CacheIndex(ArchiveStore archives, long size, InstantSource clock) {
  /**
   * Entries expire, so that an install with no lock file, or with a replaced runtime image, starts
   * afresh.
   */
  private static final Duration LIFETIME = Duration.ofDays(7);

  private static final String ENTRY = ".entry";

  Path directory() {
    return archives.directory();
  }

  static String name(CacheEntry entry, CachePart part) {
    return entry.getScope() + "/" + entry.getId() + "-" + Labels.of(part) + ".tar.zst";
  }

  private Path fileOf(CacheEntry entry) {
    return directory().resolve(entry.getScope()).resolve(entry.getId() + ENTRY);
  }

  List<CacheEntry> in(String scope) throws IOException {
    return read(directory().resolve(scope)).stream().filter(entry -> !hasExpired(entry)).toList();
  }

  /** An entry also counts as expired if it was saved under the other encryption setting. */
  private boolean hasExpired(CacheEntry entry) {
    return entry.getEncrypted() != archives.encryption().isPresent()
        || Times.toInstant(entry.getSavedAt()).plus(LIFETIME).isBefore(clock.instant());
  }

  private List<CacheEntry> read(Path scope) throws IOException {
    List<CacheEntry> entries = new ArrayList<>();
    for (Path file :
        Directories.list(scope).stream().filter(path -> path.toString().endsWith(ENTRY)).toList()) {
      try {
        Optional.of(CacheEntry.parseFrom(Files.readAllBytes(file)))
            .filter(entry -> fileOf(entry).equals(file))
            .ifPresent(entries::add);
      } catch (NoSuchFileException | InvalidProtocolBufferException | InvalidPathException _) {
        // Evicted meanwhile, or damaged, in which case trimming removes it.
      }
    }
    return entries;
  }

  /** The time of an entry's file is that of its last use. */
  void touch(CacheEntry entry) {
    var _ = fileOf(entry).toFile().setLastModified(clock.millis());
  }

  void add(CacheEntry entry) throws IOException, InterruptedException {
    PrivateFiles.write(
        fileOf(entry),
        entry.toBuilder().setEncrypted(archives.encryption().isPresent()).build().toByteArray());
    touch(entry);
    for (CacheEntry other : in(entry.getScope())) {
      if (!other.getId().equals(entry.getId())
          && CacheAccess.Owner.of(other).equals(CacheAccess.Owner.of(entry))
          // A job that skipped its install has no downloads, which a changed lock file will want.
          && (CacheAccess.hasDownloads(entry) || !CacheAccess.hasDownloads(other))
          && other.getKey().equals(entry.getKey())
          && other.getPlatform().equals(entry.getPlatform())) {
        delete(other);
      }
    }
    trim();
  }

  void delete(CacheEntry entry) throws IOException, InterruptedException {
    for (StoredPart part : entry.getPartsList()) {
      archives.delete(name(entry, part.getPart()));
    }
    Files.deleteIfExists(fileOf(entry));
  }

  /**
   * Evicts what was least recently used, and removes what a save that broke off left behind. With
   * caching off, entries only expire, since other processes may use them.
   */
  void trim() throws IOException, InterruptedException {
    Map<CacheEntry, Long> usedAt = new HashMap<>();
    for (Path scope :
        Directories.list(directory()).stream()
            .filter(path -> String.valueOf(path.getFileName()).matches("\\p{XDigit}{32}"))
            .toList()) {
      Set<String> ids = new HashSet<>();
      for (CacheEntry entry : read(scope)) {
        usedAt.put(entry, fileOf(entry).toFile().lastModified());
        ids.add(entry.getId());
      }
      for (Path file : Directories.list(scope)) {
        if (!ids.contains(String.valueOf(file.getFileName()).replaceFirst("[-.].*", ""))
            && clock.millis() - file.toFile().lastModified() > Duration.ofHours(1).toMillis()) {
          Files.deleteIfExists(file);
        }
      }
    }
    long kept = 0;
    for (var each :
        usedAt.entrySet().stream()
            .sorted(Map.Entry.<CacheEntry, Long>comparingByValue().reversed())
            .toList()) {
      CacheEntry entry = each.getKey();
      boolean expired = hasExpired(entry);
      kept += expired ? 0 : entry.getPartsList().stream().mapToLong(StoredPart::getSize).sum();
      if (expired || (size > 0 && kept > size)) {
        delete(entry);
      }
    }
  }
}
