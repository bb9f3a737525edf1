package dev.postern.cli.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.postern.support.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Turns a directory, as it is on disk, into a commit elsewhere. The directory is never written to.
 */
final class WorkingTree {
  private static final int MAX_FILES = 200_000;
  private static final long MAX_BYTES = 2L << 30;

  private final Path root;

  WorkingTree(Path root) {
    this.root = root;
  }

  /** True of a bare repository, and of a clean checkout that needs nothing from another server. */
  boolean isExactlyItsCommit() throws IOException, InterruptedException {
    if (!Files.exists(root.resolve(".git"))) {
      return Files.isRegularFile(root.resolve("HEAD"))
          && Files.isDirectory(root.resolve("objects"));
    }
    return !Files.exists(root.resolve(".gitmodules"))
        && git(root, "rev-parse", "--verify", "HEAD").isPresent()
        && git(root, "status", "--porcelain", "--untracked-files=normal").equals(Optional.of(""));
  }

  /** The same files always give the same commit. */
  void commitTo(Path repository) throws IOException, InterruptedException {
    if (git(
            root,
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--initial-branch=main",
            repository.toString())
        .isEmpty()) {
      throw new IOException("git could not make a repository in " + repository);
    }
    List<Path> files = files(root, repository);
    long bytes = 0;
    for (Path file : files) {
      bytes +=
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).size();
    }
    if (files.size() > MAX_FILES || bytes > MAX_BYTES) {
      throw new InvalidInputException(
          root + " has more than 200,000 files or 2 GiB that .gitignore does not exclude");
    }
    Process importer =
        start(
            root, "--git-dir=" + repository, "-c", "core.compression=1", "fast-import", "--quiet");
    try (OutputStream out = importer.getOutputStream()) {
      out.write(
          "commit refs/heads/main\ncommitter Postern <postern@example.invalid> 0 +0000\ndata 0\n"
              .getBytes(UTF_8));
      for (Path file : files) {
        add(file, out);
      }
    }
    if (importer.waitFor() != 0) {
      throw new IOException("git could not take a snapshot of " + root);
    }
  }

  private void add(Path file, OutputStream out) throws IOException {
    boolean link = Files.isSymbolicLink(file);
    byte[] content =
        link ? Files.readSymbolicLink(file).toString().getBytes(UTF_8) : Files.readAllBytes(file);
    String mode = link ? "120000" : Files.isExecutable(file) ? "100755" : "100644";
    String name =
        root.relativize(file)
            .toString()
            .replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("\n", "\\n");
    out.write(
        ("M " + mode + " inline \"" + name + "\"\ndata " + content.length + "\n").getBytes(UTF_8));
    out.write(content);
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
  private static Optional<String> git(Path directory, String... arguments)
      throws IOException, InterruptedException {
    Process process = start(directory, arguments);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return process.waitFor() == 0 ? Optional.of(output) : Optional.empty();
  }

  private static Process start(Path directory, String... arguments) throws IOException {
    // A directory from elsewhere could name a program of its own as git's file system monitor.
    Stream<String> git = Stream.of("git", "--no-optional-locks", "-c", "core.fsmonitor=false");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(git, Stream.of(arguments)).toList())
            .directory(directory.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().keySet().removeAll(Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    return builder.start();
  }
}
