package dev.postern.agent.checkout;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.FailureClass;
import dev.postern.proto.GitHistory;
import dev.postern.proto.GitSource;
import dev.postern.proto.Settings;
import dev.postern.proto.SnapshotSource;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Repair;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.PullRequests;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.sandbox.AssignedSecrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** The checkout phase. It ends before any of the branch's code runs. */
public final class Checkout {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_SUBMODULES = 200;

  private final Assignment assignment;
  private final GitSource source;
  private final Git git;
  private final Path uploads;
  private final AdmittedRepositories admitted;
  private final Retries retries;
  private final LargeFiles largeFiles;
  private final Fetcher fetcher;

  private final PhaseLog log;
  private final Map<String, Boolean> onOwnRef = new HashMap<>();
  private Optional<Repository> base = Optional.empty();
  private Optional<Future<Optional<List<String>>>> listing = Optional.empty();
  private int submodules;
  private boolean namedOwnRef;
  private String branch = "";
  private GitHistory history = GitHistory.GIT_HISTORY_NONE;

  public Checkout(SandboxContext sandbox, Assignment assignment, Network network, PhaseLog log)
      throws IOException {
    this(sandbox, assignment, network, log, Thread::sleep);
  }

  public Checkout(
      SandboxContext sandbox, Assignment assignment, Network network, PhaseLog log, Sleeper sleeper)
      throws IOException {
    this.source = assignment.getGit();
    this.admitted =
        new AdmittedRepositories(
            assignment.getRepositoriesList().stream().map(RepositoryPattern::parse).toList());
    this.log = log;
    Path scratch = Files.createDirectories(sandbox.layout().agent().resolve("git"));
    Map<String, String> environment = new HashMap<>(sandbox.environment());
    environment.putAll(Transports.prepare(assignment.getGitCredentials(), network, scratch));
    this.assignment = assignment;
    uploads = Snapshots.directory(sandbox.layout());
    git = new Git(environment, source.getUrl(), assignment.getGitCredentials(), scratch, log);
    retries = new Retries(git, sandbox.kind(), network.refusals(), log, sleeper);
    largeFiles = new LargeFiles(git, retries, admitted, source.getUrl());
    fetcher = new Fetcher(git, log, retries, largeFiles);
  }

  public PhaseLog log() {
    return log;
  }

  public FixBranch branchToFix(Repair repair) {
    return new FixBranch(git, fetcher, retries, source, repair);
  }

  public Repository into(Path target) throws JobFailure, IOException, InterruptedException {
    String upload = assignment.getSnapshot().getId();
    return writeAll(assignment.hasSnapshot() ? uploaded(upload).orElseThrow() : fetched(), target);
  }

  /** Checks out the head of a branch, if a fix may change that branch. */
  public Repository into(Path target, FixBranch toFix)
      throws JobFailure, IOException, InterruptedException {
    Repository head = toFix.head();
    rememberRef(head);
    return writeAll(head, target);
  }

  private void rememberRef(Repository head) {
    namedOwnRef = head.wasBranchOrTag();
    branch = head.branch();
  }

  private Repository writeAll(Repository repository, Path target)
      throws JobFailure, IOException, InterruptedException {
    history = ProjectFile.history(assignment.getSettings(), projectFile(repository));
    write(repository, target.toRealPath(), target.toRealPath(), 0);
    log.note("Checked out " + repository.commit());
    return repository;
  }

  /** Empty also if postern.yaml is not valid, which is reported when the settings are read. */
  private Optional<Settings> projectFile(Repository repository)
      throws IOException, InterruptedException {
    try {
      return assignment.getIgnoreProjectFile() ? Optional.empty() : repository.projectFile("");
    } catch (JobFailure _) {
      return Optional.empty();
    }
  }

  /** How much history the settings asked for. */
  public GitHistory history() {
    return history;
  }

  private Optional<Repository> uploaded(String id)
      throws JobFailure, IOException, InterruptedException {
    return id.isEmpty()
        ? Optional.empty()
        : Optional.of(Snapshots.commit(git, largeFiles, uploads.resolve(id)));
  }

  /** The designs and other files that came with the job's own requirements. */
  public Optional<Repository> uploadedFiles() throws JobFailure, IOException, InterruptedException {
    return uploaded(assignment.getFiles());
  }

