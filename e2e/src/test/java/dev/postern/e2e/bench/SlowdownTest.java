package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Postern;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Times local reviews beside those of the distribution in -Drelease=DIRECTORY, in turns. */
@Tag("bench")
@EnabledIfSystemProperty(named = "release", matches = ".+")
@Timeout(value = 1, unit = TimeUnit.HOURS)
class SlowdownTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 11);

  @TempDir Path directory;

  @Test
  void reviewsBesideTheLastRelease() throws Exception {
    Path vite = Stack.ALL.getFirst().generate(Files.createDirectory(directory.resolve("vite")));
    Files.copy(Benchmarks.RESOURCES.resolve("requirements.yaml"), vite.resolve("postern.yaml"));

    Benchmarks.report(
        "slowdown",
        "| Application | The release | This build | Ratio |\n|---|---|---|---|\n"
            + row("tea-shop", Shell.CHECKOUT.resolve("examples/tea-shop"))
            + row("vite-react", vite));
  }

  private String row(String name, Path app) throws Exception {
    List<Postern> builds =
        List.of(
            new Postern(
                Shell.CHECKOUT.resolve(System.getProperty("release")).resolve("bin/postern"),
                Files.createTempDirectory(directory, "home"),
                Map.of()),
            Postern.in(Files.createTempDirectory(directory, "home")));
    List<List<Double>> seconds = List.of(new ArrayList<>(), new ArrayList<>());
    // The first round fills the caches.
    for (int round = 0; round <= ROUNDS; round++) {
      for (int build : List.of(round % 2, 1 - round % 2)) {
        long start = System.nanoTime();
        JsonNode result =
            builds.get(build).with("POSTERN_JAVA_OPTIONS", "").run("review", app, "--json").json();
        if (round > 0) {
          seconds.get(build).add((System.nanoTime() - start) / 1e9);
        }
        assertThat(result.get("outcome").asString()).as("%s", result).isEqualTo("passed");
      }
    }
    double before = Benchmarks.percentile(seconds.getFirst(), 0.5);
    double after = Benchmarks.percentile(seconds.getLast(), 0.5);
    return "| %s | %.2f s | %.2f s | %.3f |\n".formatted(name, before, after, after / before);
  }
}
