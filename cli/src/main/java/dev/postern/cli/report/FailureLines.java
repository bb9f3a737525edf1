package dev.postern.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Iterables;
import dev.postern.support.page.Pages;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Picks the lines of a log that say why its last command failed. It reads a log of any size once,
 * in fixed memory. The log is a released one, so it is masked before any line is cut.
 */
final class FailureLines extends OutputStream {
  static final int MAX_LINES = 30;
  private static final int LONGEST_LINE = 300;
  private static final int LINE_BYTES = 2048;
  private static final int FIRST_LINES = 6;
  private static final int LAST_LINES = 8;
  private static final int MAX_CAUSES = 6;
  private static final int LINES_BEFORE = 3;
  private static final int LINES_AFTER = 5;

  private record Line(long number, String text) {}

  /** A line that may be the cause, and those around it that belong to it, nearest first. */
  private record Cause(Line line, List<Line> context) {}

  private final byte[] bytes = new byte[LINE_BYTES];
  private final List<Line> first = new ArrayList<>();
  private final Queue<Line> last = EvictingQueue.create(MAX_LINES);
  private final Map<LogLines.Likelihood, List<Cause>> causes =
      new EnumMap<>(LogLines.Likelihood.class);
  private Optional<Cause> open = Optional.empty();
  private int length;
  private long count;
  private boolean hasOutput;

  @Override
  public void write(int value) {
    if (value == '\n' || value == '\r') {
      endLine();
    } else if (length < bytes.length) {
      bytes[length++] = (byte) value;
    }
  }

  private void endLine() {
    String text = length == 0 ? "" : Pages.plain(new String(bytes, 0, length, UTF_8));
    length = 0;
    if (LogLines.isEmpty(text)) {
      return;
    }
    Line line =
        new Line(
            count++, text.length() > LONGEST_LINE ? text.substring(0, LONGEST_LINE) + "…" : text);
    if (LogLines.isCommand(text)) {
      // Earlier commands succeeded, so their errors are not the cause.
      first.clear();
      causes.clear();
      open = Optional.empty();
    } else if (!LogLines.isOwn(text)) {
      hasOutput = true;
      consider(line);
    }
    if (first.size() < FIRST_LINES) {
      first.add(line);
    }
    last.add(line);
  }

  private void consider(Line line) {
    Optional<LogLines.Likelihood> likelihood = LogLines.likelihoodOf(line.text());
    open =
        open.filter(cause ->
            line.number() - cause.line().number() <= LINES_AFTER
                && (line.number() - cause.line().number() == 1 || LogLines.continues(line.text())));
    open.ifPresent(cause -> cause.context().add(line));
    if (likelihood.isEmpty()) {
      return;
    }
    List<Cause> known = causes.computeIfAbsent(likelihood.get(), _ -> new ArrayList<>());
    if (known.stream().noneMatch(cause -> cause.line().text().equals(line.text()))) {
      Cause cause = new Cause(line, new ArrayList<>());
      if (LogLines.followsLocation(line.text())) {
        cause.context().addAll(List.copyOf(last).reversed().stream().limit(LINES_BEFORE).toList());
      }
      // The first errors cause the later ones, but the latest may be the one that was fatal.
      if (known.size() == MAX_CAUSES) {
        known.removeLast();
      }
      known.add(cause);
      open = Optional.of(cause);
    }
  }

  /** In the log's order, with "…" for what is left out. Empty if no command printed anything. */
  List<String> lines() {
    endLine();
    if (!hasOutput) {
      return List.of();
    }
    List<Line> end = List.copyOf(last).reversed();
    SortedSet<Line> chosen = new TreeSet<>(Comparator.comparingLong(Line::number));
    for (Line line :
        Iterables.concat(
            first.subList(0, 1),
            end.subList(0, Math.min(end.size(), LAST_LINES)),
            linesOf(LogLines.Likelihood.DIAGNOSIS),
            linesOf(LogLines.Likelihood.MENTION),
            first,
            causes.isEmpty() || count <= MAX_LINES ? end : List.<Line>of())) {
      if (chosen.size() < MAX_LINES) {
        chosen.add(line);
      }
    }
    List<String> lines = new ArrayList<>();
    long next = 0;
    for (Line line : chosen) {
      if (line.number() > next) {
        lines.add("…");
      }
      lines.add(line.text());
      next = line.number() + 1;
    }
    return lines;
  }

  private List<Line> linesOf(LogLines.Likelihood likelihood) {
    List<Cause> found = causes.getOrDefault(likelihood, List.of());
    return Stream.concat(
            found.stream().map(Cause::line),
            found.stream().flatMap(cause -> cause.context().stream()))
        .toList();
  }
}
