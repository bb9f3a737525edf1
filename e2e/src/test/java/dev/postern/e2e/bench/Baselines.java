package dev.postern.e2e.bench;

import dev.postern.e2e.support.GeneratedApps;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What a review costs with no Postern, in seconds, on the runner's own machine. */
public final class Baselines {
  private final Repo repository;
  private final TimedApp app;
  private final Path directory;
  private final Map<String, String> variables = new HashMap<>(runtimes());

  Baselines(Repo repository, TimedApp app, Path directory) throws Exception {
    this.repository = repository;
    this.app = app;
    this.directory = Files.createDirectories(directory);
    variables.putAll(
        Map.of(
            "CI",
            "true",
            "NEXT_TELEMETRY_DISABLED",
            "1",
            "npm_config_registry",
            GeneratedApps.npmRegistry(),
            "npm_config_cache",
            directory.resolve("npm").toString(),
            "npm_config_update_notifier",
            "false"));
    // Warms the package manager's cache and the dev server's.
    var _ = run("floor", repository.url());
  }

  /** The variables that choose the same Node.js, Java and Maven as the runtime images have. */
  static Map<String, String> runtimes() {
    String prefix = System.getenv("BENCH_RUNTIMES");
    // The build's own JDK, which unlike conda's knows the machine's CAs.
    String jdk = System.getProperty("java.home");
    return Map.of(
        "PATH", jdk + "/bin:" + prefix + "/bin:" + System.getenv("PATH"), "JAVA_HOME", jdk);
  }

  double floor() throws Exception {
    return run("floor");
  }

  double plainScript() throws Exception {
    double seconds = run("clone", repository.url());
    Shell.run(directory, "rm", "-rf", "clone");
    return seconds;
  }

  /** The median milliseconds of the last hundred of 400, on one page. */
  public double screenshot() throws Exception {
    return run("floor", "", "400") * 1000;
  }

  private double run(String where, String... source) throws Exception {
    return Double.parseDouble(
            Shell.run(
                directory,
                variables,
                "sh",
                "-c",
                "exec node \"$@\"",
                "sh",
                Shell.CHECKOUT.resolve("e2e/src/test/resources/speed/baseline.cjs"),
                Shell.CHECKOUT.resolve("target/postern/libexec/playwright/package"),
                directory.resolve(where),
                app.install,
                app.start,
                source))
        / 1000;
  }
}
