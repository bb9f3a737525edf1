package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.bench.GradedVerdict.Grade;
import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Reviews each {@link Page} of the accuracy study. -Dpages=PATTERN runs only the pages with a match
 * in KIND/id, and -Dpostern=DIRECTORY runs another distribution. The reviews' reports are kept in
 * target/bench/pages.
 */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class PagesTest {
  private static final int MAX_REQUIREMENTS = 200;

  @TempDir Path app;
  @TempDir Path home;

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @DisabledIfSystemProperty(named = "pages", matches = ".+")
  void quickPagesGetAPersonsVerdicts() throws Exception {
    assertRight("pages-quick", review(serve(Page::isQuick)));
  }

  @Test
  @Tag("bench")
  void allPagesGetAPersonsVerdicts() throws Exception {
    String pattern = ".*(?:" + System.getProperty("pages", "") + ").*";
    assertRight("pages", review(serve(page -> page.name().matches(pattern))));
  }

  /** -Drounds says how many times. */
  @Test
  @Tag("bench")
  @DisabledIfSystemProperty(named = "pages", matches = ".+")
  void verdictsRepeatUnderLoad() throws Exception {
    List<Page.Statement> statements = serve(Page::isQuick);
    int rounds = Integer.getInteger("rounds", 10);
    List<GradedVerdict> all = new ArrayList<>();
    try (BusyLoops load = BusyLoops.onEveryCore()) {
      for (int round = 1; round <= rounds; round++) {
        List<GradedVerdict> graded = review(statements);
        System.out.println("Round " + round + ": " + wrong(graded));
        all.addAll(graded);
      }
      Map<String, Map<Grade, Long>> grades =
          all.stream()
              .collect(
                  Collectors.groupingBy(
                      each -> each.statement().id(),
                      Collectors.groupingBy(GradedVerdict::grade, Collectors.counting())));
      var changed = grades.entrySet().stream().filter(each -> each.getValue().size() > 1).toList();
      Benchmarks.report(
          "pages-stability",
          "%s\n%d rounds of %d statements, beside %d busy loops. Verdicts that changed: %s\n"
              .formatted(
                  GradedVerdict.table(all), rounds, statements.size(), load.count(), changed));
      assertThat(changed).isEmpty();
    }
    assertThat(wrong(all)).isEmpty();
  }

  private List<Page.Statement> serve(Predicate<Page> chosen) throws Exception {
    List<Page> pages = Page.all().stream().filter(chosen).toList();
    assertThat(pages).as("the chosen pages").isNotEmpty();
    PageSite.write(pages, app);
    return pages.stream().flatMap(page -> page.statements().stream()).toList();
  }

  private List<GradedVerdict> review(List<Page.Statement> statements) throws Exception {
    Path program = Path.of(System.getProperty("postern", "target/postern"), "bin/postern");
    Postern postern = new Postern(Shell.CHECKOUT.resolve(program), home, Map.of());
    Path reports = Benchmarks.fresh("pages");
    List<GradedVerdict> graded = new ArrayList<>();
    for (List<Page.Statement> some :
        statements.stream().gather(Gatherers.windowFixed(MAX_REQUIREMENTS)).toList()) {
      Shell.JSON.writeValue(
          app.resolve("postern.yaml"),
          Map.of(
              "setup",
              "",
              "start",
              "node server.js",
              "parallel",
              4,
              "checks",
              Map.of("accessibility", "off"),
              "requirements",
              some.stream().map(Page.Statement::requirement).toList()));
      Path report = reports.resolve("from-" + graded.size());
      JsonNode result = postern.run("review", app, "--json", "--out", report).json();
      some.forEach(statement -> graded.add(GradedVerdict.of(statement, result)));
    }
    return graded;
  }

  private static void assertRight(String report, List<GradedVerdict> graded) throws IOException {
    List<GradedVerdict> wrong = wrong(graded);
    Benchmarks.report(
        report,
        wrong.stream()
            .map(each -> "- " + each + "\n")
            .collect(Collectors.joining("", GradedVerdict.table(graded) + "\n", "")));
    assertThat(wrong).extracting(each -> each.statement().id()).isEmpty();
  }

  private static List<GradedVerdict> wrong(List<GradedVerdict> graded) {
    return graded.stream().filter(each -> each.grade() != Grade.RIGHT).toList();
  }
}
