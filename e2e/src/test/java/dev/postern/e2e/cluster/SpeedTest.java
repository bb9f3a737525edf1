package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.bench.Benchmarks;
import dev.postern.e2e.bench.Stack;
import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The review benchmarks of docs/performance.md. -Dstacks=PATTERN, -Dmodes=PATTERN, -Drounds=N and
 * -Dstarts=N narrow them.
 */
@Tag("bench")
@Timeout(value = 2, unit = TimeUnit.HOURS)
class SpeedTest extends OnCluster {
  private static final int ROUNDS = Integer.getInteger("rounds", 5);
  private static final int STARTS = Integer.getInteger("starts", 100);
  private static final Map<String, String> APPS =
      new TreeMap<>(
          Map.of(
              "vite-react",
              "npm run dev -- --port \"$PORT\" --strictPort",
              "next",
              "npm run dev -- --port \"$PORT\"",
              "express",
              "npm run start"));

  private final List<Double> toCheckout = new ArrayList<>();
  private final StringBuilder table =
      new StringBuilder(
          "| Application | Sandbox | Verdict | Floor | Plain script | x floor | x script | Phases |\n"
              + "|---".repeat(8)
              + "|\n");
  private JobTimer timer;

  @Test
  void aReviewBesideItsFloor() throws Exception {
    timer = new JobTimer(installation);
    try {
      for (String app :
          APPS.keySet().stream()
              .filter(name -> name.matches(System.getProperty("stacks", ".*")))
              .toList()) {
        Baselines baselines =
            new Baselines(
                prepare(app, app), APPS.get(app), fixture.directory.resolve("baseline-" + app));
        measure(app, "cold", "cache: { enabled: false }", baselines);
        measure(app, "warm", "warm: { size: 1 }", baselines);
        measure(app, "primed", "warm: { prime: \"" + url(app) + "\" }", baselines);
      }
      measureStarts();
    } finally {
      Benchmarks.report("speed", table);
      installation.installRunner(fixture.values);
    }
  }

  @Test
  void aStepBesideABareScreenshot() throws Exception {
    timer = new JobTimer(installation);
    try {
      Baselines baselines =
          new Baselines(
              prepare("vite-react", "stepped"),
              APPS.get("vite-react"),
              fixture.directory.resolve("baseline-stepped"));
      install("allow: { sessions: true }");
      String session = installation.begin("session", "open", url("stepped")).await().out().strip();
      List<Double> steps = new ArrayList<>();
      while (steps.size() < 400) {
        steps.add(timer.screenshot(session));
      }
      double step = Benchmarks.percentile(steps.subList(300, 400), 0.5);
      installation.begin("session", "close", session).await();
      awaitQuiet(0, false);
      double bare = baselines.screenshot();
      Benchmarks.report(
          "step",
          String.format(
              Locale.ROOT,
              "A screenshot step: %.0f ms, and %.0f ms in the first hundred. A bare screenshot: %.0f ms. Ratio: %.2f x.\n",
              step,
              Benchmarks.percentile(steps.subList(0, 100), 0.5),
              bare,
              step / bare));
    } finally {
      installation.installRunner(fixture.values);
    }
  }

  private static String url(String app) {
    return CustomerNetwork.GIT + "/bench/" + app + "/app";
  }

  /** Returns the baselines' copy. The two differ in the registry that their lock files name. */
  private Repo prepare(String stack, String app) throws Exception {
    Path path = Stack.named(stack).generate(fixture.directory.resolve("git/bench/" + app));
    Shell.run(
        path, "npm", "install", "--package-lock-only", "--omit-lockfile-registry-resolved=false");
    Repo served =
        Repo.at(path)
            .write(
                "postern.yaml",
                "cache: { skipSetup: true }\n"
                    + Files.readString(Benchmarks.RESOURCES.resolve("requirements.yaml")))
            .commit();
    Shell.run(path, "cp", "-r", ".", "../copy");
    served
        .write(
            "package-lock.json",
            Files.readString(path.resolve("package-lock.json"))
                .replace(
                    GeneratedApps.npmRegistry().replaceFirst("/$", ""), "https://npm.corp.test"))
        .commit();
    return new Repo(path.resolveSibling("copy"));
  }