  private Repository fetched() throws JobFailure, IOException, InterruptedException {
    String commit = Ascii.toLowerCase(source.getCommit());
    String ref = source.getRef();
    String lacksCommit = "";
    listAhead();
    Optional<Repository> early = fetchWithBase();
    do {
      Repository head = early.isPresent() ? early.get() : head();
      early = Optional.empty();
      rememberRef(head);
      if (commit.isEmpty() || commit.equals(head.commit())) {
        return head;
      }
      // The history is searched again only once the ref has moved.
      if (!head.commit().equals(lacksCommit)
          && fetcher.isInHistory(source.getUrl(), List.of(ref.isEmpty() ? "HEAD" : ref), commit)) {
        return fetcher.fetch(source.getUrl(), commit).below(head);
      }
      lacksCommit = head.commit();
    } while (mayBeLate() && retries.awaitRef());
    String where = ref.isEmpty() ? "the default branch" : ref;
    throw JobFailure.unquoted(
        FailureClass.FAILURE_CLASS_COMMIT_NOT_ON_REF,
        "The commit " + commit + " is not on " + where + ".");
  }

  /** {@link #isOwn} will need the listing, which can come while the commit does. */
  private void listAhead() {
    if (PullRequests.of(source.getRef()).isPresent()
        && !assignment.getAllowForkSecrets()
        && !AssignedSecrets.withheld(assignment).equals(assignment)) {
      var task = new FutureTask<>(() -> fetcher.tryHeads(source.getUrl()));
      Thread.startVirtualThread(task);
      listing = Optional.of(task);
    }
  }

  private List<String> listedAhead() throws InterruptedException {
    try {
      return listing.isEmpty() ? List.of() : listing.get().get().orElse(List.of());
    } catch (ExecutionException _) {
      return List.of();
    }
  }

  private Optional<Repository> fetchWithBase()
      throws JobFailure, IOException, InterruptedException {
    if (assignment.getIgnoreProjectFile()
        || Stream.of(source.getRef(), source.getBase())
            .anyMatch(name -> name.matches("|HEAD|\\p{XDigit}{4,}"))) {
      return Optional.empty();
    }
    Optional<Fetcher.Pair> both =
        fetcher.fetchWithBranch(source.getUrl(), source.getRef(), source.getBase());
    base = both.map(Fetcher.Pair::base);
    return both.map(Fetcher.Pair::head);
  }

  private Repository head() throws JobFailure, IOException, InterruptedException {

    while (true) {
      try {
        return fetcher.fetch(source.getUrl(), source.getRef());
      } catch (JobFailure e) {
        if (e.failureClass() != FailureClass.FAILURE_CLASS_COMMIT_NOT_FOUND
            || !mayBeLate()
            || !retries.awaitRef()) {
          throw e;
        }
      }
    }
  }

  /**
   * A host makes a pull request's ref some time after it has sent the event, and a job that names
   * its commit comes from an event. A name that someone typed fails at once.
   */
  private boolean mayBeLate() {
    return !RepositoryUrl.parse(source.getUrl()).isLocal()
        && (!source.getCommit().isEmpty() || PullRequests.of(source.getRef()).isPresent());
  }

  /**
   * True if one of the repository's own branches or tags holds the commit, by the git server's word
   * and not the gateway's.
   */
  public boolean isOwn(Repository repository) throws JobFailure, IOException, InterruptedException {
    return namedOwnRef || isOnOwnRef(repository);
  }

  /** As {@link #isOwn}, for what {@link #base} gave. */
  public boolean isOwnBase(Repository base) throws JobFailure, IOException, InterruptedException {
    return base.wasBranchOrTag() || isOnOwnRef(base);
  }

  private boolean isOnOwnRef(Repository repository)
      throws JobFailure, IOException, InterruptedException {
    String commit = repository.commit();
    if (!onOwnRef.containsKey(commit)) {
      onOwnRef.put(
          commit,
          listedAhead().contains(commit)
              || listBranches().contains(commit)
              || fetcher.isInHistory(
                  source.getUrl(), List.of("refs/heads/*", "refs/tags/*"), commit));
    }
    return onOwnRef.get(commit);
  }

  /** The commits at the heads of the branches and tags. */
  @CanIgnoreReturnValue
  public List<String> listBranches() throws JobFailure, IOException, InterruptedException {
    return fetcher.heads(source.getUrl());
  }

  /** The base, if the job has one. None of its code runs. */
  public Optional<Repository> base() throws JobFailure, IOException, InterruptedException {
    if (base.isEmpty()) {
      base =
          source.getBase().isEmpty()
              ? uploaded(assignment.getSnapshot().getBase())
              : Optional.of(fetcher.fetchPreferringBranch(source.getUrl(), source.getBase()));
    }
    return base;
  }

