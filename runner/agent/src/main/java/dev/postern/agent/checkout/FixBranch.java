package dev.postern.agent.checkout;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.postern.proto.FailureClass;
import dev.postern.proto.GitSource;
import dev.postern.proto.agent.Repair;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The branch that a fix changes. Git runs only on the agent's own metadata, which the branch's code
 * never touches.
 */
public final class FixBranch {
  private static final String TRAILER = "Postern-Job: ";

  /** How far back an earlier attempt's commit is looked for. */
  private static final int DEPTH = 200;

  private final Git git;
  private final Fetcher fetcher;
  private final Retries retries;

  private final GitSource source;
  private final Repair repair;
  private final String name;

  FixBranch(Git git, Fetcher fetcher, Retries retries, GitSource source, Repair repair) {
    this.git = git;
    this.fetcher = fetcher;
    this.retries = retries;

    this.source = source;
    this.repair = repair;
    name = Sources.branch(source);
  }

  /**
   * Fetches the head. Throws unless this is a branch that a fix may change, at the commit that the
   * job names if it names one.
   */
  Repository head() throws JobFailure, IOException, InterruptedException {
    Repository head = fetcher.fetch(source.getUrl(), "refs/heads/" + name);
    if (!source.getCommit().isEmpty()
        && !Ascii.equalsIgnoreCase(source.getCommit(), head.commit())) {
      String moved = "The branch " + name + " is no longer at " + source.getCommit();
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_HEAD_MOVED, moved + ", which the fix was made for.");
    }
    if (!repair.getDefaultBranchAllowed() && fetcher.mayBeDefault(source.getUrl(), name)) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_FIX_REFUSED,
          name
              + " is the repository's default branch. Push the fix to another branch, or list the repository in the profile's fixes.allowDefaultBranch.");
    }
    return head;
  }

  /** The commit that an earlier attempt at this job pushed. */
  public Optional<String> pushedEarlier() throws JobFailure, IOException, InterruptedException {
    Path history = fetcher.history(source.getUrl(), List.of("refs/heads/" + name), DEPTH);
    String grep = "--grep=" + TRAILER + repair.getJob();
    Git.Answer found = git.require(history, "log", "--all", "--format=%H", "--fixed-strings", grep);
    return found.text().lines().findFirst();
  }

  /** Changes the files that were checked out, and returns the patch as git writes it. */
  public ByteString apply(Repository head, Path files)
      throws JobFailure, IOException, InterruptedException {
    apply(head, files, "--index");
    return git.require(
            head.metadata(), files, "diff-index", "--cached", "--patch", "--binary", head.commit())
        .bytes();
  }

  private void apply(Repository head, Path files, String where)
      throws JobFailure, IOException, InterruptedException {
    Path patch = Files.write(git.scratch().resolve("patch"), repair.getPatch().toByteArray());
    Git.Answer applied =
        git.run(head.metadata(), files, "apply", where, "--whitespace=nowarn", patch.toString());
    if (!applied.succeeded()) {
      throw new JobFailure(
          FailureClass.FAILURE_CLASS_INVALID_PATCH,
          "The patch does not apply to " + head.commit() + ": " + applied.reason());
    }
    ProtectedPaths paths = new ProtectedPaths(git, head, repair);
    List<String> changed = paths.changed();
    if (changed.isEmpty()) {
      throw JobFailure.unquoted(
          FailureClass.FAILURE_CLASS_INVALID_PATCH, "The patch changes nothing.");
    }
    paths.check(changed);
  }

  /** Returns the new commit. No file of the branch is written. */
  public String push() throws JobFailure, IOException, InterruptedException {
    Repository head = head();
    Path metadata = head.metadata();
    git.require(metadata, "read-tree", head.commit());
    apply(head, git.scratch(), "--cached");
    String commit =
        git.require(
                metadata,
                "-c",
                "user.name=" + repair.getAuthorName(),
                "-c",
                "user.email=" + repair.getAuthorEmail(),
                "commit-tree",
                "-p",
                head.commit(),
                "-m",
                repair.getMessage(),
                "-m",
                TRAILER + repair.getJob(),
                git.require(metadata, "write-tree").text())
            .text();
    // The lease is the one way to have the server check the old head. The commit is that head's
    // child, so nothing is ever overwritten.
    String lease = "--force-with-lease=refs/heads/" + name + ":" + head.commit();
    List<String> arguments = new ArrayList<>(List.of("push", "--porcelain", "--no-verify", lease));
    if (RepositoryUrl.parse(source.getUrl()).isLocal()) {
      // The branch may be checked out there. Git still refuses if that would lose a change.
      arguments.add("--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack");
    }
    arguments.addAll(List.of("--", source.getUrl(), commit + ":refs/heads/" + name));
    Git.Answer pushed;
    try {
      pushed =
          retries.run(source.getUrl(), () -> git.run(metadata, arguments.toArray(String[]::new)));
    } catch (InterruptedException stop) {
      // If the server has taken the commit, the stop came too late, and the result must say so.
      return pushedEarlier().orElseThrow(() -> stop);
    }
    if (pushed.succeeded()) {
      return commit;
    }
    // The answer may have been lost, or someone else may have been first.
    Optional<String> earlier = pushedEarlier();
    if (earlier.isEmpty()) {
      var _ = head();
    }
    return earlier.orElseThrow(() -> rejected(pushed));
  }

  private static JobFailure rejected(Git.Answer push) {
    Optional<String> refused = push.text().lines().filter(line -> line.startsWith("!")).findFirst();
    String reason = refused.map(line -> line.replaceFirst(".*\t", "")).orElse(push.reason());
    return new JobFailure(
        FailureClass.FAILURE_CLASS_PUSH_REJECTED, "The git server refused the push: " + reason);
  }
}
