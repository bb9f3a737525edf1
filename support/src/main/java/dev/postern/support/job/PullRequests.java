package dev.postern.support.job;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The refs that GitHub, Gitea, Bitbucket, GitLab and Gerrit make for a proposed change. */
public final class PullRequests {
  private static final Pattern REF =
      Pattern.compile(
          "(?:refs/)?((?:pull|pull-requests|merge-requests)/\\d{1,18}|changes/\\d{1,2}/\\d{1,18})/[\\w-]+");

  private PullRequests() {}

  /** What all refs of one pull request begin with, as in refs/pull/7. Empty for any other ref. */
  public static Optional<String> of(String ref) {
    Matcher parts = REF.matcher(ref);
    return parts.matches() ? Optional.of("refs/" + parts.group(1)) : Optional.empty();
  }
}
