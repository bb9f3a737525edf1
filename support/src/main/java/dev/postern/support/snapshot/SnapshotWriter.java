package dev.postern.support.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;

/** Makes a snapshot. The same files in the same order give the same bytes, and so the same id. */
public final class SnapshotWriter implements Closeable {
  static final String FOLDER = "source/";

  private final ZipArchiveOutputStream zip;

  public SnapshotWriter(Path file) throws IOException {
    zip = new ZipArchiveOutputStream(file);
    zip.setLevel(Deflater.BEST_SPEED);
  }

  /** From a JSON object of paths and their contents. {@code name} stands for it in errors. */
  public static void fromTree(String name, String json, Path file) throws IOException {
    Map<String, String> tree = new TreeMap<>(Document.json(name, json).texts());
    try (SnapshotWriter writer = new SnapshotWriter(file)) {
      for (var each : tree.entrySet()) {
        writer.add(
            each.getKey(), Snapshot.Kind.PLAIN, ByteSource.wrap(each.getValue().getBytes(UTF_8)));
      }
    } catch (InvalidInputException e) {
      throw new InvalidInputException(name + ": " + e.getMessage());
    }
  }

  public void add(String path, Snapshot.Kind kind, ByteSource content) throws IOException {
    // In a folder, so that reading takes this one off and never the project's own.
    ZipArchiveEntry entry = new ZipArchiveEntry(FOLDER + Snapshot.plainPath(path));
    entry.setTime(
        LocalDateTime.of(2000, 1, 1, 0, 0)
            .atZone(ZoneId.systemDefault())
            .toInstant()
            .toEpochMilli());
    entry.setUnixMode(
        switch (kind) {
          case PLAIN -> UnixStat.FILE_FLAG | UnixStat.DEFAULT_FILE_PERM;
          case EXECUTABLE -> UnixStat.FILE_FLAG | UnixStat.DEFAULT_DIR_PERM;
          case LINK -> UnixStat.LINK_FLAG | UnixStat.DEFAULT_LINK_PERM;
        });
    zip.putArchiveEntry(entry);
    content.copyTo(zip);
    zip.closeArchiveEntry();
  }

  public void add(GitPart part, ByteSource content) throws IOException {
    add(part.path(), Snapshot.Kind.PLAIN, content);
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
