package dev.postern.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.postern.document.InvalidInputException;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.snapshot.SnapshotWriter;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Packs a directory, as it is on disk or at a commit. The directory is never written to. */
public record WorkingTree(Path root) {

  /** True of a bare repository, and of a clean checkout that needs nothing from another server. */
  boolean isExactlyItsCommit() throws IOException, InterruptedException {
    if (!Files.exists(root.resolve(".git"))) {
      return Files.isRegularFile(root.resolve("HEAD"))
          && Files.isDirectory(root.resolve("objects"));
    }
    return !Files.exists(root.resolve(".gitmodules"))
        && git(root, "status", "--porcelain", "--untracked-files=normal").equals(Optional.of(""))
        && git(root, "rev-parse", "--verify", "HEAD").isPresent();
  }

  /** What .gitignore excludes is left out. */
  public List<Path> files() throws IOException, InterruptedException {
    Path empty = Files.createTempDirectory("postern-");
    try {
      var _ = git(root, "init", "--quiet", "--bare", "--template=", empty.toString());
      return files(root, empty);
    } finally {
      Directories.delete(empty);
    }
  }

  void writeTo(SnapshotWriter writer) throws IOException, InterruptedException {
    List<Path> files = files();
    long bytes = 0;
    for (Path file : files) {
      bytes +=
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).size();
    }
    if (files.size() > Snapshot.MAX_FILES || bytes > Snapshot.MAX_UNPACKED_BYTES) {
      throw new InvalidInputException(
          root + " has more than 200,000 files or 2 GiB that .gitignore does not exclude");
    }
    for (Path file : files.stream().sorted().toList()) {
      boolean link = Files.isSymbolicLink(file);
      writer.add(
          root.relativize(file).toString(),
          link
              ? Snapshot.Kind.LINK
              : Files.isExecutable(file) ? Snapshot.Kind.EXECUTABLE : Snapshot.Kind.PLAIN,
          link
              ? ByteSource.wrap(Files.readSymbolicLink(file).toString().getBytes(UTF_8))
              : MoreFiles.asByteSource(file));
    }
  }

  /** Avoids git archive, which omits files marked export-ignore. Submodules are left out. */
  void writeCommitTo(String ref, SnapshotWriter writer) throws IOException, InterruptedException {
    String listing =
        git(root, "ls-tree", "-r", "-z", "-l", "--end-of-options", ref)
            .orElseThrow(
                () -> new InvalidInputException(root + " has no branch, tag or commit " + ref));
    Process reader = command(root, "cat-file", "--batch=").start();
    try (Writer ids = reader.outputWriter();
        InputStream contents = reader.getInputStream()) {
      for (String entry : Splitter.on('\0').omitEmptyStrings().split(listing)) {
        List<String> columns =
            Splitter.on(' ')
                .omitEmptyStrings()
                .splitToList(entry.substring(0, entry.indexOf('\t')));
        if (columns.get(1).equals("blob")) {
          ids.append(columns.get(2)).append('\n').flush();
          contents.skipNBytes(1);
          writer.add(
              entry.substring(entry.indexOf('\t') + 1),
              switch (columns.getFirst()) {
                case "120000" -> Snapshot.Kind.LINK;
                case "100755" -> Snapshot.Kind.EXECUTABLE;
                default -> Snapshot.Kind.PLAIN;
              },
              ByteSource.wrap(contents.readNBytes(Integer.parseInt(columns.get(3)))));
          contents.skipNBytes(1);
        }
      }
    }
  }

  /** What git tracks or would add, with the files of repositories inside it. */
  private static List<Path> files(Path directory, Path emptyRepository)
      throws IOException, InterruptedException {
    List<String> listing =
        List.of(
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--deduplicate",
            "--exclude-standard",
            "--exclude=node_modules");
    // Outside any repository, or ignored by the one around it, the directory stands alone.
    Optional<String> names =
        git(directory, listing.toArray(String[]::new))
            .filter(found -> !found.isEmpty() && !found.equals("./\0"));
    if (names.isEmpty()) {
      names =
          git(
              directory,
              Stream.concat(
                      Stream.of("--git-dir=" + emptyRepository, "--work-tree=."), listing.stream())
                  .toArray(String[]::new));
    }
    List<Path> files = new ArrayList<>();
    for (String name :
        Splitter.on('\0')
            .omitEmptyStrings()
            .split(names.orElseThrow(() -> new IOException("git could not list " + directory)))) {
      Path path = directory.resolve(name);
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        files.addAll(files(path, emptyRepository));
      } else if (Files.isSymbolicLink(path) || Files.isRegularFile(path)) {
        files.add(path);
      }
    }
    return files;
  }

  /** Git's output, if it succeeded. */
  static Optional<String> git(Path directory, String... arguments)
      throws IOException, InterruptedException {
    Process process = command(directory, arguments).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return process.waitFor() == 0 ? Optional.of(output) : Optional.empty();
  }

  static ProcessBuilder command(Path directory, String... arguments) {
    // A directory from elsewhere could name a program of its own as git's file system monitor.
    Stream<String> git = Stream.of("git", "--no-optional-locks", "-c", "core.fsmonitor=false");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(git, Stream.of(arguments)).toList())
            .directory(directory.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().keySet().removeAll(Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    return builder;
  }
}
