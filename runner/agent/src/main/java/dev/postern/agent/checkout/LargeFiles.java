package dev.postern.agent.checkout;

import dev.postern.agent.journal.PhaseLog;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.FailureClass;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.RepositoryUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Puts the content of Git LFS files in place of their pointers. */
record LargeFiles(Git git, Retries retries, AdmittedRepositories admitted, String jobUrl) {
  private static final String POINTER = "^version https://git-lfs\\.github\\.com/spec/v1$";
  private static final int NAMES_SHOWN = 10;

  void write(Repository repository, Path target, PhaseLog log)
      throws JobFailure, IOException, InterruptedException {
    Path metadata = repository.metadata();
    List<String> pointers = pointers(metadata, target);
    if (pointers.isEmpty()) {
      return;
    }
    if (repository.url().isEmpty()) {
      throw failure(
          FailureClass.FAILURE_CLASS_LFS_FAILED, pointers, "the upload has only their pointers");
    }
    if (!git.hasLfs()) {
      throw failure(
          FailureClass.FAILURE_CLASS_CHECKOUT_FAILED,
          pointers,
          "git-lfs is not installed where the agent runs");
    }
    log.note("Fetching " + pointers.size() + " Git LFS files");
    git.require(metadata, target, "lfs", "install", "--local", "--skip-repo");
    Git.Answer fetched = fetch(repository, pointers);
    git.run(metadata, target, "lfs", "checkout");
    List<String> left = pointers(metadata, target);
    if (left.isEmpty()) {
      return;
    }
    FailureClass failureClass =
        fetched.succeeded() ? FailureClass.FAILURE_CLASS_LFS_FAILED : retries.classOf(fetched);
    throw failure(
        failureClass,
        left,
        failureClass == FailureClass.FAILURE_CLASS_HOST_BLOCKED
            ? "their host is closed. The profile's git.lfsHosts opens one for the checkout alone."
            : reason(fetched));
  }

  private Git.Answer fetch(Repository repository, List<String> pointers)
      throws JobFailure, IOException, InterruptedException {
    List<String> arguments = new ArrayList<>();
    Optional<String> server = configuredServer(repository);
    if (server.isPresent()) {
      try {
        requireAllowed(server.get(), RepositoryUrl.parse(repository.url()));
      } catch (InvalidInputException e) {
        throw failure(
            FailureClass.FAILURE_CLASS_LFS_FAILED,
            pointers,
            "the URL in .lfsconfig " + e.getMessage() + ".");
      }
      arguments.addAll(List.of("-c", "lfs.url=" + server.get()));
    }
    arguments.addAll(
        List.of("lfs", "fetch", "--include=", "--exclude=", "origin", repository.commit()));
    // Git LFS reads the first .lfsconfig that it finds. With this one, none of the branch's links
    // or includes can name a server that was not checked.
    Path workTree = Files.createTempDirectory(git.scratch(), "lfs");
    Files.createFile(workTree.resolve(".lfsconfig"));
    return retries.run(
        server.orElse(repository.url()),
        () -> git.run(repository.metadata(), workTree, arguments.toArray(String[]::new)));
  }

  private static Optional<String> configuredServer(Repository repository)
      throws JobFailure, IOException, InterruptedException {
    Map<String, String> settings = repository.settings(".lfsconfig");
    return Optional.ofNullable(
        settings.getOrDefault("lfs.url", settings.get("remote.origin.lfsurl")));
  }

  /**
   * A server that would get the job's credentials must be an admitted repository's. Any other
   * server gets none, and is reached only if the profile opens it.
   */
  private void requireAllowed(String server, RepositoryUrl own) {
    RepositoryUrl named =
        RepositoryUrl.parse(
            server
                .replaceFirst("^(https?://)[^/?#\\\\]*@", "$1")
                .replaceFirst("(?:/info/lfs)?/?$", "/"));
    boolean elsewhere =
        named.origin().startsWith("http") && !named.sharesServerWith(RepositoryUrl.parse(jobUrl));
    if (!elsewhere
        && !admitted.includes(named.sharesServerWith(own) ? named.through(own) : named, own)) {
      throw new InvalidInputException("leads to " + named + ", which the profile does not admit");
    }
  }

  private List<String> pointers(Path metadata, Path target)
      throws JobFailure, IOException, InterruptedException {
    return git.run(
            metadata, target, "grep", "-l", "-z", "-G", "-e", POINTER, "--", ":(attr:filter=lfs)")
        .records();
  }

  /** Git LFS's error, without the query of a download's URL, which is its signature. */
  private static String reason(Git.Answer fetched) {
    return fetched
        .errors()
        .lines()
        .filter(line -> !line.isBlank() && !line.matches("(fetch|Fetching|Downloading)\\b.*"))
        .findFirst()
        .map(line -> line.replaceAll("\\?[^\\s\"]+", ""))
        .orElse("the server did not send them");
  }

  private static JobFailure failure(FailureClass failureClass, List<String> files, String reason) {
    return new JobFailure(
        failureClass,
        "Could not get the Git LFS files "
            + files.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "))
            + (files.size() > NAMES_SHOWN ? " and others" : "")
            + ": "
            + reason);
  }
}
