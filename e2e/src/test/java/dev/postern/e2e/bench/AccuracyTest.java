package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The accuracy study of docs/accuracy.md. -Dstacks=PATTERN narrows it. */
@Tag("bench")
@Timeout(value = 3, unit = TimeUnit.HOURS)
class AccuracyTest {
  private static final Path REQUIREMENTS = Benchmarks.RESOURCES.resolve("requirements.yaml");
  private static final int REPEATS = 50;

  @TempDir Path directory;

  @Test
  void everySeededFaultIsCaughtWithItsClassAndNothingElseIs() throws Exception {
    Postern postern = Benchmarks.installedIn(directory);
    List<Stack> stacks =
        Stack.ALL.stream()
            .filter(stack -> stack.name().matches(System.getProperty("stacks", ".*")))
            .toList();
    Path apps = Benchmarks.fresh("apps");
    for (Stack stack : stacks) {
      Path clean = stack.generate(directory.resolve(stack.name()));
      for (SeededFault fault : SeededFault.values()) {
        Shell.run(apps, "cp", "-r", clean, name(stack, fault));
        fault.inject(stack, apps.resolve(name(stack, fault)));
      }
    }
    Path reports = Benchmarks.fresh("reports");
    JsonNode jobs =
        postern
            .run(
                "batch",
                apps,
                "--parallel",
                2,
                "--requirements",
                REQUIREMENTS,
                "--out",
                reports,
                "--json")
            .json()
            .get("jobs");
    StringBuilder table =
        new StringBuilder(
            "| Stack | "
                + Stream.of(SeededFault.values())
                    .map(SeededFault::label)
                    .collect(Collectors.joining(" | "))
                + " |\n"
                + "|---".repeat(8)
                + "|\n");
    List<String> wrong = new ArrayList<>();
    List<String> waited = new ArrayList<>();
    for (Stack stack : stacks) {
      table.append("| ").append(stack.name());
      for (SeededFault fault : SeededFault.values()) {
        JsonNode result = jobs.get(name(stack, fault));
        boolean right = fault.isReportedBy(result, stack);
        table.append(" | ").append(right ? "" : "WRONG: ").append(told(result));
        if (!right) {
          wrong.add(name(stack, fault));
        }
        if (waitedOut(result, reports.resolve(name(stack, fault)))) {
          waited.add(name(stack, fault));
        }
      }
      table.append(" |\n");
    }
    Benchmarks.report(
        "accuracy",
        table
            + "\n%d applications. Wrong: %s. Waited out a deadline: %s.\n"
                .formatted(jobs.size(), wrong, waited));
    assertThat(wrong).isEmpty();
    assertThat(waited).isEmpty();
  }

  @Test
  void oneApplicationGetsOneVerdictUnderLoad() throws Exception {
    Postern postern = Benchmarks.installedIn(directory);
    Path app = Stack.ALL.getFirst().generate(directory);
    Path copies = Files.createDirectory(directory.resolve("copies"));
    for (int number = 0; number < REPEATS; number++) {
      Shell.run(copies, "cp", "-r", app, "copy-" + number);
    }
    try (BusyLoops load = BusyLoops.onEveryCore()) {
      JsonNode jobs =
          postern
              .run(
                  "batch",
                  copies,
                  // One repository, so that they share a dependency cache as its reviews would.
                  "--repository",
                  "https://git.example/app",
                  "--parallel",
                  2,
                  "--requirements",
                  REQUIREMENTS,
                  "--out",
                  Benchmarks.fresh("loaded"),
                  "--json")
              .json()
              .get("jobs");
      Map<String, Long> verdicts =
          jobs.valueStream()
              .collect(
                  Collectors.groupingBy(
                      job -> told(job) + " " + new TreeMap<>(Postern.verdicts(job)),
                      Collectors.counting()));
      Benchmarks.report(
          "stability",
          "Two at a time, beside %d busy loops: %s\n".formatted(load.count(), verdicts));
      assertThat(verdicts)
          .hasSize(1)
          .containsValue((long) REPEATS)
          .allSatisfy((verdict, _) -> assertThat(verdict).startsWith("passed"));
    }
  }

  private static String name(Stack stack, SeededFault fault) {
    return stack.name() + "." + fault.label();
  }

  private static String told(JsonNode result) {
    String checks =
        Benchmarks.blocking(result).stream()
            .filter(id -> !id.equals("counter"))
            .map(id -> id.replace("builtin.", ""))
            .collect(Collectors.joining(", "));
    return result.has("failure")
        ? result.at("/failure/class").asString("not sent")
        : !checks.isEmpty()
            ? checks
            : result.get("outcome").asString().equals("failed")
                ? "unmet at step " + result.at("/findings/0/step")
                : result.get("outcome").asString();
  }

  /** Of the job, of the health check, or of a step. */
  private static boolean waitedOut(JsonNode result, Path report) throws IOException {
    Path log = report.resolve("artifacts/review.log");
    return result.get("outcome").asString().equals("expired")
        || result.at("/failure/class").asString("").equals("app-unhealthy")
        || (Files.exists(log)
            && Files.readString(log)
                .matches("(?s).*(ran to its limit|Timeout \\d+ms|stopped responding).*"));
  }
}
