package dev.postern.agent.checkout;

import dev.postern.support.job.PullRequests;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a commit was fetched as, by the git server's word. */
sealed interface Ref {
  /** {@code name} is empty if the server's HEAD names no branch. */
  record DefaultBranch(String name) implements Ref {}

  record NamedBranch(String name) implements Ref {}

  /** {@code id} is the tag's own, if it is annotated. */
  record Tag(String name, String id) implements Ref {}

  /** {@code name} leaves out which of its refs that was, as in refs/pull/7. */
  record PullRequest(String name) implements Ref {}

  /** A commit's id, or any other ref. */
  record Other() implements Ref {}

  Pattern FETCH_HEAD =
      Pattern.compile(
          "(\\p{XDigit}+)\t\t(?:(branch|tag) '(\\S+)' of |(?!remote-tracking )[^'])[^\n]*\n");

  Pattern OTHER_REF = Pattern.compile("\\p{XDigit}+\t\t'(\\S+)' of [^\n]*\n");

  static Ref ofFetchHead(String text) {
    Matcher other = OTHER_REF.matcher(text);
    if (other.matches()) {
      return PullRequests.of(other.group(1)).<Ref>map(PullRequest::new).orElse(new Other());
    }
    Matcher line = FETCH_HEAD.matcher(text);
    if (!line.matches()) {
      return new Other();
    }
    return switch (line.group(2)) {
      case null -> new DefaultBranch("");
      case "tag" -> new Tag(line.group(3), line.group(1));
      default -> new NamedBranch(line.group(3));
    };
  }

  /** The name to check it out under. A server may have names that git gives no local branch. */
  default Optional<String> localBranch() {
    String branch =
        switch (this) {
          case DefaultBranch(String name) -> name;
          case NamedBranch(String name) -> name;
          case Tag _, PullRequest _, Other _ -> "";
        };
    return Optional.of(branch).filter(name -> !name.matches("|HEAD|@|-.*"));
  }
}
