package dev.postern.agent.browser.review;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.browser.page.PageProblems;
import dev.postern.proto.Finding;
import dev.postern.proto.Settings;
import dev.postern.proto.Verdict;
import dev.postern.proto.Weight;
import dev.postern.support.job.Builtin;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Turns what all runs saw into one finding for each built-in check. */
final class BuiltinChecks {
  private static final int MAX_SHOWN = 5;
  private static final String NONE = "None was seen.";

  private static final Set<Builtin> ONLY_WHEN_WRONG = Set.of(Builtin.PORT, Builtin.MISSING_PAGE);

  private final Settings settings;
  private final SetMultimap<Builtin, String> problems = LinkedHashMultimap.create();
  private final SetMultimap<Builtin, String> evidence = LinkedHashMultimap.create();
  private final SetMultimap<Builtin, String> unmade = LinkedHashMultimap.create();
  private final Set<Integer> pageStatuses = new HashSet<>();
  private boolean sawHome;
  private boolean missedAsset;

  BuiltinChecks(Settings settings) {
    this.settings = settings;
  }

  synchronized void add(PageProblems seen, List<String> pictures) {
    sawHome |= seen.sawHome();
    missedAsset |= seen.missedAsset();
    seen.pageStatuses().stream().filter(status -> status / 100 != 3).forEach(pageStatuses::add);
    for (Builtin check : Builtin.CHECKS) {
      for (String description : seen.of(check)) {
        if (add(check, description)) {
          evidence.putAll(check, pictures);
        }
      }
    }
  }

  @CanIgnoreReturnValue
  synchronized boolean add(Builtin check, String description) {
    return problems.get(check).size() < MAX_SHOWN && problems.put(check, description);
  }

  /** True if a finding would quote one of these problems. */
  synchronized boolean wouldShow(PageProblems seen) {
    return Builtin.CHECKS.stream()
        .anyMatch(check ->
            check != Builtin.ACCESSIBILITY
                && problems.get(check).size() < MAX_SHOWN
                && !problems.get(check).containsAll(seen.of(check)));
  }

  /** Evidence of the run that opens the home page, which belongs to no requirement. */
  void addHome(List<String> names) {
    evidence.putAll(Builtin.SERVER_ERROR, names);
    evidence.putAll(Builtin.UNCAUGHT_EXCEPTION, names);
  }

  /** True if some page was so broken that it could not be checked further. */
  boolean sawBrokenPage() {
    return Stream.of(
            Builtin.SERVER_ERROR, Builtin.ERROR_OVERLAY, Builtin.BLANK_PAGE, Builtin.MISSING_PAGE)
        .anyMatch(problems::containsKey);
  }

  boolean sawOnlyMissingPages() {
    return pageStatuses.equals(Set.of(404));
  }

  boolean sawSignsOfNoBuild() {
    return missedAsset
        || problems.containsKey(Builtin.BLANK_PAGE)
        || (!pageStatuses.isEmpty() && Set.of(404, 500).containsAll(pageStatuses));
  }

  boolean sawHome() {
    return sawHome;
  }

  void couldNotMake(Builtin check, String reason) {
    if (unmade.get(check).size() < MAX_SHOWN) {
      unmade.put(check, reason);
    }
  }

  List<Finding> findings() {
    return Builtin.CHECKS.stream()
        .filter(check ->
            check.weightIn(settings) != Weight.WEIGHT_OFF
                && (!ONLY_WHEN_WRONG.contains(check)
                    || problems.containsKey(check)
                    || unmade.containsKey(check)))
        .map(check ->
            Finding.newBuilder()
                .setId(check.id())
                .setText(check.text())
                .setBlocking(check.weightIn(settings) == Weight.WEIGHT_BLOCKING)
                .setVerdict(
                    problems.containsKey(check)
                        ? Verdict.VERDICT_UNMET
                        : unmade.containsKey(check)
                            ? Verdict.VERDICT_UNVERIFIED
                            : Verdict.VERDICT_MET)
                .setSummary(problems.containsKey(check) || unmade.containsKey(check) ? "" : NONE)
                .setDetail(
                    problems.containsKey(check)
                        ? String.join("\n", problems.get(check))
                        : unmade.containsKey(check) ? String.join("\n", unmade.get(check)) : NONE)
                .addAllEvidence(evidence.get(check))
                .build())
        .toList();
  }
}
