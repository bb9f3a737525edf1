package dev.postern.agent.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.proto.FailureClass;
import dev.postern.proto.GitHistory;
import dev.postern.support.job.JobFailure;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Fetches one commit into fresh metadata, and its history only when asked. */
record Fetcher(Git git, PhaseLog log, Retries retries, LargeFiles largeFiles) {
  private static final String BRANCHES = "+refs/heads/*:refs/remotes/origin/*";
  private static final String TAGS = "+refs/tags/*:refs/tags/*";
  private static final String[] SHALLOW = {"--keep", "--depth=1", "--no-tags"};
  private static final Pattern COMMIT = Pattern.compile("[0-9a-fA-F]{4,40}");

  Repository fetch(String url, String ref) throws JobFailure, IOException, InterruptedException {
    log.note("Fetching " + (ref.isEmpty() ? "HEAD" : ref) + " from " + url);
    return ref.isEmpty() || ref.equals("HEAD") ? defaultBranch(url) : named(url, ref);
  }

  /** A commit and its base. */
  record Pair(Repository head, Repository base) {}

  /**
   * Fetches a ref and a branch at once, so that the files that they share are sent once. Empty if
   * that fails for any reason, which fetching them apart will then name.
   */
  Optional<Pair> fetchWithBranch(String url, String ref, String branch)
      throws JobFailure, IOException, InterruptedException {
    log.note("Fetching " + ref + " and " + branch + " from " + url);
    Path metadata = newMetadata(url);
    List<String> refs = List.of(ref, "refs/heads/" + branch.replaceFirst("^refs/heads/", ""));
    List<String> lines =
        git.runQuietly(metadata, fetchCommand(url, refs, SHALLOW)).succeeded()
            ? fetchHead(metadata).lines().map(line -> line + "\n").toList()
            : List.of();
    if (lines.size() != 2 || Ref.ofFetchHead(lines.getFirst()) instanceof Ref.Tag) {
      Directories.delete(metadata);
      return Optional.empty();
    }
    Files.writeString(metadata.resolve("FETCH_HEAD"), lines.getFirst());
    List<Repository> both = new ArrayList<>();
    for (String line : lines) {
      String commit = line.substring(0, line.indexOf('\t'));
      both.add(new Repository(git, largeFiles, url, metadata, commit, Ref.ofFetchHead(line)));
    }
    return Optional.of(new Pair(both.getFirst(), both.getLast()));
  }

  private Path newMetadata(String url) throws JobFailure, IOException, InterruptedException {
    Path metadata = git.newMetadata();
    git.require(metadata, "config", "remote.origin.url", url);
    return metadata;
  }

  private static String fetchHead(Path metadata) throws IOException {
    return new String(Files.readAllBytes(metadata.resolve("FETCH_HEAD")), UTF_8);
  }

  /** Git prefers a tag to a branch of the same name, and anyone who may push can make a tag. */
  Repository fetchPreferringBranch(String url, String ref)
      throws JobFailure, IOException, InterruptedException {
    Repository found = fetch(url, ref);
    String branch = "refs/heads/" + ref;
    boolean hidesBranch =
        found.wasTag()
            && transfer(git.newMetadata(), url, "ls-remote", "--", url, branch)
                .text()
                .lines()
                .anyMatch(line -> line.endsWith("\t" + branch));
    return hidesBranch ? fetch(url, branch) : found;
  }

