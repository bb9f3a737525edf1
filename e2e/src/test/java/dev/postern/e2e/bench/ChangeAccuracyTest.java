package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Repo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The study of changes in docs/accuracy.md. -Dstacks=PATTERN narrows it. */
@Tag("bench")
@Timeout(value = 3, unit = TimeUnit.HOURS)
class ChangeAccuracyTest {
  private static final int PAIRS = 100;

  @TempDir Path directory;

  private record Pair(Stack stack, SeededEdit edit, List<String> kinds, boolean compared) {
    boolean isRight() {
      return compared && (edit.kind.isEmpty() ? kinds.isEmpty() : kinds.contains(edit.kind));
    }

    @Override
    public String toString() {
      return stack.name() + " " + edit + " " + (compared ? kinds : "not compared");
    }
  }

  @Test
  void seededChangesAreReportedAndNothingElseIs() throws Exception {
    Postern postern = Benchmarks.installedIn(directory);
    Path reports = Benchmarks.fresh("changes");
    List<Pair> pairs = new ArrayList<>();
    try (ExecutorService lanes = Executors.newFixedThreadPool(2)) {
      List<Future<List<Pair>>> ofStacks =
          Stack.ALL.stream()
              .filter(stack -> stack.name().matches(System.getProperty("stacks", ".*")))
              .map(stack -> lanes.submit(() -> review(postern, stack, reports)))
              .toList();
      for (Future<List<Pair>> ofStack : ofStacks) {
        pairs.addAll(ofStack.get());
      }
    }
    Map<Boolean, List<Pair>> byLabel =
        pairs.stream().collect(Collectors.partitioningBy(pair -> pair.edit().kind.isEmpty()));
    List<Pair> invented = byLabel.get(true).stream().filter(pair -> !pair.isRight()).toList();
    List<Pair> missed = byLabel.get(false).stream().filter(pair -> !pair.isRight()).toList();
    Benchmarks.report(
        "changes",
        "%d pairs with no change. False: %s.\n%d pairs with a seeded change. Missed: %s.\n"
            .formatted(byLabel.get(true).size(), invented, byLabel.get(false).size(), missed));
    assertThat(invented).hasSizeLessThanOrEqualTo(1);
    assertThat(missed).hasSizeLessThanOrEqualTo(2);
  }

  /** The pairs are dealt out to the stacks in turn, and each stack starts at another edit. */
  private static List<SeededEdit> editsOf(Stack stack) {
    int place = Stack.ALL.indexOf(stack);
    int count = (PAIRS - place + Stack.ALL.size() - 1) / Stack.ALL.size();
    return Stream.of(SeededEdit.thatChange(false), SeededEdit.thatChange(true))
        .flatMap(edits ->
            IntStream.range(0, count)
                .mapToObj(index -> edits.get((place * 5 + index) % edits.size())))
        .toList();
  }

  private List<Pair> review(Postern postern, Stack stack, Path reports) throws Exception {
    Repo app = Repo.at(stack.generate(directory.resolve(stack.name())));
    Markup markup = Markup.of(stack);
    app.write(markup.file(), markup.withPanel(Files.readString(app.path().resolve(markup.file()))))
        .write(
            "postern.yaml",
            "changes: true\nexplore: true\ncache: { skipSetup: true }\n"
                + Files.readString(Benchmarks.RESOURCES.resolve("requirements.yaml")))
        .commit();
    // Fills the default branch's dependency cache, which all other reviews read.
    postern.run("review", app.url());
    List<Pair> pairs = new ArrayList<>();
    for (SeededEdit edit : editsOf(stack)) {
      app.git("checkout", "--quiet", "-b", edit.name(), "main");
      edit.apply(stack, app);
      app.commit().git("checkout", "--quiet", "main");
      Path report = reports.resolve(stack.name() + "." + edit);
      JsonNode result =
          postern
              .run(
                  "review",
                  app.url(),
                  "--ref",
                  edit.name(),
                  "--base",
                  "main",
                  "--out",
                  report,
                  "--json")
              .json();
      pairs.add(
          new Pair(
              stack,
              edit,
              result
                  .path("changes")
                  .valueStream()
                  .map(change -> change.get("kind").asString())
                  .toList(),
              result.has("findings")
                  && "met".equals(Postern.verdicts(result).get("builtin.base"))));
      System.out.println(pairs.getLast() + (pairs.getLast().isRight() ? "" : " WRONG"));
    }
    return pairs;
  }
}
