package dev.postern.agent.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Packs and unpacks directories with tar and zstd. The files are a branch's, so no link is ever
 * followed.
 */
public final class Archives {
  private static final long MAX_BYTES = 16L << 30;
  private static final int MAX_FILES = 1_000_000;
  private static final int MAX_DEPTH = 100;
  private static final int BUFFER = 256 * 1024;

  /** Level 1 makes larger archives, and level 6 takes twice as long to save only 7%. */
  private static final int LEVEL = 3;

  /**
   * Packages repeat themselves far apart, and a window of 32 MiB saves a fifth of what a job waits
   * for.
   */
  private static final int WINDOW_BITS = 25;

  private static final FileAttribute<?> EXECUTABLE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x"));
  private static final FileAttribute<?> PLAIN =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r--r--"));
  private static final Set<OpenOption> NEW =
      Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

  /** An archive may not be made, or is not to be used. */
  static final class Rejected extends IOException {
    private static final long serialVersionUID = 1;

    Rejected(String reason) {
      super(reason);
    }
  }

  private final byte[] buffer = new byte[BUFFER];
  private long bytes;
  private int files;
  private Set<Path> omitted = Set.of();

  private Archives() {}

  public static void warmUp(Path directory) throws IOException {
    Path files = Files.createDirectories(directory.resolve("packed"));
    for (int number = 0; number < 300; number++) {
      Files.writeString(files.resolve("file" + number), "content");
    }
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    pack(directory, List.of("packed"), Set.of(), new SecretFinder(List.of()), archive);
    unpack(new ByteArrayInputStream(archive.toByteArray()), directory.resolve("unpacked"));
  }

  private void count(long size) throws Rejected {
    bytes += size;
    if (++files > MAX_FILES || bytes > MAX_BYTES) {
      throw new Rejected("it holds more than 1,000,000 files or 16 GiB");
    }
  }

