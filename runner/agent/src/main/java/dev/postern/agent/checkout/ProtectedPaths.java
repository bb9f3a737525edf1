package dev.postern.agent.checkout;

import com.google.common.base.Splitter;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Repair;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses a change, staged over a commit, that touches what a fix may not. */
final class ProtectedPaths {
  /** As many as Linux follows in one path. */
  private static final int MAX_HOPS = 40;

  private final Git git;
  private final Repository head;
  private final Repair repair;

  /** The commit's symbolic links: the id of each one's blob, by its folded path. */
  private final Map<String, String> links = new HashMap<>();

  ProtectedPaths(Git git, Repository head, Repair repair) {
    this.git = git;
    this.head = head;
    this.repair = repair;
  }

  /** A rename counts under both its names. */
  List<String> changed() throws JobFailure, IOException, InterruptedException {
    return differing(head.commit(), List.of());
  }

  void check(List<String> changed) throws JobFailure, IOException, InterruptedException {
    List<String> listed = matching(head.commit(), repair.getProtectedPathsList());
    if (!listed.isEmpty()) {
      throw refusal(listed.getFirst(), "which the profile's fixes.protectedPaths protects");
    }
    Set<String> allowed = Set.copyOf(matching(head.commit(), repair.getAllowedPathsList()));
    for (String path : changed) {
      if (ControlFiles.covers(path) && !allowed.contains(path)) {
        throw refusal(
            path,
            "which controls reviews or CI. Commit that change yourself, or list the path in the profile's fixes.allowPaths");
      }
    }
    checkLinkTargets(changed, allowed);
  }

  /** What a protected link leads to is read under the protected name. */
  private void checkLinkTargets(List<String> changed, Set<String> allowed)
      throws JobFailure, IOException, InterruptedException {
    List<String> paths = new ArrayList<>();
    for (String entry :
        git.require(head.metadata(), "ls-tree", "-r", "-z", "--full-tree", head.commit())
            .records()) {
      if (entry.startsWith("120000 blob ")) {
        String path = entry.substring(entry.indexOf('\t') + 1);
        paths.add(path);
        links.put(
            ControlFiles.folded(path),
            entry.substring("120000 blob ".length(), entry.indexOf('\t')));
      }
    }
    if (paths.isEmpty()) {
      return;
    }
    String emptyTree = git.require(head.metadata(), "mktree").text();
    Set<String> listed = Set.copyOf(matching(emptyTree, repair.getProtectedPathsList()));
    Set<String> opened = Set.copyOf(matching(emptyTree, repair.getAllowedPathsList()));
    for (String link : paths) {
      if (listed.contains(link) || (ControlFiles.covers(link) && !opened.contains(link))) {
        Set<String> reached = reachedFrom(ControlFiles.folded(link));
        for (String path : changed) {
          String folded = ControlFiles.folded(path);
          if ((listed.contains(link) || !allowed.contains(path))
              && reached.stream()
                  .anyMatch(target -> isIn(folded, target) || isIn(target, folded))) {
            throw refusal(path, "to which the protected link " + link + " leads");
          }
        }
      }
    }
  }

  /** A link's target, each link on the way, and the same for the links inside a target. */
  private Set<String> reachedFrom(String link)
      throws JobFailure, IOException, InterruptedException {
    Set<String> reached = new HashSet<>();
    Deque<String> waiting = new ArrayDeque<>(List.of(link));
    while (!waiting.isEmpty()) {
      String target = resolve(waiting.pop(), reached);
      if (reached.add(target) && !target.isEmpty()) {
        links.keySet().stream().filter(inner -> isIn(inner, target)).forEach(waiting::add);
      }
    }
    return reached;
  }

  /** Adds the links that it passes to {@code passed}. */
  private String resolve(String path, Set<String> passed)
      throws JobFailure, IOException, InterruptedException {
    Deque<String> ahead = new ArrayDeque<>(names(path));
    Deque<String> behind = new ArrayDeque<>();
    for (int hops = 0; !ahead.isEmpty() && hops < MAX_HOPS; ) {
      String name = ahead.pop();
      if (name.equals("..")) {
        behind.pollLast();
      } else if (!name.equals(".")) {
        behind.add(name);
        String here = String.join("/", behind);
        String blob = links.get(here);
        if (blob != null) {
          hops++;
          passed.add(here);
          behind.removeLast();
          String target = git.require(head.metadata(), "cat-file", "blob", blob).text();
          names(ControlFiles.folded(target)).reversed().forEach(ahead::push);
        }
      }
    }
    // What never resolves stands only for itself.
    return ahead.isEmpty() ? String.join("/", behind) : path;
  }

  private static List<String> names(String path) {
    return Splitter.on('/').omitEmptyStrings().splitToList(path);
  }

  private static boolean isIn(String path, String directory) {
    return directory.isEmpty() || path.equals(directory) || path.startsWith(directory + "/");
  }

  /**
   * Matches in both ways that git reads a pattern, so that a star crosses directories and may match
   * none.
   */
  private List<String> matching(String tree, List<String> patterns)
      throws JobFailure, IOException, InterruptedException {
    return patterns.isEmpty()
        ? List.of()
        : differing(
            tree,
            patterns.stream()
                .flatMap(path -> Stream.of(":(top,icase)" + path, ":(top,icase,glob)" + path))
                .toList());
  }

  private List<String> differing(String tree, List<String> pathspecs)
      throws JobFailure, IOException, InterruptedException {
    var diff = Stream.of("diff-index", "--cached", "--name-only", "--no-renames", "-z", tree, "--");
    String[] command = Stream.concat(diff, pathspecs.stream()).toArray(String[]::new);
    return git.require(head.metadata(), command).records();
  }

  private static JobFailure refusal(String path, String why) {
    return new JobFailure(
        FailureClass.FAILURE_CLASS_FIX_REFUSED,
        "The fix changes " + path + ", " + why + ".",
        "The fix changes a protected path; see the profile's fixes.protectedPaths and fixes.allowPaths.");
  }
}