  public boolean hasBase() {
    return !(source.getBase() + assignment.getSnapshot().getBase()).isEmpty();
  }

  /** The commit, or the snapshot, at which this one left the base. Empty if there is none. */
  public Optional<String> mergeBase(Repository head)
      throws JobFailure, IOException, InterruptedException {
    SnapshotSource upload = assignment.getSnapshot();
    return assignment.hasSnapshot()
        ? Optional.of(upload.getMergeBase().isEmpty() ? upload.getBase() : upload.getMergeBase())
        : new MergeBase(git, fetcher, source.getUrl())
            .of(head.commit(), base().orElseThrow().commit());
  }

  private void write(Repository repository, Path target, Path root, int depth)
      throws JobFailure, IOException, InterruptedException {
    repository.writeFiles(target, log);
    for (Repository.Submodule submodule : repository.submodules()) {
      if (!submodule.wanted()) {
        continue;
      }
      Path directory = target.resolve(submodule.path());
      String name = root.relativize(directory).toString();
      if (depth == MAX_DEPTH || ++submodules > MAX_SUBMODULES) {
        throw failure(
            name, "the limit is " + MAX_SUBMODULES + " submodules, " + MAX_DEPTH + " deep.");
      }
      if (!Files.isDirectory(directory) || !directory.toRealPath().equals(directory)) {
        throw failure(name, "its path is not a plain directory.");
      }
      write(fetch(repository, submodule, name), directory, root, depth + 1);
    }
    if (history != GitHistory.GIT_HISTORY_NONE) {
      addHistory(repository);
    }
    repository.copyMetadataInto(target);
  }

  private void addHistory(Repository repository)
      throws JobFailure, IOException, InterruptedException {
    if (!assignment.hasSnapshot()) {
      fetcher.addHistory(repository, history);
    } else if (!Snapshots.addHistory(
        git, repository, uploads.resolve(assignment.getSnapshot().getId()))) {
      log.note("checkout.history is set, but the upload has no git history.");
    }
    if (Files.exists(repository.metadata().resolve("shallow"))) {
      log.note("The source is a shallow clone itself, so its history is not whole.");
    }
  }

  private Repository fetch(Repository parent, Repository.Submodule submodule, String name)
      throws JobFailure, IOException, InterruptedException {
    String url =
        SubmoduleUrls.resolve(
            parent.url(),
            submodule.url().orElseThrow(() -> failure(name, ".gitmodules gives no URL for it.")));
    try {
      RepositoryUrl.parse(url);
    } catch (InvalidInputException e) {
      throw failure(name, "its URL " + e.getMessage() + ".");
    }
    RepositoryUrl namedBy = RepositoryUrl.parse(parent.url());
    List<String> urls =
        SubmoduleUrls.candidates(
                url, source.getUrl(), !assignment.getGitCredentials().getSshKey().isEmpty())
            .stream()
            .filter(candidate ->
                RepositoryUrl.tryParse(candidate)
                    .filter(each -> admitted.includes(each, namedBy))
                    .isPresent())
            .toList();
    List<JobFailure> failures = new ArrayList<>();
    for (String candidate : urls) {
      try {
        return fetcher.fetch(candidate, submodule.commit());
      } catch (JobFailure e) {
        failures.add(e);
      }
    }
    if (failures.isEmpty()) {
      throw failure(name, "the profile does not admit " + url + ".");
    }
    // The job's own transport is known to work, so its failure says more than the other's.
    JobFailure cause = urls.getFirst().equals(url) ? failures.getLast() : failures.getFirst();
    throw switch (cause.failureClass()) {
      case FAILURE_CLASS_COMMIT_NOT_FOUND, FAILURE_CLASS_REPOSITORY_NOT_FOUND ->
          failure(name, cause.getMessage());
      default -> failure(cause.failureClass(), name, cause.getMessage());
    };
  }

  private static JobFailure failure(String name, String reason) {
    return failure(FailureClass.FAILURE_CLASS_SUBMODULE_FAILED, name, reason);
  }

  private static JobFailure failure(FailureClass failureClass, String name, String reason) {
    return new JobFailure(
        failureClass, "Could not check out the submodule " + name + ": " + reason);
  }

  /**
   * The branch that holds the commit, by the git server's word: HEAD for the default one, and empty
   * if the ref is no branch.
   */
  public String branch() {
    return branch;
  }

  public boolean isOnDefaultBranch() throws JobFailure, IOException, InterruptedException {
    return branch.equals("HEAD")
        || (!branch.isEmpty() && fetcher.isDefault(source.getUrl(), branch));
  }
}
