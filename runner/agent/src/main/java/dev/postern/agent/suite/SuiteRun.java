package dev.postern.agent.suite;

import com.google.common.collect.EvictingQueue;
import com.google.protobuf.ByteString;
import dev.postern.agent.app.Shim;
import dev.postern.agent.browser.evidence.ShownText;
import dev.postern.agent.browser.launch.SuiteChromium;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.network.Trust;
import dev.postern.document.Times;
import dev.postern.proto.Recording;
import dev.postern.proto.Settings;
import dev.postern.proto.Tests;
import dev.postern.support.Colours;
import dev.postern.support.ShellWords;
import dev.postern.support.job.JobFailure;
import dev.postern.support.job.TestRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the tests on the application's side, and fetches what they report. */
public record SuiteRun(
    SandboxContext sandbox,
    Trust trust,
    AppSide side,
    Path source,
    Settings settings,
    Target target) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(20);

  /** For each preparation, and for Playwright to stop once its time is over. */
  private static final Duration ALLOWANCE = Duration.ofMinutes(1);

  /** What Postern's own Playwright needs. A project's own has the Node.js that installed it. */
  private static final int OLDEST_NODE = 20;

  private static final int MAX_MESSAGE_BYTES = 64 * 1024;
  private static final int MAX_LOG_BYTES = 8 << 20;
  private static final int QUOTED_LINES = 20;

  /** What is running already. {@code applicationPorts} may hold one that is behind the routes. */
  public record Target(String origin, List<Integer> applicationPorts, List<Integer> servicePorts) {}

  record Ended(SuiteReport report, String output) {}

  /** {@code maxError} is more than a finding shows, since a secret must be whole to be masked. */
  Ended run(int maxError) throws JobFailure, IOException, InterruptedException {
    Tests tests = settings.getTests();
    Path directory = Files.createDirectories(sandbox.layout().suite());
    var programs =
        new SuitePrograms(
            directory, Path.of(sandbox.environment().getOrDefault("PLAYWRIGHT_DRIVER_DIR", "")));
    SuiteChromium chromium = SuiteChromium.request(sandbox, trust);
    Path scratch = sandbox.layout().workspace().resolve("suite");
    Duration timeout = tests.hasTimeout() ? Times.toDuration(tests.getTimeout()) : DEFAULT_TIMEOUT;

    Map<String, Object> job = job(scratch, timeout);
    job.put("maxError", maxError);
    job.put("chromium", programs.installLauncher(chromium.program()).toString());
    if (tests.hasFile()) {
      job.put("file", programs.installWithPlaywright(tests.getFile()).toString());
    }
    Path script = programs.installScripts(job);
    Optional<String> node = node(programs, tests.hasFile() ? OLDEST_NODE : 0);
    if (node.isEmpty()) {
      return new Ended(SuiteReport.of(SuiteProblem.NO_NODE, ""), "");
    }
    Shim.Printed prepared =
        prepare(chromium.preparation() + "\n" + quote(chromium.program()) + " --version");
    if (!AppSide.succeeded(prepared)) {
      return new Ended(
          SuiteReport.of(SuiteProblem.NO_CHROMIUM, prepared.output().toStringUtf8()), "");
    }
    String command =
        "rm -rf %1$s; mkdir %1$s; : >%1$s/report.jsonl; exec %2$s %3$s >%1$s/output 2>&1"
            .formatted(quote(scratch), node.get(), quote(script));
    return read(scratch, AppSide.succeeded(side.run(command, timeout.plus(ALLOWANCE), 0)));
  }

  private Map<String, Object> job(Path scratch, Duration timeout) {
    Map<String, Object> job = new HashMap<>();
    job.put("source", source.toString());
    job.put("directory", side.directory().toString());
    job.put("scratch", scratch.toString());
    job.put("paths", TestRules.paths(settings.getTests()));
    job.put("start", settings.getStart());
    job.put("readText", ShownText.READ);
    job.put("origin", target.origin());
    job.put("applicationPorts", target.applicationPorts());
    job.put("servicePorts", target.servicePorts());
    job.put("recordsAll", settings.getRecordList().contains(Recording.RECORDING_TRACE));
    job.put("timeoutMillis", timeout.toMillis());
    job.put("maxTests", SuiteReport.MAX_TESTS);
    return job;
  }

  /** The application's own if it will do, since Postern's needs glibc. */
  private Optional<String> node(SuitePrograms programs, int oldest)
      throws IOException, InterruptedException {
    String check = " -e 'process.exit(parseInt(process.versions.node) < " + oldest + " ? 1 : 0)'";
    if (AppSide.succeeded(prepare("node" + check))) {
      return Optional.of("node");
    }
    String own = quote(programs.installNode());
    return AppSide.succeeded(prepare(own + check)) ? Optional.of(own) : Optional.empty();
  }

  private Shim.Printed prepare(String command) throws IOException, InterruptedException {
    return side.run("exec 2>&1\n" + command, ALLOWANCE, MAX_MESSAGE_BYTES);
  }

  private Ended read(Path scratch, boolean exitedWell) throws IOException, InterruptedException {
    String output = Colours.removeFrom(side.tail(scratch.resolve("output"), MAX_LOG_BYTES));
    Optional<ByteString> lines =
        side.read(scratch.resolve("report.jsonl").toString(), SuiteReport.MAX_BYTES);
    if (lines.isEmpty()) {
      SuiteProblem problem = side.shim().isGone() ? SuiteProblem.CRASHED : SuiteProblem.UNREADABLE;
      return new Ended(SuiteReport.of(problem, ""), output);
    }
    return new Ended(
        SuiteReport.parse(lines.get().toStringUtf8(), exitedWell, lastWords(output)), output);
  }

  /** The end of the output, without the frames of a stack trace. */
  private String lastWords(String output) {
    var lines = EvictingQueue.<String>create(QUOTED_LINES);
    output
        .lines()
        .filter(line -> !line.isBlank() && !line.stripLeading().startsWith("at "))
        .forEach(lines::add);
    Path mounted =
        sandbox.mountedWorkspace().resolve(sandbox.layout().workspace().relativize(source));
    return String.join("\n", lines).replace(mounted + "/", "");
  }

  private static String quote(Path path) {
    return ShellWords.quote(path.toString());
  }

  /** The generated form would print the settings' variables. */
  @Override
  public String toString() {
    return "SuiteRun";
  }
}