  /** The profile has a private git server, CA, DNS and registry, as a customer's would. */
  private void install(String settings) throws Exception {
    installation.installRunner(
        fixture
                .values
                .replace("existingConfigMap: security-team", "preset: open")
                .replaceFirst("(?s)\n  shop:.*", "\n")
            + """
              bench: { <<: *plain, repositories: ["https://git.corp.test/bench/*", "https://git.corp.test/shop/c*"], limits: { verdictsPerHour: 100000 },
                registries: { npm: { url: "https://npm.corp.test", token: { secret: corp, key: npm } } }, %s }
            """
                .formatted(settings));
  }

  /** Until no pod starts, saves or ends. */
  private void awaitQuiet(int warm, boolean primed) throws InterruptedException {
    Shell.eventually()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofSeconds(2))
        .until(() ->
            installation.sandboxes().size() == warm
                && installation.warm().size() == warm
                && (!primed
                    || installation
                        .kubectl("logs", "deploy/runner")
                        .contains(installation.warm().getFirst() + " is warm and primed")));
    Thread.sleep(Duration.ofSeconds(1));
  }

  private void measure(String app, String mode, String settings, Baselines baselines)
      throws Exception {
    if (!mode.matches(System.getProperty("modes", ".*"))) {
      return;
    }
    install(settings);
    int warm = mode.equals("cold") ? 0 : 1;
    List<JobTimer.Timing> timings = new ArrayList<>();
    List<Double> floors = new ArrayList<>();
    List<Double> scripts = new ArrayList<>();
    // The first review fills the caches, and is not counted.
    timer.review(url(app));
    for (int round = 0; round < ROUNDS; round++) {
      awaitQuiet(warm, mode.equals("primed"));
      floors.add(baselines.floor());
      scripts.add(baselines.plainScript());
      timings.add(timer.review(url(app)));
      assertThat(timings.getLast().job().get("outcome").asString())
          .as(timings.getLast().job().toString())
          .isEqualTo("passed");
    }
    JobTimer.Timing median =
        timings.stream()
            .sorted(Comparator.comparingDouble(JobTimer.Timing::verdict))
            .toList()
            .get((ROUNDS - 1) / 2);
    double floor = Benchmarks.percentile(floors, 0.5);
    double script = Benchmarks.percentile(scripts, 0.5);
    table.append(
        String.format(
            Locale.ROOT,
            "| %s | %s | %.2f s | %.2f s | %.2f s | %.2f | %.2f | %s |\n",
            app,
            mode,
            median.verdict(),
            floor,
            script,
            median.verdict() / floor,
            median.verdict() / script,
            Benchmarks.phases(median.job())));
    Benchmarks.report("speed", table);
  }

  /**
   * Each job is for a repository that does not exist, so that it ends as soon as its checkout has
   * started.
   */
  private void measureStarts() throws Exception {
    int pool = Math.min(10, STARTS);
    if (pool == 0) {
      return;
    }
    install("warm: { size: " + pool + " }");
    List<Double> bare = new ArrayList<>();
    timer.review(url("absent"));
    while (toCheckout.size() < STARTS) {
      awaitQuiet(pool, false);
      bare.add(Baselines.barePod(installation, fixture.image("runtime-node-22")));
      // One after the other, while the pool refills as it would in use.
      for (int taken = 0; taken < pool; taken++) {
        toCheckout.add(timer.review(url("absent")).checkout());
      }
    }
    double pod = Benchmarks.percentile(bare, 0.5);
    double median = Benchmarks.percentile(toCheckout, 0.5);
    double worst = Benchmarks.percentile(toCheckout, 0.99);
    table.append(
        String.format(
            Locale.ROOT,
            "\nSubmit to checkout started, %d times: median %.3f s (%.2f x), p99 %.3f s (%.2f x). A bare pod starts in %.2f s.\n",
            toCheckout.size(),
            median,
            median / pod,
            worst,
            worst / pod,
            pod));
  }
}
