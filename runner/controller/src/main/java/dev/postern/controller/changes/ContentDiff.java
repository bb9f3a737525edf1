package dev.postern.controller.changes;

import dev.postern.proto.agent.Capture;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares two accessibility trees. */
final class ContentDiff {
  private static final int MAX_LINES = 40;

  /**
   * A line's indent, its role, and the rest. The indent is left out, since a list may only have
   * been moved into a section.
   */
  private static final Pattern LINE = Pattern.compile("(?s)\\s*+(?:- )?'?(/?[a-z]*+)(.*)");

  private ContentDiff() {}

  /** The lines that were removed and added, as a diff shows them. Empty if there are none. */
  static Optional<String> of(List<Capture> base, Capture head, Noise noise) {
    List<String> was = base.getFirst().getTree().lines().toList();
    List<String> is = head.getTree().lines().toList();
    if (was.equals(is)) {
      return Optional.empty();
    }
    var repeats =
        base.stream().skip(1).map(each -> nodes(each.getTree().lines().toList())).toList();
    List<String> lines = new ArrayList<>();
    for (NodeDiff.Edit edit : new NodeDiff(nodes(was), repeats, noise).against(nodes(is))) {
      if (edit.status() == NodeDiff.Status.CHANGED) {
        if (edit.before() != Alignment.NONE) {
          lines.add("- " + shown(was.get(edit.before())));
        }
        if (edit.after() != Alignment.NONE) {
          lines.add("+ " + shown(is.get(edit.after())));
        }
      }
    }
    // A bare role only holds the lines after it, which say more.
    if (!lines.stream().allMatch(ContentDiff::isBareRole)) {
      lines.removeIf(ContentDiff::isBareRole);
    }
    String rest =
        lines.size() > MAX_LINES ? "\nand " + (lines.size() - MAX_LINES) + " more lines" : "";
    return Optional.of(lines.stream().limit(MAX_LINES).collect(Collectors.joining("\n", "", rest)))
        .filter(_ -> !lines.isEmpty());
  }

  private static boolean isBareRole(String line) {
    return line.matches(". (paragraph|list|listitem|cell|rowgroup|group|article)");
  }

  private static String shown(String line) {
    return line.strip().replaceFirst("^- ", "").replaceFirst(":$", "");
  }

  /** Playwright quotes a text or not by what is in it, and a random one is now so and now so. */
  private static String unquoted(String text) {
    return text.replaceFirst("^: \"(.*)\"$", ": $1").replaceFirst("([\"\\]])'(:.*)?$", "$1$2");
  }

  private static List<NodeDiff.Node> nodes(List<String> lines) {
    return lines.stream()
        .flatMap(line -> LINE.matcher(line).results().limit(1))
        .map(parts -> new NodeDiff.Node(parts.group(1), unquoted(parts.group(2)), 0))
        .toList();
  }
}