  /** Unlike a fetch, a clone learns the branch's name. */
  private Repository defaultBranch(String url)
      throws JobFailure, IOException, InterruptedException {
    Path metadata = git.newMetadataPath();
    transfer(url, () -> git.cloneHead(url, metadata));
    Git.Answer head = git.run(metadata, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD");
    if (!head.succeeded()) {
      throw missing(url, "");
    }
    List<String> lines = head.text().lines().toList();
    String name = lines.getLast().replaceFirst("^(?:refs/heads/|.*)", "");
    return new Repository(
        git, largeFiles, url, metadata, lines.getFirst(), new Ref.DefaultBranch(name));
  }

  private Repository named(String url, String ref)
      throws JobFailure, IOException, InterruptedException {
    Path metadata = newMetadata(url);
    Ref fetched = new Ref.Other();
    try {
      shallow(metadata, url, ref);
      fetched = Ref.ofFetchHead(fetchHead(metadata));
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
        git.run(metadata, "rev-parse", "--verify", "--quiet", "FETCH_HEAD^{commit}");
    if (!commit.succeeded()) {
      throw missing(url, ref);
    }
    return new Repository(git, largeFiles, url, metadata, commit.text(), fetched);
  }

  /**
   * Fetches the history with every old file. In a partial clone, git log -- FILE would need the
   * server, and git describe may shorten an id differently.
   */
  void addHistory(Repository repository, GitHistory wanted)
      throws JobFailure, IOException, InterruptedException {
    log.note("Fetching the history of " + repository.url());
    try {
      deepen(
          repository,
          wanted == GitHistory.GIT_HISTORY_FULL
              ? List.of(repository.commit(), BRANCHES)
              : List.of(repository.commit()));
    } catch (JobFailure e) {
      if (e.failureClass() != FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND) {
        throw e;
      }
      // Some servers hand out no commit by id.
      deepen(repository, List.of(BRANCHES));
    }
  }

  private void deepen(Repository repository, List<String> refspecs)
      throws JobFailure, IOException, InterruptedException {
    // Git's own "unlimited" is one more, and deepens nothing if the source is shallow itself.
    String depth = "--depth=" + (Integer.MAX_VALUE - 1);
    List<String> refs = Stream.concat(Stream.of(TAGS), refspecs.stream()).toList();
    fetchRefs(repository.metadata(), repository.url(), repository.url(), refs, "--keep", depth);
  }

  /** Servers do not expand a short id, and some hand out no commit by id. The history has it. */
  private void throughHistory(Path metadata, String url, String id)
      throws JobFailure, IOException, InterruptedException {
    log.note("Looking for " + id + " in the history of every branch and tag");
    Path history = git.newMetadata();
    fetchRefs(
        history,
        url,
        url,
        List.of("+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"));
    Git.Answer found = git.run(history, "rev-parse", "--verify", "--quiet", id + "^{commit}");
    if (!found.succeeded()) {
      throw missing(url, id);
    }
    git.require(history, "update-ref", "refs/heads/wanted", found.text());
    shallow(metadata, "file://" + history, "refs/heads/wanted");
    Directories.delete(history);
  }

  boolean isDefault(String url, String branch)
      throws JobFailure, IOException, InterruptedException {
    return git.run(git.newMetadata(), "ls-remote", "--symref", "--", url, "HEAD")
        .text()
        .lines()
        .anyMatch(("ref: refs/heads/" + branch + "\tHEAD")::equals);
  }

  /**
   * Unlike {@link #isDefault}, this errs towards yes: in any letter case, through an alias, and
   * where the server does not name its default branch.
   */
  boolean mayBeDefault(String url, String branch)
      throws JobFailure, IOException, InterruptedException {
    String ref = "refs/heads/" + branch;
    Map<String, String> targets = new HashMap<>();
    Map<String, String> commits = new HashMap<>();
    String[] list = {"-c", "protocol.version=2", "ls-remote", "--symref", "--", url, "HEAD", ref};
    for (String line : transfer(git.newMetadata(), url, list).text().lines().toList()) {
      List<String> fields = Splitter.on('\t').splitToList(line.replaceFirst("^ref: ", ""));
      (line.startsWith("ref: ") ? targets : commits).put(fields.getLast(), fields.getFirst());
    }
    if (targets.containsKey("HEAD")) {
      return targets.getOrDefault(ref, ref).equalsIgnoreCase(targets.get("HEAD"));
    }
    return branch.matches("(?i)main|master")
        || commits.getOrDefault(ref, "").equals(commits.get("HEAD"));
  }

  List<String> heads(String url) throws JobFailure, IOException, InterruptedException {
    return commitsOf(transfer(url, () -> git.run(git.newMetadataPath(), listHeads(url))));
  }

  /** As {@link #heads}, with one try and on any thread. */
  Optional<List<String>> tryHeads(String url) throws JobFailure, IOException, InterruptedException {
    return Optional.of(git.runQuietly(git.newMetadataPath(), listHeads(url)))
        .filter(Git.Answer::succeeded)
        .map(Fetcher::commitsOf);
  }

  private static String[] listHeads(String url) {
    return new String[] {"ls-remote", "--heads", "--tags", "--", url};
  }

  private static List<String> commitsOf(Git.Answer listing) {
    return listing.text().lines().map(line -> line.replaceFirst("\t.*", "")).toList();
  }

  /** Fetches commits without their files, where the server can, and recent ones first. */
  boolean isInHistory(String url, List<String> refs, String commit)
      throws JobFailure, IOException, InterruptedException {
    for (int depth : List.of(100, Integer.MAX_VALUE)) {
      Path history = history(url, refs, depth);
      // Asking for the commit by id would make git fetch it, wherever it is.
      boolean found =
          git.require(history, "rev-list", "--all").text().lines().anyMatch(commit::equals);
      boolean whole = !Files.exists(history.resolve("shallow"));
      Directories.delete(history);
      if (found || whole) {
        return found;
      }
    }
    return false;
  }

  Path history(String url, List<String> refs, int depth)
      throws JobFailure, IOException, InterruptedException {
    Path history = newMetadata(url);
    List<String> refspecs = new ArrayList<>();
    for (String ref : refs) {
      refspecs.add("+" + ref + ":refs/seen/" + refspecs.size() + (ref.endsWith("*") ? "/*" : ""));
    }
    fetchRefs(history, url, "origin", refspecs, "--no-tags", "--filter=tree:0", "--depth=" + depth);
    return history;
  }

  private void shallow(Path metadata, String url, String ref)
      throws JobFailure, IOException, InterruptedException {
    fetchRefs(metadata, url, url, List.of(ref), SHALLOW);
  }

  /** {@code remote} is the URL, or a name that the metadata has for it. */
  private void fetchRefs(
      Path metadata, String url, String remote, List<String> refspecs, String... options)
      throws JobFailure, IOException, InterruptedException {
    transfer(metadata, url, fetchCommand(remote, refspecs, options));
  }

  private static String[] fetchCommand(String remote, List<String> refspecs, String... options) {
    List<String> command = new ArrayList<>(List.of("fetch", "--quiet", "--no-recurse-submodules"));
    command.addAll(List.of(options));
    command.addAll(List.of("--", remote));
    command.addAll(refspecs);
    return command.toArray(String[]::new);
  }

  @CanIgnoreReturnValue
  private Git.Answer transfer(Path metadata, String url, String... arguments)
      throws JobFailure, IOException, InterruptedException {
    return transfer(url, () -> git.run(metadata, arguments));
  }

  @CanIgnoreReturnValue
  private Git.Answer transfer(String url, Retries.Transfer transfer)
      throws JobFailure, IOException, InterruptedException {
    Git.Answer answer = retries.run(url, transfer);
    if (!answer.succeeded()) {
      throw new JobFailure(
          retries.classOf(answer), "Could not fetch from " + url + ": " + answer.reason());
    }
    return answer;
  }

  private static JobFailure missing(String url, String ref) {
    return JobFailure.unquoted(
        FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND,
        ref.isEmpty()
            ? url
                + " has no default branch: it is empty, or its HEAD names a branch that does not exist."
            : url + " has no branch, tag or commit \"" + ref + "\".");
  }
}
