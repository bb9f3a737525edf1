package dev.postern.agent.checkout;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.Place;
import dev.postern.agent.Surroundings;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.proto.FailureClass;
import dev.postern.proto.GitSource;
import dev.postern.proto.agent.Assignment;
import dev.postern.support.InvalidInputException;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The checkout phase. It ends before any of the branch's code runs. */
public final class Checkout {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_SUBMODULES = 200;

  /** A new pod's network can take some seconds to work. */
  private static final int POD_RETRIES = 7;

  private final Assignment assignment;
  private final GitSource source;
  private final Git git;
  private final Path uploads;
  private final List<RepositoryPattern> admitted;
  private final Fetcher fetcher;
  private final Branch toFix;
  private final PhaseLog log;
  private int submodules;
  private boolean namedOwnRef;
  private String branch = "";

  public Checkout(Surroundings surroundings, Assignment assignment, Network network, PhaseLog log)
      throws IOException {
    this.source = assignment.getGit();
    this.admitted =
        assignment.getRepositoriesList().stream().map(RepositoryPattern::parse).toList();
    this.log = log;
    Path scratch = Files.createDirectories(surroundings.layout().agent().resolve("git"));
    Map<String, String> environment = new HashMap<>(surroundings.environment());
    environment.putAll(Transports.prepare(assignment.getGitCredentials(), network, scratch));
    this.assignment = assignment;
    uploads = Snapshots.directory(surroundings.layout());
    git = new Git(environment, source.getUrl(), assignment.getGitCredentials(), scratch, log);
    fetcher =
        new Fetcher(
            git,
            scratch,
            log,
            network.refusals(),
            surroundings.place() == Place.POD ? POD_RETRIES : 0);
    toFix = new Branch(git, fetcher, scratch, source, assignment.getRepair());
  }

  public Branch toFix() {
    return toFix;
  }

  public Repository into(Path target) throws JobFailure, IOException, InterruptedException {
    Repository repository =
        assignment.hasSnapshot()
            ? uploaded(assignment.getSnapshot().getId()).orElseThrow()
            : fetched();
    write(repository, target.toRealPath(), target.toRealPath(), 0);
    log.note("Checked out " + repository.commit());
    return repository;
  }

  private Optional<Repository> uploaded(String id)
      throws JobFailure, IOException, InterruptedException {
    return id.isEmpty()
        ? Optional.empty()
        : Optional.of(Snapshots.commit(git, uploads.resolve(id)));
  }

  /** The designs and other files that came with the job's own requirements. */
  public Optional<Repository> filesOfTheJob() throws JobFailure, IOException, InterruptedException {
    return uploaded(assignment.getFiles());
  }

  private Repository fetched() throws JobFailure, IOException, InterruptedException {
    Repository repository =
        assignment.hasRepair() ? toFix.head() : fetcher.fetch(source.getUrl(), source.getRef());
    namedOwnRef = repository.wasBranchOrTag();
    branch = repository.branch();
    String commit = Ascii.toLowerCase(source.getCommit());
    if (!commit.isEmpty() && !commit.equals(repository.commit())) {
      if (!fetcher.isInHistory(
          source.getUrl(), List.of(source.getRef().isEmpty() ? "HEAD" : source.getRef()), commit)) {
        throw JobFailure.unquoted(
            FailureClass.FAILURE_CLASS_COMMIT_NOT_ON_REF,
            "The commit "
                + commit
                + " is not on "
                + (source.getRef().isEmpty() ? "the default branch" : source.getRef())
                + ".");
      }
      repository = fetcher.fetch(source.getUrl(), commit);
    }
    return repository;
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
    return listBranches().contains(repository.commit())
        || fetcher.isInHistory(
            source.getUrl(), List.of("refs/heads/*", "refs/tags/*"), repository.commit());
  }

  /** The commits at the heads of the branches and tags. */
  @CanIgnoreReturnValue
  public List<String> listBranches() throws JobFailure, IOException, InterruptedException {
    return fetcher.heads(source.getUrl());
  }

  /** The base, if the job has one. None of its code runs. */
  public Optional<Repository> base() throws JobFailure, IOException, InterruptedException {
    return source.getBase().isEmpty()
        ? uploaded(assignment.getSnapshot().getBase())
        : Optional.of(fetcher.fetch(source.getUrl(), source.getBase()));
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
    repository.copyMetadataInto(target);
  }

  private Repository fetch(Repository parent, Repository.Submodule submodule, String name)
      throws JobFailure, IOException, InterruptedException {
    String url =
        resolve(
            parent.url(),
            submodule.url().orElseThrow(() -> failure(name, ".gitmodules gives no URL for it.")));
    RepositoryUrl parsed;
    try {
      parsed = RepositoryUrl.parse(url);
    } catch (InvalidInputException e) {
      throw failure(name, "its URL " + e.getMessage() + ".");
    }
    // Otherwise a branch could read any repository that the token, or this machine's user, can.
    if (admitted.stream().noneMatch(pattern -> pattern.matches(parsed))
        || (parsed.isLocal() && !RepositoryUrl.parse(parent.url()).isLocal())) {
      throw failure(name, "the profile does not admit " + url + ".");
    }
    try {
      return fetcher.fetch(url, submodule.commit());
    } catch (JobFailure e) {
      throw failure(name, e.getMessage());
    }
  }

  /** As git resolves it: a relative URL starts from the parent's, taken as a directory. */
  static String resolve(String parent, String url) {
    if (url.startsWith("/")) {
      return "file://" + url;
    }
    if (!url.startsWith("./") && !url.startsWith("../")) {
      return url;
    }
    String base = parent.replaceFirst("/*$", "/");
    String rest = url;
    while (rest.startsWith("./") || rest.startsWith("../")) {
      base = rest.startsWith("../") ? base.replaceFirst("[^/:]+/$", "") : base;
      rest = rest.substring(rest.indexOf('/') + 1);
    }
    return base + rest;
  }

  private static JobFailure failure(String name, String reason) {
    return new JobFailure(
        FailureClass.FAILURE_CLASS_SUBMODULE_FAILED,
        "Could not check out the submodule " + name + ": " + reason);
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
