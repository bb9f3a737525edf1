package dev.postern.gateway.github;

import dev.postern.document.InvalidInputException;
import dev.postern.gateway.jobs.CheckStore;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** What one of GitHub's events asks for. */
sealed interface Event {
  /** OWNER/NAME. */
  String repository();

  /**
   * A pull request or a merge group, as it now stands.
   *
   * @param order is higher for a later event of the same one
   * @param mayKeepReview is true if the event may have changed neither commit nor base
   */
  record MergeCandidate(
      CheckStore.Subject subject,
      String title,
      String ref,
      String base,
      boolean fork,
      boolean open,
      long order,
      boolean mayKeepReview)
      implements Event {
    @Override
    public String repository() {
      return subject.repository();
    }

    String id() {
      return subject.pull() == 0 ? subject.commit() : Long.toString(subject.pull());
    }

    String kind() {
      return subject.pull() == 0 ? "merge group" : "pull request";
    }
  }

  /** {@code job} is that of one check run, or absent for all of the commit's. */
  record Rerun(String repository, String defaultBranch, String commit, Optional<String> job)
      implements Event {}

  /** Type and action are all that GitHub's list of deliveries tells of an event. */
  static boolean mayMatter(String type, String action) {
    return switch (type) {
      case "pull_request" ->
          Set.of("opened", "reopened", "synchronize", "edited", "stacked", "closed")
              .contains(action);
      case "merge_group" -> action.equals("checks_requested") || action.equals("destroyed");
      case "check_run", "check_suite" -> action.equals("rerequested");
      default -> false;
    };
  }

  /** Empty if it asks for nothing. */
  static Optional<Event> read(GitHubConfig config, String type, JsonNode body) {
    String action = body.path("action").asString("");
    if (!mayMatter(type, action)
        || (action.equals("edited") && !body.at("/changes/base").isObject())) {
      return Optional.empty();
    }
    String repository =
        config
            .repositoryAt(config.web() + "/" + text(body, "/repository/full_name"))
            .orElseThrow(() -> new InvalidInputException("the event names no repository"));
    return Optional.of(
        switch (type) {
          case "pull_request" -> pull(repository, action, body);
          case "merge_group" -> group(repository, action, body);
          default ->
              new Rerun(
                  repository,
                  defaultBranch(body),
                  text(body, "/" + type + "/head_sha"),
                  type.equals("check_run")
                      ? Optional.of(text(body, "/check_run/external_id"))
                      : Optional.empty());
        });
  }

  private static MergeCandidate pull(String repository, String action, JsonNode body) {
    JsonNode pull = body.required("pull_request");
    long number = pull.required("number").asLong();
    // A fork that was deleted has no repository at all.
    boolean fork =
        pull.at("/head/repo/id").asLong(-1) != body.requiredAt("/repository/id").asLong();
    return new MergeCandidate(
        subject(repository, number, text(pull, "/head/sha"), body),
        repository + " #" + number + ": " + pull.path("title").asString(""),
        fork ? "refs/pull/" + number + "/head" : "refs/heads/" + text(pull, "/head/ref"),
        // GitHub holds every pull request of a stack to the rules of the stack's base.
        "refs/heads/" + text(pull, pull.hasNonNull("stack") ? "/stack/base/ref" : "/base/ref"),
        fork,
        pull.path("state").asString("").equals("open"),
        Instant.parse(text(pull, "/updated_at")).toEpochMilli(),
        action.equals("edited") || action.equals("stacked"));
  }

  /** A group has no time of change, but it is made once and destroyed once. */
  private static MergeCandidate group(String repository, String action, JsonNode body) {
    boolean open = action.equals("checks_requested");
    String ref = text(body, "/merge_group/head_ref");
    return new MergeCandidate(
        subject(repository, 0, text(body, "/merge_group/head_sha"), body),
        repository + " merge queue: " + ref.replaceFirst("^refs/heads/gh-readonly-queue/", ""),
        ref,
        text(body, "/merge_group/base_ref"),
        false,
        open,
        open ? 0 : 1,
        false);
  }

  private static CheckStore.Subject subject(
      String repository, long pull, String commit, JsonNode body) {
    return new CheckStore.Subject(
        body.requiredAt("/installation/id").asLong(),
        repository,
        defaultBranch(body),
        pull,
        commit);
  }

  private static String defaultBranch(JsonNode body) {
    return text(body, "/repository/default_branch");
  }

  /** Never empty: with an empty base, for one, a branch's own requirements would count. */
  private static String text(JsonNode node, String pointer) {
    String text = node.at(pointer).asString("");
    if (text.isEmpty()) {
      throw new InvalidInputException("the event has no " + pointer.substring(1).replace('/', '.'));
    }
    return text;
  }
}
