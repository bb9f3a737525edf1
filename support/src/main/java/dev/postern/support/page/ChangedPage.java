package dev.postern.support.page;

import dev.postern.document.Labels;
import dev.postern.proto.Change;
import dev.postern.proto.api.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The changes that were seen on one page, and that share their pictures. */
public record ChangedPage(List<Change> changes) {
  public static List<ChangedPage> of(Job job) {
    List<List<Change>> groups = new ArrayList<>();
    for (Change change : job.getChangesList()) {
      if (groups.isEmpty() || !belongTogether(groups.getLast().getLast(), change)) {
        groups.add(new ArrayList<>());
      }
      groups.getLast().add(change);
    }
    return groups.stream().map(ChangedPage::new).toList();
  }

  /** An approver may have released only one of a page's excerpts. */
  private static boolean belongTogether(Change one, Change next) {
    return one.getEvidenceList().equals(next.getEvidenceList())
        && (one.getEvidenceCount() > 0
            || (one.getPage().equals(next.getPage()) && !one.getPage().isEmpty()));
  }

  /** Empty while it is withheld. */
  public Optional<String> path() {
    return changes.stream()
        .map(Change::getPage)
        .filter(page -> !page.isEmpty())
        .map(Pages::plain)
        .findFirst();
  }

  public List<String> kinds() {
    return changes.stream().map(change -> Labels.of(change.getKind())).toList();
  }

  public List<String> evidence() {
    return changes.getFirst().getEvidenceList();
  }

  /** The lines of all its changes' details, each once. */
  public List<String> lines(Job job) {
    List<String> lines = new ArrayList<>();
    for (Change change : changes) {
      List<String> own = ReportText.detail(job, change).lines().toList();
      // Each detail starts by naming its requirement.
      lines.addAll(
          !own.isEmpty() && lines.contains(own.getFirst()) ? own.subList(1, own.size()) : own);
    }
    return lines;
  }
}
