package dev.postern.cli.repositories;

import dev.postern.document.InvalidInputException;
import dev.postern.proto.api.Repository;
import dev.postern.support.page.Pages;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The comment in the output of "repos show" that records the repository's etag, so that "repos set"
 * can refuse a stale file.
 */
final class EtagComment {
  private static final Pattern LINE = Pattern.compile("(?m)^# Shown from (\\S+), at etag (\\w+)");

  private EtagComment() {}

  static String line(Repository repository) {
    return Pages.plain(
        "# Shown from " + repository.getName() + ", at etag " + repository.getEtag() + "\n");
  }

  /** A file that was shown from another repository is a copy, and undoes nothing. */
  static void requireCurrent(Path file, String text, Repository stored) {
    Matcher shown = LINE.matcher(text);
    if (shown.find()
        && shown.group(1).equals(stored.getName())
        && !shown.group(2).equals(stored.getEtag())) {
      throw new InvalidInputException(
          "the repository "
              + stored.getName()
              + " has changed since "
              + file
              + " was shown; show it again, or delete the file's \"# Shown from\" line to replace that change");
    }
  }
}
