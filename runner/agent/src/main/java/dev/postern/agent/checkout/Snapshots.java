package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.InvalidInputException;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.snapshot.GitPart;
import dev.postern.support.snapshot.Snapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns uploads into commits, so that they are checked out as any other is: git then guards the
 * paths a second time, and builds that ask git about themselves work.
 */
public final class Snapshots {
  private static final String UPLOAD = "refs/postern/upload";
  private static final String SIGNATURE = "Postern <postern@example.invalid> 0 +0000";
  private static final String MESSAGE = "Uploaded files\n";
  private static final Pattern REF = Pattern.compile("refs/(heads|tags)/([^\\x00-\\x20]{1,255})");
  private static final Pattern HISTORY_REF =
      Pattern.compile("(\\p{XDigit}{40}) (HEAD|shallow|refs/(?:tags|remotes)/\\S+)");

  private Snapshots() {}

  /** Where the controller's uploads are put, each under its id. */
  public static Path directory(SandboxLayout layout) throws IOException {
    return Files.createDirectories(layout.agent().resolve("snapshots"));
  }

  /** The same files always give the same commit. */
  static Repository commit(Git git, LargeFiles largeFiles, Path zip)
      throws JobFailure, IOException, InterruptedException {
    Path metadata = git.newMetadata();
    String name;
    try (Snapshot snapshot = Snapshot.open("The upload", zip)) {
      name = snapshot.text(GitPart.REF);
      Git.Input stream = out -> writeImport(snapshot, out);
      git.feed(metadata, stream, "-c", "core.compression=0", "fast-import", "--quiet");
    } catch (InvalidInputException e) {
      throw invalid(e);
    }
    String commit = git.require(metadata, metadata, "rev-parse", UPLOAD).text();
    return new Repository(git, largeFiles, "", metadata, commit, ref(git, metadata, commit, name));
  }

  /** Writes the snapshot as one commit, in the format of git fast-import. */
  private static void writeImport(Snapshot snapshot, OutputStream out) throws IOException {
    String header = "commit " + UPLOAD + "\ncommitter " + SIGNATURE + "\ndata " + MESSAGE.length();
    out.write((header + "\n" + MESSAGE).getBytes(UTF_8));
    for (Snapshot.Item item : snapshot.items()) {
      String mode =
          switch (item.kind()) {
            case PLAIN -> "100644";
            case EXECUTABLE -> "100755";
            case LINK -> "120000";
          };
      String path = '"' + item.path().replace("\"", "\\\"").replace("\n", "\\n") + '"';
      out.write(("M " + mode + " inline " + path + "\ndata " + item.size() + "\n").getBytes(UTF_8));
      snapshot.copy(item, out);
    }
  }

  /** The uploader chose this ref, so it only names things in the application's .git. */
  private static Ref ref(Git git, Path metadata, String commit, String fullName)
      throws JobFailure, IOException, InterruptedException {
    Matcher parts = REF.matcher(fullName);
    if (!parts.matches()) {
      return new Ref.Other();
    }
    String name = parts.group(2);
    if (parts.group(1).equals("heads")) {
      return new Ref.NamedBranch(name);
    }
    // Annotated, since a plain git describe sees no other kind.
    String tag =
        "object %s\ntype commit\ntag %s\ntagger %s\n\n%s"
            .formatted(commit, name, SIGNATURE, MESSAGE);
    return new Ref.Tag(
        name, git.feed(metadata, out -> out.write(tag.getBytes(UTF_8)), "mktag").text());
  }

  /** To be called once the files are written. False if the upload has no history. */
  static boolean addHistory(Git git, Repository upload, Path zip)
      throws JobFailure, IOException, InterruptedException {
    try (Snapshot snapshot = Snapshot.open("The upload", zip)) {
      if (!snapshot.has(GitPart.HISTORY_PACK)) {
        return false;
      }
      importHistory(git, upload.metadata(), snapshot);
      return true;
    } catch (InvalidInputException e) {
      throw invalid(e);
    }
  }

  /**
   * Moves HEAD to the directory's own commit. The uploaded files stay, so what was not committed
   * there is not committed here.
   */
  private static void importHistory(Git git, Path metadata, Snapshot snapshot)
      throws JobFailure, IOException, InterruptedException {
    List<String> shallow = new ArrayList<>();
    StringBuilder updates = new StringBuilder();
    for (String line : snapshot.text(GitPart.HISTORY_REFS).lines().toList()) {
      Matcher fields = HISTORY_REF.matcher(line);
      if (!fields.matches()) {
        throw new InvalidInputException("The upload's list of git refs is damaged");
      }
      if (fields.group(2).equals("shallow")) {
        shallow.add(fields.group(1));
      } else {
        updates.append("update %s\0%s\0\0".formatted(fields.group(2), fields.group(1)));
      }
    }
    if (!shallow.isEmpty()) {
      Files.write(metadata.resolve("shallow"), shallow);
    }
    git.feed(metadata, out -> snapshot.copy(GitPart.HISTORY_PACK, out), "index-pack", "--stdin");
    git.feed(
        metadata,
        out -> out.write(updates.toString().getBytes(UTF_8)),
        "update-ref",
        "-z",
        "--stdin");
  }

  private static JobFailure invalid(InvalidInputException cause) {
    return new JobFailure(FailureClass.FAILURE_CLASS_INVALID_SNAPSHOT, cause.getMessage() + ".");
  }
}
