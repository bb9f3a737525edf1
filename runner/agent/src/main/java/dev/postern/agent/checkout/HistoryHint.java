package dev.postern.agent.checkout;

import dev.postern.proto.GitHistory;
import java.util.regex.Pattern;

/** Recognises a command that failed for want of git history. */
public final class HistoryHint {
  /** With the versions that setuptools-scm and Versioneer make up when they find no tag. */
  private static final Pattern WANTS_TAGS =
      Pattern.compile(
          "no names found|no (annotated )?tags can describe|no tag exactly matches|(command failed|returned non-zero).{0,80}git.{1,4}describe|git.{1,4}describe.{0,120}(failed|non-zero|exit (code|status))|unable to detect version|shallow (clone|repository|checkout)|is shallow|\\bdev1\\+g\\p{XDigit}{7}|\\b0\\+untagged|fetch-depth|--unshallow|no (git )?tags? (were |was )?found",
          Pattern.CASE_INSENSITIVE);

  /** The words for a revision that the repository does not have. */
  private static final Pattern WANTS_REVISION =
      Pattern.compile(
          "fatal: (ambiguous argument|bad revision|bad object|not a valid (object|commit) name|invalid (object name|revision range|symmetric difference)|needed a single revision)|no merge base|failed to find where HEAD diverged",
          Pattern.CASE_INSENSITIVE);

  private HistoryHint() {}

  /** A sentence to put after the failure, with a space before it, or nothing. */
  public static String after(String output, GitHistory had) {
    if (had == GitHistory.GIT_HISTORY_FULL) {
      return "";
    }
    if (WANTS_REVISION.matcher(output).find()) {
      return " It seems to need other commits or branches: set checkout: { history: full } in postern.yaml.";
    }
    return had != GitHistory.GIT_HISTORY_TAGS && WANTS_TAGS.matcher(output).find()
        ? " It seems to need git's tags or history: set checkout: { history: tags } in postern.yaml."
        : "";
  }
}
