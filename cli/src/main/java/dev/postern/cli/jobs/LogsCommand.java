package dev.postern.cli.jobs;

import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.options.GatewayOptions;
import dev.postern.cli.options.RunnerOptions;
import dev.postern.client.GatewayClient;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.proto.Artifact;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.Decision;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.LiveLog;
import dev.postern.support.Plurals;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a job's logs: the released ones from a gateway, or any from the job's runner. */
@Command(
    name = "logs",
    description =
        "Prints a job's released logs, in the order of its phases. With a runner named, it prints one log from there, released or not.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  postern jobs logs ID setup --follow --gateway https://gateway.example.com",
      "  postern jobs logs ID start --follow --namespace postern"
    })
final class LogsCommand implements Callable<Integer> {
  private static final Duration HINT_AFTER = Duration.ofSeconds(5);

  @Parameters(index = "0", paramLabel = "ID")
  private String id = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PHASE",
      description = "Only this phase's, such as setup.")
  private Optional<String> phase = Optional.empty();

  @Option(
      names = {"-f", "--follow"},
      description = "Print more as it comes, until the log is whole.")
  private boolean follow;

  @Mixin private final GatewayOptions gateway = new GatewayOptions();
  @Mixin private final RunnerOptions runner = new RunnerOptions();

  /** By name, for the job's latest attempt. */
  private final Map<String, LogPrinter> printers = new ConcurrentHashMap<>();

  private final Map<String, Long> offsets = new HashMap<>();
  private final Set<String> whole = new HashSet<>();
  private int attempt;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runner.isGiven() && (gateway.isGiven() || phase.isEmpty())) {
      throw new InvalidInputException(
          "to read a log at its runner, give its PHASE, such as setup, and no --gateway");
    }
    return runner.isGiven() ? fromRunner() : gateway.using(this::fromGateway);
  }

  private Optional<String> name() {
    return phase.map(given -> given.endsWith(".log") ? given : given + ".log");
  }

  private int fromRunner() throws IOException {
    try (ConsoleClient console = runner.console();
        LogPrinter out = new LogPrinter()) {
      if (!console.log(id, name().orElseThrow(), follow, out)) {
        throw new IOException(
            "the runner has no "
                + name().orElseThrow()
                + " of this job"
                + (follow ? "" : "; for one that has not begun, add --follow"));
      }
      return 0;
    }
  }

  private int fromGateway(GatewayClient client) throws IOException, InterruptedException {
    Job job = client.get(id);
    print(client, job);
    if (follow && !job.hasFinishedAt() && !isDone()) {
      CompletableFuture.delayedExecutor(HINT_AFTER.toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> {
            if (printers.isEmpty()) {
              System.err.println("Nothing has left the runner yet. " + inside());
            }
          });
      job =
          client.watchUntil(
              id,
              _ -> isDone(),
              changed -> print(client, changed),
              reason ->
                  System.err.println(
                      Pages.plain("Waiting for the gateway to come back (" + reason + ").")));
    }
    if (printers.isEmpty()) {
      throw new IOException(whyNone(job));
    }
    if (job.hasFinishedAt() && !whole.containsAll(printers.keySet())) {
      System.err.println("The job has ended, and the rest of the log has not left the runner.");
    }
    return 0;
  }

  private boolean isDone() {
    return name().filter(whole::contains).isPresent();
  }

  private void print(GatewayClient client, Job job) {
    if (job.getAttempt() != attempt && !printers.isEmpty()) {
      System.err.println(
          "The sandbox or its runner was lost. This is attempt " + job.getAttempt() + ".");
      List.of(printers.keySet(), offsets.keySet(), whole).forEach(Set::clear);
    }
    attempt = job.getAttempt();
    try {
      for (Artifact log : ReportText.released(job)) {
        if (log.getKind() == ArtifactKind.ARTIFACT_KIND_LOG
            && isWanted(log.getName())
            && whole.add(log.getName())) {
          try (LogPrinter out = printerOf(log.getName())) {
            out.startAgain();
            client.download(id, log, out);
          }
        }
      }
      for (LiveLog log : job.getLiveLogsList()) {
        long offset = offsets.getOrDefault(log.getName(), 0L);
        if (isWanted(log.getName()) && log.getSize() > offset) {
          byte[] more = client.liveLog(id, log.getName(), offset);
          printerOf(log.getName()).write(more);
          offsets.put(log.getName(), offset + more.length);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isWanted(String log) {
    return name().map(log::equals).orElse(true);
  }

  private LogPrinter printerOf(String log) {
    if (phase.isEmpty() && !printers.containsKey(log)) {
      System.out.println(Pages.plain("==> " + log + " <=="));
    }
    return printers.computeIfAbsent(log, _ -> new LogPrinter());
  }

  /** The gateway does not know the name of a log that has not left. */
  private String whyNone(Job job) {
    String withheld =
        job.getArtifactsList().stream()
            .filter(each ->
                each.getKind() == ArtifactKind.ARTIFACT_KIND_LOG
                    && each.getDecision() != Decision.DECISION_RELEASED)
            .collect(
                Collectors.groupingBy(
                    each -> Labels.of(each.getDecision()), TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .map(each ->
                Plurals.of(each.getValue(), "log")
                    + (each.getValue() == 1 ? " is " : " are ")
                    + each.getKey())
            .collect(Collectors.joining(" and "));
    if (withheld.isEmpty()) {
      return job.hasFinishedAt()
          ? "the job has no such log; see: postern jobs artifacts " + id
          : "the job has not finished, and no such log has left the runner yet; add --follow to wait for it. "
              + inside();
    }
    return "no such log has left the runner, where "
        + withheld
        + ". "
        + inside()
        + (withheld.contains("held")
            ? "\nTo ask for a held one, see: postern jobs artifacts "
                + id
                + ", and: postern jobs request"
            : "");
  }

  private String inside() {
    return "To read it at the runner: postern jobs logs "
        + id
        + " "
        + phase.orElse("PHASE")
        + " --follow --namespace NAME";
  }
}
