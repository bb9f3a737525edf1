package dev.postern.agent.browser.review;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.proto.Finding;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Observation;
import dev.postern.proto.agent.Problem;
import dev.postern.proto.agent.View;
import dev.postern.support.job.Builtin;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Collects what a review sees, for the controller to compare with another commit's. A page that is
 * seen again adds a capture to its first view. Any thread may use it.
 */
public final class Observer {
  private record Key(String pattern, String requirement) {}

  @GuardedBy("this")
  private final Map<Key, View.Builder> views = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Map<Key, Verdict> verdicts = new HashMap<>();

  @GuardedBy("this")
  private final Observation.Builder observation = Observation.newBuilder();

  synchronized void add(View seen, PageProblems problems, Verdict verdict) {
    Key key = new Key(seen.getPattern(), seen.getRequirement());
    View.Builder view = views.computeIfAbsent(key, _ -> seen.toBuilder().clearCaptures());
    // A second run that ended otherwise shows nothing of how the first one's page varies.
    if (verdicts.computeIfAbsent(key, _ -> verdict) != verdict
        || view.getStatus() != seen.getStatus()) {
      return;
    }
    view.addAllCaptures(seen.getCapturesList());
    for (Builtin check : Builtin.CHECKS) {
      problems.of(check).stream()
          .map(text -> Problem.newBuilder().setCheck(check.key()).setText(text).build())
          .filter(problem -> !view.getProblemsList().contains(problem))
          .forEach(view::addProblems);
    }
  }

  synchronized void linked(Collection<String> patterns, boolean someLeft) {
    observation.setLinksLeft(someLeft);
    Set<String> known = Set.copyOf(observation.getLinkedList());
    observation.addAllLinked(
        patterns.stream().filter(pattern -> !known.contains(pattern)).toList());
  }

  synchronized void servedOn(int port) {
    observation.addPorts(port);
  }

  public synchronized Observation observation(List<Finding> findings) {
    Observation.Builder whole = observation.clone();
    for (View.Builder view : views.values()) {
      whole.addViews(view);
    }
    findings.forEach(finding -> whole.putVerdicts(finding.getId(), finding.getVerdict()));
    return whole.build();
  }
}
