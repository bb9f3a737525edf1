package dev.postern.support.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import dev.postern.document.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/**
 * A zip whose paths are known to stay inside one directory. A folder that holds everything is taken
 * off, as in the archives that git hosts make. Nothing is unpacked here.
 */
public final class Snapshot implements Closeable {
  public static final long MAX_BYTES = 2L << 30;
  public static final long MAX_UNPACKED_BYTES = 2L << 30;
  public static final int MAX_FILES = 200_000;
  public static final int MAX_TREE_BYTES = 32 << 20;

  private static final int MAX_PATH_BYTES = 1024;
  private static final int MAX_NAME_BYTES = 255;
  private static final Set<String> LEFT_OUT =
      Set.of(".git", "node_modules", "__macosx", ".ds_store");

  /** A link's content is its target. */
  public enum Kind {
    PLAIN,
    EXECUTABLE,
    LINK
  }

  /** One file of it. */
  public record Item(String path, Kind kind, long size) {}

  private final ZipFile zip;
  private final NavigableMap<String, ZipArchiveEntry> entries = new TreeMap<>();

  private Snapshot(ZipFile zip) {
    this.zip = zip;
  }

  /** {@code name} stands for the file in errors. */
  public static Snapshot open(String name, Path file) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw tooLarge(name);
    }
    Snapshot snapshot;
    try {
      snapshot = new Snapshot(ZipFile.builder().setPath(file).get());
    } catch (IOException | IllegalArgumentException _) {
      throw new InvalidInputException(name + ": not a zip archive, or a damaged one");
    }
    try {
      snapshot.index();
      return snapshot;
    } catch (InvalidInputException e) {
      snapshot.close();
      throw new InvalidInputException(name + ": " + e.getMessage());
    }
  }

  public static InvalidInputException tooLarge(String name) {
    return new InvalidInputException(name + ": larger than the limit of 2 GiB for a zip");
  }

  private void index() {
    Map<String, ZipArchiveEntry> found = new HashMap<>();
    long bytes = 0;
    for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
      String path = plainPath(entry.getName());
      if (entry.isDirectory()
          || entry.getName().endsWith("\\")
          || Splitter.on('/').splitToStream(Ascii.toLowerCase(path)).anyMatch(LEFT_OUT::contains)) {
        continue;
      }
      if (path.isEmpty() || found.put(path, entry) != null) {
        throw problem(entry.getName(), "is given twice, or has no name");
      }
      if (!zip.canReadEntryData(entry)) {
        throw problem(path, "is encrypted, or packed in a way that is not supported");
      }
      bytes += Math.clamp(entry.getSize(), 0, MAX_UNPACKED_BYTES + 1);
      if (found.size() > MAX_FILES || bytes > MAX_UNPACKED_BYTES) {
        throw new InvalidInputException(
            "it unpacks to more than the limit of 200,000 files or 2 GiB");
      }
    }
    String any =
        found.keySet().stream()
            .findAny()
            .orElseThrow(() -> new InvalidInputException("it holds no files"));
    String folder = any.substring(0, any.indexOf('/') + 1);
    int skipped =
        found.keySet().stream().allMatch(path -> path.startsWith(folder)) ? folder.length() : 0;
    found.forEach((path, entry) -> entries.put(path.substring(skipped), entry));
    for (String path : entries.keySet()) {
      // Under a link, a path would lead wherever the link does.
      String below = entries.ceilingKey(path + "/");
      if (below != null && below.startsWith(path + "/")) {
        throw problem(below, "lies under a file or a link");
      }
    }
  }

  /** With / between its parts, also where Windows wrote it. */
  static String plainPath(String name) {
    List<String> parts =
        Splitter.onPattern("[/\\\\]")
            .omitEmptyStrings()
            .splitToStream(name)
            .filter(part -> !part.equals("."))
            .toList();
    if (name.matches("(?s)([/\\\\]|[A-Za-z]:[/\\\\]).*") || parts.contains("..")) {
      throw problem(name, "leads out of the project");
    }
    if (name.indexOf('\0') >= 0
        || name.getBytes(UTF_8).length > MAX_PATH_BYTES
        || parts.stream().anyMatch(part -> part.getBytes(UTF_8).length > MAX_NAME_BYTES)) {
      throw problem(name, "holds a NUL, or is past the limit of 1,024 bytes and 255 for each part");
    }
    return String.join("/", parts);
  }

  private static InvalidInputException problem(String path, String what) {
    return new InvalidInputException("the path \"" + Ascii.truncate(path, 200, "…") + "\" " + what);
  }

  public List<Item> items() {
    return entries.entrySet().stream()
        .map(each ->
            new Item(
                each.getKey(),
                each.getValue().isUnixSymlink()
                    ? Kind.LINK
                    : (each.getValue().getUnixMode() & 0b001_000_000) != 0
                        ? Kind.EXECUTABLE
                        : Kind.PLAIN,
                each.getValue().getSize()))
        .toList();
  }

  /** Writes exactly the item's size, or throws: a zip may lie about what it holds. */
  public void copy(Item item, OutputStream out) throws IOException {
    copy(item.path(), requireNonNull(entries.get(item.path())), out);
  }

  public boolean has(GitPart part) {
    return entry(part).isPresent();
  }

  /** Writes nothing if it has no such part. */
  public void copy(GitPart part, OutputStream out) throws IOException {
    Optional<ZipArchiveEntry> entry = entry(part);
    if (entry.isPresent()) {
      long limit = part == GitPart.HISTORY_PACK ? MAX_UNPACKED_BYTES : MAX_TREE_BYTES;
      if (entry.get().getSize() > limit) {
        throw problem(part.path(), "is past the limit of " + (limit >> 20) + " MiB");
      }
      copy(part.path(), entry.get(), out);
    }
  }

  public String text(GitPart part) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    copy(part, bytes);
    return bytes.toString(UTF_8);
  }

  private Optional<ZipArchiveEntry> entry(GitPart part) {
    return Optional.ofNullable(zip.getEntry(SnapshotWriter.FOLDER + part.path()))
        .filter(zip::canReadEntryData);
  }

  private void copy(String path, ZipArchiveEntry entry, OutputStream out) throws IOException {
    long size = entry.getSize();
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      if (ByteStreams.limit(in, size).transferTo(out) != size
          || in.read() >= 0
          || in.getChecksum().getValue() != entry.getCrc()) {
        throw problem(path, "is damaged");
      }
    } catch (ZipException | EOFException _) {
      throw problem(path, "is damaged");
    }
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
