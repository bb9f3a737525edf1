package dev.postern.cli.source;

import com.google.common.base.Ascii;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.JobSpecOrBuilder;
import dev.postern.proto.PreviewSource;
import dev.postern.proto.SnapshotSource;
import dev.postern.proto.Source;
import dev.postern.support.job.PreviewRules;
import dev.postern.support.job.Sources;
import dev.postern.support.snapshot.Snapshot;
import dev.postern.support.snapshot.SnapshotWriter;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The SOURCE argument of a command: a git URL, a directory, a packed file or a snapshot. */
public sealed interface SourceArgument {
  /** Which revision of it to review, and against what. Each is empty when not given. */
  record Revision(String ref, String commit, String base, String repository) {
    boolean isWorkingTree() {
      return ref.isEmpty() && commit.isEmpty();
    }

    String named() {
      return commit.isEmpty() ? ref : commit;
    }
  }

  /** A spec that asks for no git history, for packing a base. */
  JobSpec FILES_ALONE = JobSpec.newBuilder().setIgnoreProjectFile(true).build();

  record Remote(String url) implements SourceArgument {}

  record Directory(Path path) implements SourceArgument {}

  /** A zip, or a JSON object of paths and contents. */
  record Packed(Path path) implements SourceArgument {}

  /** An application that is deployed already. */
  record Preview(String url) implements SourceArgument {}

  record Stored(String id) implements SourceArgument {}

  static SourceArgument of(String source) {
    if (source.startsWith(Sources.PREVIEW_PREFIX)) {
      String url = source.substring(Sources.PREVIEW_PREFIX.length());
      PreviewRules.problemWith(url)
          .ifPresent(problem -> {
            throw new InvalidInputException("--url " + problem);
          });
      return new Preview(url);
    }
    Path path = Path.of(source).toAbsolutePath().normalize();
    if (!source.isEmpty() && Files.isDirectory(path)) {
      return new Directory(path);
    }
    if (isPacked(path)) {
      return new Packed(path);
    }
    if (source.startsWith(Sources.SNAPSHOT_PREFIX)) {
      return new Stored(Ascii.toLowerCase(source.substring(Sources.SNAPSHOT_PREFIX.length())));
    }
    if (source.startsWith("file:///")) {
      return new Remote("file://" + Path.of(source.substring("file://".length())).normalize());
    }
    if (source.contains("://") || source.matches("[\\w.-]+@[\\w.-]+:.+")) {
      return new Remote(source);
    }
    throw new InvalidInputException(
        source
            + (Files.isRegularFile(path)
                ? " is another kind of file"
                : ": no such directory or file")
            + "; SOURCE is a git URL, a directory, a .zip, a .json file tree or snapshot:ID");
  }

  static boolean isPacked(Path path) {
    return Files.isRegularFile(path) && path.toString().matches("(?is).*\\.(zip|json)");
  }

  /** A local source's path. Empty for a URL or a snapshot, which the job already names. */
  default String title() {
    String title =
        switch (this) {
          case Directory(Path path) -> path.toString();
          case Packed(Path path) -> path.toString();
          case Remote _, Stored _, Preview _ -> "";
        };
    return title.length() <= 200 ? title : "…" + title.substring(title.length() - 199);
  }

  /** Makes a snapshot, unless the runner can fetch the source: a URL, or a local repository. */
  default Source source(
      JobSpecOrBuilder job, Revision revision, boolean onThisMachine, PendingUploads uploads)
      throws IOException, InterruptedException {
    if (this instanceof Remote(String url)) {
      return git(url, revision);
    }
    if (this instanceof Preview(String url)) {
      if (!revision.isWorkingTree() || !revision.base().isEmpty()) {
        throw new InvalidInputException(
            "--ref, --commit and --base need a SOURCE, and --url has none");
      }
      return Source.newBuilder()
          .setPreview(PreviewSource.newBuilder().setUrl(url).setRepository(revision.repository()))
          .build();
    }
    if (this instanceof Directory(Path path)
        && onThisMachine
        && !revision.base().startsWith(Sources.SNAPSHOT_PREFIX)
        && (!revision.isWorkingTree() || new WorkingTree(path).isExactlyItsCommit())) {
      return git("file://" + path, revision);
    }
    SnapshotSource.Builder snapshot =
        SnapshotSource.newBuilder()
            .setId(pack(revision, job, uploads))
            .setRepository(
                // On this machine it only keeps one project's dependency cache from another's.
                revision.repository().isEmpty() && onThisMachine && !title().isEmpty()
                    ? "file:///" + Digests.of(title())
                    : revision.repository());
    if (!revision.base().isEmpty()) {
      snapshot.setBase(
          this instanceof Directory && !revision.base().startsWith(Sources.SNAPSHOT_PREFIX)
              ? pack(new Revision(revision.base(), "", "", ""), FILES_ALONE, uploads)
              : of(revision.base()).pack(new Revision("", "", "", ""), FILES_ALONE, uploads));
      if (this instanceof Directory(Path path)
          && (!job.getSettings().hasChanges() || job.getSettings().getChanges())) {
        Optional<String> mergeBase =
            new LocalHistory(path, revision.named()).mergeBaseBelow(revision.base());
        if (mergeBase.isPresent()) {
          snapshot.setMergeBase(
              pack(new Revision(mergeBase.get(), "", "", ""), FILES_ALONE, uploads));
        }
      }
    }
    return Source.newBuilder().setSnapshot(snapshot).build();
  }

  /** Returns the snapshot's id. {@code job} may ask for git history to be included. */
  default String pack(Revision revision, JobSpecOrBuilder job, PendingUploads uploads)
      throws IOException, InterruptedException {
    if (!revision.isWorkingTree() && !(this instanceof Directory)) {
      throw new InvalidInputException("--ref and --commit need a git repository as SOURCE");
    }
    return switch (this) {
      case Remote _ ->
          throw new InvalidInputException(
              "a git URL cannot be made a snapshot; clone it, and give the directory");
      case Preview _ ->
          throw new InvalidInputException("a deployed preview has no files to make a snapshot of");
      case Stored(String id) -> id;
      case Packed(Path path) when Ascii.toLowerCase(path.toString()).endsWith(".zip") ->
          uploads.add(path.toString(), path);
      case Packed(Path path) ->
          uploads.make(
              path.toString(),
              file ->
                  SnapshotWriter.fromTree(
                      path.toString(), TextFiles.read(path, Snapshot.MAX_TREE_BYTES), file));
      case Directory(Path path) ->
          uploads.make(
              path.toString(),
              file -> {
                try (SnapshotWriter writer = new SnapshotWriter(file)) {
                  String named = revision.named();
                  if (revision.isWorkingTree()) {
                    new WorkingTree(path).writeTo(writer);
                  } else {
                    new WorkingTree(path).writeCommitTo(named, writer);
                  }
                  LocalHistory history = new LocalHistory(path, named);
                  history.writeRefTo(revision.ref(), writer);
                  history.writeTo(writer, job);
                }
              });
    };
  }

  private static Source git(String url, Revision revision) {
    return Source.newBuilder()
        .setGit(
            GitSource.newBuilder()
                .setUrl(url)
                .setRef(revision.ref())
                .setCommit(revision.commit())
                .setBase(revision.base()))
        .build();
  }
}
