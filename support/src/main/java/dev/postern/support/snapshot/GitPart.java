package dev.postern.support.snapshot;

/**
 * What a snapshot of a directory may say about its repository. These lie under .git, so they are
 * never among its files.
 */
public enum GitPart {
  /** The branch or tag that the files are from, in full, such as refs/heads/main. */
  REF("ref"),
  /** Lines of an id and a name: HEAD, a ref, or "shallow" for a commit that lacks its parents. */
  HISTORY_REFS("history-refs"),
  /** A pack with all that those name. */
  HISTORY_PACK("history-pack");

  private final String file;

  GitPart(String file) {
    this.file = file;
  }

  String path() {
    return ".git/postern/" + file;
  }
}