  /**
   * {@code roots} are relative to {@code base}, and {@code omitted} are not. It closes {@code out}.
   */
  static void pack(
      Path base, List<String> roots, Set<Path> omitted, SecretFinder secrets, OutputStream out)
      throws IOException {
    Archives archives = new Archives();
    archives.omitted = omitted;
    try (var tar =
            new TarArchiveOutputStream(
                new BufferedOutputStream(
                    new ZstdOutputStreamNoFinalizer(out, LEVEL)
                        .setLong(WINDOW_BITS)
                        .setChecksum(true),
                    BUFFER),
                "UTF-8");
        DirectoryStream<Path> top = Files.newDirectoryStream(base)) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
      for (String root : roots) {
        archives.descend(
            (SecureDirectoryStream<Path>) top,
            Path.of(root),
            0,
            directory -> archives.add(directory, base, Path.of(root), secrets, tar));
      }
    }
  }

  private interface DirectoryVisitor {
    void visit(SecureDirectoryStream<Path> directory) throws IOException;
  }

  /** Descends by descriptors, so that a directory that becomes a link meanwhile leads nowhere. */
  private void descend(
      SecureDirectoryStream<Path> from, Path path, int done, DirectoryVisitor visitor)
      throws IOException {
    if (done == path.getNameCount()) {
      visitor.visit(from);
      return;
    }
    try (var next = from.newDirectoryStream(path.getName(done), LinkOption.NOFOLLOW_LINKS)) {
      descend(next, path, done + 1, visitor);
    }
  }

  private void add(
      SecureDirectoryStream<Path> directory,
      Path base,
      Path path,
      SecretFinder secrets,
      TarArchiveOutputStream tar)
      throws IOException {
    if (path.getNameCount() > MAX_DEPTH) {
      throw new Rejected("it is more than " + MAX_DEPTH + " directories deep");
    }
    put(tar, new TarArchiveEntry(path + "/"), secrets);
    tar.closeArchiveEntry();
    for (Path child : directory) {
      Path name = requireNonNull(child.getFileName());
      Path inner = path.resolve(name);
      if (omitted.contains(base.resolve(inner))) {
        continue;
      }
      PosixFileAttributes attributes =
          directory
              .getFileAttributeView(name, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
              .readAttributes();
      if (attributes.isDirectory()) {
        descend(directory, name, 0, below -> add(below, base, inner, secrets, tar));
      } else if (attributes.isSymbolicLink()) {
        TarArchiveEntry link = new TarArchiveEntry(inner.toString(), TarConstants.LF_SYMLINK);
        link.setLinkName(Files.readSymbolicLink(base.resolve(inner)).toString());
        put(tar, link, secrets);
        tar.closeArchiveEntry();
      } else if (attributes.isRegularFile()) {
        TarArchiveEntry file = new TarArchiveEntry(inner.toString());
        file.setSize(attributes.size());
        file.setModTime(attributes.lastModifiedTime());
        file.setMode(
            attributes.permissions().contains(PosixFilePermission.OWNER_EXECUTE)
                ? TarArchiveEntry.DEFAULT_DIR_MODE & 0x1ff
                : TarArchiveEntry.DEFAULT_FILE_MODE);
        put(tar, file, secrets);
        try (InputStream in =
            Channels.newInputStream(
                directory.newByteChannel(
                    name, Set.of(StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)))) {
          for (int length; (length = in.read(buffer)) >= 0; ) {
            secrets.check(buffer, length);
            tar.write(buffer, 0, length);
          }
        }
        tar.closeArchiveEntry();
      }
    }
  }

  private void put(TarArchiveOutputStream tar, TarArchiveEntry entry, SecretFinder secrets)
      throws IOException {
    byte[] names = (entry.getName() + "\0" + entry.getLinkName() + "\0").getBytes(UTF_8);
    secrets.check(names, names.length);
    count(entry.getSize());
    tar.putArchiveEntry(entry);
  }

  /** {@code target} must not exist. It reads the archive to its end, where its checksum is. */
  static void unpack(InputStream archive, Path target) throws IOException {
    Archives archives = new Archives();
    Set<Path> made = new HashSet<>(Set.of(Files.createDirectory(target)));
    try (InputStream plain =
            new BufferedInputStream(new ZstdInputStreamNoFinalizer(archive), BUFFER);
        var tar = new TarArchiveInputStream(plain, "UTF-8");
        var writers = new FileWriters()) {
      for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
        archives.count(entry.getRealSize());
        Path path = target.resolve(entry.getName()).normalize();
        if (!path.startsWith(target)
            || path.equals(target)
            || path.getNameCount() > target.getNameCount() + MAX_DEPTH + 1) {
          throw new Rejected("a path in it leads out of the workspace");
        }
        makeDirectory(entry.isDirectory() ? path : requireNonNull(path.getParent()), made);
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(path, Path.of(entry.getLinkName()));
        } else if (entry.getLinkFlag() == TarConstants.LF_NORMAL) {
          archives.write(tar, entry, path, writers);
        } else if (!entry.isDirectory()) {
          throw new Rejected("it holds something that is no file, directory or link");
        }
      }
      if (ByteStreams.limit(plain, BUFFER).transferTo(OutputStream.nullOutputStream()) == BUFFER) {
        throw new Rejected("something follows its end");
      }
    } catch (FileAlreadyExistsException | InvalidPathException _) {
      throw new Rejected("a path in it is given twice, lies under a link, or is not valid");
    }
  }

  /** Creates a directory only inside one that was made here, and so is no link. */
  private static void makeDirectory(Path directory, Set<Path> made) throws IOException {
    if (!made.contains(directory)) {
      makeDirectory(requireNonNull(directory.getParent()), made);
      made.add(Files.createDirectory(directory));
    }
  }

  private void write(InputStream content, TarArchiveEntry entry, Path path, FileWriters writers)
      throws IOException {
    if (entry.getRealSize() > FileWriters.MAX_FILE_BYTES) {
      create(
          entry,
          path,
          out -> {
            for (int length; (length = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
              out.write(buffer, 0, length);
            }
          });
    } else {
      byte[] whole = new byte[(int) entry.getRealSize()];
      ByteStreams.readFully(content, whole);
      writers.add(() -> create(entry, path, out -> out.write(whole)));
    }
  }

  private interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Creates only a new file, so that it is never written through a link of the same name. */
  private static void create(TarArchiveEntry entry, Path path, Content content) throws IOException {
    try (OutputStream out =
        Channels.newOutputStream(
            Files.newByteChannel(
                path, NEW, (entry.getMode() & 0b001_000_000) == 0 ? PLAIN : EXECUTABLE))) {
      content.writeTo(out);
    }
    // Python compiles again a module whose time has changed.
    if (entry.getName().endsWith(".py")) {
      Files.setLastModifiedTime(path, entry.getLastModifiedTime());
    }
  }
}
