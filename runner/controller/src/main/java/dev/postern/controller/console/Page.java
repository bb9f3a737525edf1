package dev.postern.controller.console;

/** The entries of the console's navigation. */
public enum Page {
  QUEUE("/", "Waiting"),
  JOBS("/jobs", "Jobs"),
  LEDGER("/ledger", "Ledger"),
  RUNNER("/runner", "Runner");

  private final String path;
  private final String title;

  Page(String path, String title) {
    this.path = path;
    this.title = title;
  }

  public String path() {
    return path;
  }

  public String title() {
    return title;
  }
}
