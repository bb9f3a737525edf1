package dev.postern.agent.checkout;

import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds where two commits' histories part. It fetches commits without their files, and recent ones
 * first.
 */
record MergeBase(Git git, Fetcher fetcher, String url) {
  Optional<String> of(String head, String base)
      throws JobFailure, IOException, InterruptedException {
    if (head.equals(base)) {
      return Optional.of(head);
    }
    for (int depth : List.of(50, 1000, Integer.MAX_VALUE)) {
      Path history = history(head, base, depth);
      Git.Answer found = git.run(history, "merge-base", head, base);
      // A cut in either history above the answer could hide a nearer one.
      boolean sure =
          !Files.exists(history.resolve("shallow"))
              || (found.succeeded() && !isCutAbove(history, found.text()));
      Directories.delete(history);
      if (sure || depth == Integer.MAX_VALUE) {
        return Optional.of(found.text()).filter(_ -> found.succeeded());
      }
    }
    return Optional.empty();
  }

  private boolean isCutAbove(Path history, String commit)
      throws JobFailure, IOException, InterruptedException {
    Set<String> cuts = Set.copyOf(Files.readAllLines(history.resolve("shallow")));
    return git.require(history, "rev-list", "--all", "--not", commit)
        .text()
        .lines()
        .anyMatch(cuts::contains);
  }

  private Path history(String head, String base, int depth)
      throws JobFailure, IOException, InterruptedException {
    try {
      return fetcher.history(url, List.of(head, base), depth);
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND) {
        throw e;
      }
      // Some servers hand out no commit by id.
      return fetcher.history(url, List.of("refs/*"), depth);
    }
  }
}
