package dev.postern.e2e.cluster;

import dev.postern.e2e.bench.Baselines;
import dev.postern.e2e.bench.Benchmarks;
import dev.postern.e2e.bench.JobTimer;
import dev.postern.e2e.bench.ReviewSpeed;
import dev.postern.e2e.bench.TimedApp;
import dev.postern.e2e.support.Shell;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The benchmarks of docs/performance.md that run on the cluster. -Dstarts=N shortens one. */
@Tag("bench")
@Timeout(value = 2, unit = TimeUnit.HOURS)
class SpeedTest extends OnCluster implements ReviewSpeed.Runner {
  private static final int STARTS = Integer.getInteger("starts", 21);
  private static final String NPM = "https://npm.corp.test";

  @Test
  void aReviewBesideItsBaselines() throws Exception {
    if (ReviewSpeed.apps().contains(TimedApp.SPRING_BOOT)) {
      fixture.load("runtime-java-25");
    }
    Path git = fixture.directory.resolve("git");
    try {
      install("");
      new ReviewSpeed(
              "speed",
              this,
              timer(),
              git.resolve("bench"),
              path -> CustomerNetwork.GIT + "/" + git.relativize(path))
          .run(NPM, fixture.directory.resolve("baselines"));
    } finally {
      installation.installRunner(fixture.values);
    }
  }

  private JobTimer timer() throws Exception {
    return new JobTimer(installation.url(), installation.token("api"), installation.authority());
  }

  @Override
  public String log() throws Exception {
    return installation.kubectl("logs", "deploy/runner");
  }

  @Override
  public List<String> sandboxes() throws Exception {
    return installation.sandboxes().stream().map(pod -> pod.replace("pod/", "")).toList();
  }

  @Test
  void aStepBesideABareScreenshot() throws Exception {
    JobTimer timer = timer();
    try {
      Baselines baselines =
          TimedApp.VITE.generate(
              fixture.directory.resolve("git/bench/stepped"),
              NPM,
              fixture.directory.resolve("baseline-stepped"));
      install("allow: { sessions: true }, warm: { size: 0 }");
      String session = installation.begin("session", "open", url("stepped")).await().out().strip();
      List<Double> steps = new ArrayList<>();
      while (steps.size() < 400) {
        steps.add(timer.screenshot(session));
      }
      double step = Benchmarks.percentile(steps.subList(300, 400), 0.5);
      installation.begin("session", "close", session).await();
      awaitQuiet(0);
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

  /** The profile has a private git server, CA, DNS and registry, as a customer's would. */
  private void install(String settings) throws Exception {
    installation.installRunner(
        fixture
                .values
                .replace("existingConfigMap: security-team", "preset: open")
                .replaceFirst("(?s)\n  shop:.*", "\n")
                .replace("warm: { size: 0 }\n", "")
            + """
              bench: { <<: *plain, repositories: ["https://git.corp.test/bench/*", "https://git.corp.test/shop/c*"], limits: { verdictsPerHour: 100000 },
                runtimes: [], registries: { npm: { url: "https://npm.corp.test", token: { secret: corp, key: npm } },
                  maven: { url: "https://mirror.corp.test/maven", username: shop, password: { secret: corp, key: pypi } } }, %s }
            """
                .formatted(settings));
  }

  /** Until no pod starts, saves or ends. */
  private void awaitQuiet(int warm) throws InterruptedException {
    Shell.eventually()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> installation.sandboxes().size() == warm && installation.warm().size() == warm);
    Thread.sleep(Duration.ofSeconds(1));
  }

  /**
   * Each job is for a repository that does not exist, so that it ends as soon as its checkout has
   * started.
   */
  @Test
  void theTimeToCheckoutBesideABarePod() throws Exception {
    List<Double> toCheckout = new ArrayList<>();
    List<Double> bare = new ArrayList<>();
    Map<String, String> absent = Map.of("url", url("absent"));
    try {
      install("");
      JobTimer timer = timer();
      timer.review(absent);
      while (toCheckout.size() < STARTS) {
        awaitQuiet(1);
        toCheckout.add(timer.review(absent).checkout());
        if (toCheckout.size() % 3 == 1) {
          awaitQuiet(1);
          bare.add(BarePod.seconds(installation, fixture.image("runtime-node-22")));
        }
      }
    } finally {
      installation.installRunner(fixture.values);
    }
    double pod = Benchmarks.percentile(bare, 0.5);
    double median = Benchmarks.percentile(toCheckout, 0.5);
    double worst = Benchmarks.percentile(toCheckout, 1);
    Benchmarks.report(
        "start",
        String.format(
            Locale.ROOT,
            "Submit to checkout started, %d times: median %.3f s (%.2f x), worst %.3f s (%.2f x). A bare pod starts in %.2f s.\n",
            toCheckout.size(),
            median,
            median / pod,
            worst,
            worst / pod,
            pod));
  }
}
