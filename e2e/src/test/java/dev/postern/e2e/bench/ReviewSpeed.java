package dev.postern.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;

/**
 * Times the reviews of pull requests on a runner with default settings, each between a run of both
 * baselines. -Dstacks=PATTERN, -Dmeasures=PATTERN and -Drounds=N narrow it.
 */
public final class ReviewSpeed {
  private static final int ROUNDS = Integer.getInteger("rounds", 7);

  /** The runner under test. */
  public interface Runner {
    String log() throws Exception;

    /** Their names. */
    List<String> sandboxes() throws Exception;
  }

  /** One way to submit a job and wait for its verdict. */
  public interface Caller {
    JobTimer.Timing review(Map<String, String> git) throws Exception;
  }

  private final String name;
  private final Runner runner;
  private final Path repositories;
  private final Function<Path, String> urlOf;
  private final Map<String, Caller> pushers = new LinkedHashMap<>();
  private final Caller api;
  private final StringBuilder table =
      new StringBuilder(
          "| Application | Review | Postern | Floor | Plain script | x floor | x script | Cache | Phases |\n"
              + "|---".repeat(9)
              + "|\n");

  public ReviewSpeed(
      String name, Runner runner, JobTimer timer, Path repositories, Function<Path, String> urlOf) {
    this.name = name;
    this.runner = runner;
    this.repositories = repositories;
    this.urlOf = urlOf;
    api = timer::review;
    pushers.put("later push", api);
  }

  void alsoPush(String measure, Caller caller) {
    pushers.put(measure, caller);
  }

  public static List<TimedApp> apps() {
    return List.of(TimedApp.values()).stream()
        .filter(app -> app.stack.matches(System.getProperty("stacks", ".*")))
        .toList();
  }

  /** {@code registry} is the profile's, for npm. */
  public void run(String registry, Path scratch) throws Exception {
    for (TimedApp app : apps()) {
      Path parent = repositories.resolve(app.stack);
      Baselines baselines = app.generate(parent, registry, scratch.resolve(app.stack));
      Repo repo = new Repo(parent.resolve("app"));
      repo.git("switch", "--quiet", "--create", "work");
      // It brings the packages into the gateway, and is not counted.
      var _ = api.review(push(app, repo));
      awaitIdle(true);
      for (var pusher : pushers.entrySet()) {
        measure(app, pusher.getKey(), baselines, () -> push(app, repo), pusher.getValue());
      }
      measure(app, "first review", baselines, () -> push(app, copyOf(repo)), api);
    }
  }

  private Repo copyOf(Repo repo) throws Exception {
    Path copy = Files.createTempDirectory(repo.path().getParent(), "new").resolve("app");
    Shell.run(repo.path(), "cp", "-r", ".", copy);
    return new Repo(copy);
  }

  /** Changes the page's code, and returns the job's source as the GitHub Action would name it. */
  private Map<String, String> push(TimedApp app, Repo repo) throws Exception {
    repo.git("switch", "--quiet", "work");
    String code = Files.readString(repo.path().resolve(app.code()));
    repo.write(app.code(), code + "\n// " + System.nanoTime() + "\n").commit();
    String commit = repo.git("rev-parse", "HEAD");
    repo.git("update-ref", "refs/pull/1/head", commit);
    repo.git("switch", "--quiet", "main");
    return Map.of(
        "url",
        urlOf.apply(repo.path()),
        "ref",
        "refs/pull/1/head",
        "commit",
        commit,
        "base",
        "main");
  }

  private void measure(
      TimedApp app,
      String measure,
      Baselines baselines,
      Callable<Map<String, String>> push,
      Caller caller)
      throws Exception {
    if (!measure.matches(System.getProperty("measures", ".*"))) {
      return;
    }
    List<JobTimer.Timing> timings = new ArrayList<>();
    List<Double> floors = new ArrayList<>();
    List<Double> scripts = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      floors.add(baselines.floor());
      scripts.add(baselines.plainScript());
      JobTimer.Timing timing = caller.review(push.call());
      assertThat(timing.job().get("outcome").asString())
          .as(timing.job().toString())
          .isEqualTo("passed");
      timings.add(timing);
      System.out.printf(
          Locale.ROOT,
          "%s %s, %s: %.2f s, floor %.2f s, script %.2f s; %s%n",
          timing.job().get("createdAt").asString(),
          app.stack,
          measure,
          timing.verdict(),
          floors.getLast(),
          scripts.getLast(),
          Benchmarks.phases(timing.job()));
      awaitIdle(!timing.job().at("/cache/result").asString().equals("hit"));
    }
    timings.sort(Comparator.comparingDouble(JobTimer.Timing::verdict));
    JobTimer.Timing median = timings.get((ROUNDS - 1) / 2);
    double floor = Benchmarks.percentile(floors, 0.5);
    double script = Benchmarks.percentile(scripts, 0.5);
    table.append(
        String.format(
            Locale.ROOT,
            "| %s | %s | %.2f s | %.2f s | %.2f s | %.2f | %.2f | %s | %s |\n",
            app.stack,
            measure,
            median.verdict(),
            floor,
            script,
            median.verdict() / floor,
            median.verdict() / script,
            median.job().at("/cache/result").asString(),
            Benchmarks.phases(median.job())));
    Benchmarks.report(name, table);
  }

  /**
   * Until the runner's own work would slow neither a baseline nor a job. After a miss, that work
   * includes the base's cache, which starts some seconds later.
   */
  private void awaitIdle(boolean missed) {
    Shell.eventually()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofSeconds(1))
        .during(Duration.ofSeconds(missed ? 8 : 1))
        .until(() -> {
          List<String> names = runner.sandboxes();
          return names.size() == 1
              && runner.log().contains(names.getFirst() + " is warm and primed");
        });
  }
}
