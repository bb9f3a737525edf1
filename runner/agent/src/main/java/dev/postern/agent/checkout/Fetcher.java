package dev.postern.agent.checkout;

import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.support.document.Times;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;

/** Fetches one commit, without its history, into fresh metadata. */
final class Fetcher {
  private static final Pattern COMMIT = Pattern.compile("[0-9a-fA-F]{4,40}");
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Git git;
  private final Path scratch;
  private final PhaseLog log;
  private final int retries;

  /** {@code retries} is how often to try again a server that cannot be reached. */
  Fetcher(Git git, Path scratch, PhaseLog log, int retries) {
    this.git = git;
    this.scratch = scratch;
    this.log = log;
    this.retries = retries;
  }

  Repository fetch(String url, String ref) throws JobFailure, IOException, InterruptedException {
    String wanted = ref.isEmpty() ? "HEAD" : ref;
    log.note("Fetching " + wanted + " from " + url);
    Path metadata = git.newMetadata();
    git.require(metadata, scratch, "config", "remote.origin.url", url);
    try {
      shallow(metadata, url, wanted);
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND) {
        throw e;
      }
      if (!COMMIT.matcher(ref).matches()) {
        throw missing(url, ref);
      }
      throughHistory(metadata, url, ref);
    }
    Git.Answer commit =
        git.run(metadata, scratch, "rev-parse", "--verify", "--quiet", "FETCH_HEAD^{commit}");
    if (!commit.succeeded()) {
      throw missing(url, ref);
    }
    return new Repository(git, url, metadata, commit.text());
  }

  /** Servers do not expand a short id, and some hand out no commit by id. The history has it. */
  private void throughHistory(Path metadata, String url, String id)
      throws JobFailure, IOException, InterruptedException {
    log.note("Looking for " + id + " in the history of every branch and tag");
    Path history = git.newMetadata();
    transfer(
        history,
        url,
        "fetch",
        "--quiet",
        "--no-recurse-submodules",
        "--",
        url,
        "+refs/heads/*:refs/all/heads/*",
        "+refs/tags/*:refs/all/tags/*");
    Git.Answer found =
        git.run(history, scratch, "rev-parse", "--verify", "--quiet", id + "^{commit}");
    if (!found.succeeded()) {
      throw missing(url, id);
    }
    git.require(history, scratch, "update-ref", "refs/heads/wanted", found.text());
    shallow(metadata, "file://" + history, "refs/heads/wanted");
    Directories.delete(history);
  }

  private void shallow(Path metadata, String url, String ref)
      throws JobFailure, IOException, InterruptedException {
    transfer(
        metadata,
        url,
        "fetch",
        "--quiet",
        "--keep",
        "--depth=1",
        "--no-tags",
        "--no-recurse-submodules",
        "--",
        url,
        ref);
  }

  private void transfer(Path metadata, String url, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    for (int attempt = 0; ; attempt++) {
      Git.Answer answer = git.run(metadata, scratch, arguments);
      if (answer.succeeded()) {
        return;
      }
      FailureClass failureClass = FetchErrors.classify(answer.errors());
      if (failureClass != FailureClass.FAILURE_CLASS_REPOSITORY_UNREACHABLE || attempt == retries) {
        throw new JobFailure(failureClass, "Could not fetch from " + url + ": " + answer.reason());
      }
      log.note("Trying again in " + Times.format(PAUSE));
      Thread.sleep(PAUSE);
    }
  }

  private static JobFailure missing(String url, String ref) {
    return new JobFailure(
        FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND,
        ref.isEmpty()
            ? url
                + " has no default branch: it is empty, or its HEAD names a branch that does not exist."
            : url + " has no branch, tag or commit \"" + ref + "\".");
  }
}
