package dev.postern.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.GitHistory;
import dev.postern.proto.JobSpecOrBuilder;
import dev.postern.proto.Settings;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.snapshot.GitPart;
import dev.postern.support.snapshot.SnapshotWriter;
import dev.postern.support.storage.Directories;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Packs what a directory's repository knows beside its files: the branch, and its history.
 *
 * @param revision empty for the directory as it is on disk
 */
record LocalHistory(Path root, String revision) {

  /** The branch or tag that {@code ref} names, or else the current branch. */
  void writeRefTo(String ref, SnapshotWriter writer) throws IOException, InterruptedException {
    String name =
        git("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", orHead(ref))
            .orElse("");
    // A commit below a tag is not that tag.
    if (name.startsWith("refs/heads/") || (name.startsWith("refs/tags/") && ref.equals(revision))) {
      writer.add(GitPart.REF, ByteSource.wrap(name.getBytes(UTF_8)));
    }
  }

  /** Only as much as the job or its postern.yaml asks for leaves the machine. */
  void writeTo(SnapshotWriter writer, JobSpecOrBuilder job)
      throws IOException, InterruptedException {
    GitHistory wanted =
        ProjectFile.history(
            job.getSettings(), job.getIgnoreProjectFile() ? Optional.empty() : projectFile());
    // A directory that the repository around it does not track is no part of its history.
    if (wanted == GitHistory.GIT_HISTORY_NONE
        || git("rev-parse", "--verify", "--end-of-options", orHead(revision) + ":./").isEmpty()) {
      return;
    }
    List<String> refs = new ArrayList<>();
    refs.add(
        require("rev-parse", "--verify", "--end-of-options", orHead(revision) + "^{commit}")
            + " HEAD");
    refs.addAll(listed("%(refname)", "refs/tags"));
    if (wanted == GitHistory.GIT_HISTORY_FULL) {
      // Named origin/NAME, as in a clone of this repository.
      refs.addAll(listed("refs/remotes/origin/%(refname:lstrip=2)", "refs/heads"));
    }
    Path pack = Files.createTempFile("postern-", ".pack");
    try {
      pack(refs, pack);
      writer.add(GitPart.HISTORY_PACK, MoreFiles.asByteSource(pack));
    } finally {
      Files.delete(pack);
    }
    Path shallow = root.resolve(require("rev-parse", "--git-path", "shallow"));
    if (Files.exists(shallow)) {
      Files.readAllLines(shallow).forEach(id -> refs.add(id + " shallow"));
    }
    writer.add(GitPart.HISTORY_REFS, ByteSource.wrap(String.join("\n", refs).getBytes(UTF_8)));
  }

  /** The commit at which the revision left the base, if the base has moved on since. */
  Optional<String> mergeBaseBelow(String base) throws IOException, InterruptedException {
    Optional<String> tip = git("rev-parse", "--verify", "--end-of-options", base + "^{commit}");
    return tip.isEmpty()
        ? tip
        : git("merge-base", "--end-of-options", orHead(revision), tip.get())
            .filter(found -> !found.equals(tip.get()));
  }

  private List<String> listed(String name, String prefix) throws IOException, InterruptedException {
    return require("for-each-ref", "--format=%(objectname) " + name, prefix).lines().toList();
  }

  private void pack(List<String> refs, Path file) throws IOException, InterruptedException {
    Process packer =
        WorkingTree.command(
                root, "pack-objects", "--quiet", "--revs", "--stdout", "--delta-base-offset")
            .redirectOutput(file.toFile())
            .start();
    try (Writer ids = packer.outputWriter()) {
      for (String line : refs) {
        ids.append(line, 0, line.indexOf(' ')).append('\n');
      }
    }
    if (packer.waitFor() != 0) {
      throw unreadable();
    }
  }

  /** Empty also if it is not valid, which the runner then reports. */
  private Optional<Settings> projectFile() throws IOException, InterruptedException {
    try {
      Optional<String> text = revision.isEmpty() ? onDisk() : committed();
      // Most files do not have the key, and the parser takes a while to load.
      return text.filter(each -> each.contains("checkout"))
          .map(each -> ProjectFile.parse(ProjectFile.NAME, each));
    } catch (InvalidInputException _) {
      return Optional.empty();
    }
  }

  private Optional<String> onDisk() throws IOException {
    return Directories.list(root).stream()
        .filter(file -> ProjectFile.isNamed(String.valueOf(file.getFileName())))
        .findFirst()
        .map(file -> TextFiles.read(file, ProjectFile.MAX_BYTES));
  }

  private Optional<String> committed() throws IOException, InterruptedException {
    Optional<String> name =
        git("ls-tree", "--name-only", "--end-of-options", revision).stream()
            .flatMap(String::lines)
            .filter(ProjectFile::isNamed)
            .findFirst();
    return name.isEmpty()
        ? name
        : WorkingTree.git(root, "cat-file", "blob", revision + ":./" + name.get());
  }

  private static String orHead(String ref) {
    return ref.isEmpty() ? "HEAD" : ref;
  }

  private Optional<String> git(String... arguments) throws IOException, InterruptedException {
    return WorkingTree.git(root, arguments).map(String::trim);
  }

  private String require(String... arguments) throws IOException, InterruptedException {
    return git(arguments).orElseThrow(this::unreadable);
  }

  private InvalidInputException unreadable() {
    return new InvalidInputException(
        root + ": git cannot read the history that checkout.history asks for; run git fsck there");
  }
}
