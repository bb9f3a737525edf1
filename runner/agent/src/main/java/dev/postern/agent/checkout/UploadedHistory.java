package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.support.InvalidInputException;
import dev.postern.support.job.JobFailure;
import dev.postern.support.snapshot.GitPart;
import dev.postern.support.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The history that came with a directory's files. */
final class UploadedHistory {
  private static final Pattern LINE =
      Pattern.compile("(\\p{XDigit}{40}) (HEAD|shallow|refs/(?:tags|remotes)/\\S+)");

  private UploadedHistory() {}

  /**
   * Moves HEAD to the directory's own commit. The uploaded files stay, so what was not committed
   * there is not committed here.
   */
  static void add(Git git, Path metadata, Snapshot snapshot)
      throws JobFailure, IOException, InterruptedException {
    List<String> shallow = new ArrayList<>();
    StringBuilder updates = new StringBuilder();
    for (String line : snapshot.text(GitPart.HISTORY_REFS).lines().toList()) {
      Matcher fields = LINE.matcher(line);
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
}
