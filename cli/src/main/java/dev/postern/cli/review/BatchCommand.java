package dev.postern.cli.review;

import com.google.common.util.concurrent.Futures;
import dev.postern.cli.context.ExitCode;
import dev.postern.cli.context.Interruption;
import dev.postern.cli.options.JobBackend;
import dev.postern.cli.options.JobBackendOptions;
import dev.postern.cli.report.Output;
import dev.postern.cli.source.SourceArgument;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Failure;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Outcome;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reviews every application in a directory. */
@Command(
    name = "batch",
    description = "Reviews each directory, .zip and .json file tree in a directory, and sums up.",
    footer = {
      "%nIt exits with the highest code that a review would have.",
      "%nExample:",
      "  postern batch apps --parallel 2 --out reports --junit junit.xml"
    })
public final class BatchCommand implements Callable<Integer> {
  private static final int MAX_PARALLEL = 64;

  @Parameters(
      paramLabel = "DIR",
      description = "Holds the applications. Names that start with a dot are passed over.")
  private Path directory = Path.of("");

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "How many at a time; 1 if not given.")
  private int parallel = 1;

  @Mixin private final JobOptions job = new JobOptions();
  @Mixin private final Output output = new Output();
  @Mixin private final JobBackendOptions backends = new JobBackendOptions();

  private final AtomicInteger done = new AtomicInteger();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (parallel < 1 || parallel > MAX_PARALLEL) {
      throw new InvalidInputException("--parallel must be between 1 and " + MAX_PARALLEL);
    }
    List<Path> sources = sources();
    JobSpec spec = job.spec();
    output.prepare();
    SequencedMap<String, Future<Job>> running = new LinkedHashMap<>();
    try (Interruption interruption = JobBackend.interruption();
        JobBackend backend = backends.backend(parallel, job.timeout());
        ExecutorService workers =
            Executors.newFixedThreadPool(parallel, Thread.ofVirtual().factory())) {
      System.err.println(
          "Reviewing "
              + sources.size()
              + " from "
              + Pages.plain(directory.toString())
              + ", "
              + parallel
              + " at a time.");
      for (Path source : sources) {
        running.put(
            String.valueOf(source.getFileName()),
            workers.submit(() ->
                printProgress(
                    source,
                    sources.size(),
                    interruption.isRequested()
                        ? unsent(source, "The batch was interrupted.")
                        : review(source, spec, backend, interruption))));
      }
      SequencedMap<String, Job> jobs = new LinkedHashMap<>();
      running.forEach((name, result) -> jobs.put(name, Futures.getUnchecked(result)));
      output.showAll(jobs);
      return jobs.values().stream()
          .mapToInt(each -> ExitCode.of(each.getOutcome()))
          .max()
          .orElseThrow();
    }
  }

  private List<Path> sources() throws IOException {
    if (!Files.isDirectory(directory)) {
      throw new InvalidInputException(directory + ": no such directory");
    }
    List<Path> sources =
        Directories.list(directory).stream()
            .filter(path ->
                !String.valueOf(path.getFileName()).matches("(?s)\\..*|node_modules")
                    && !output.isOutputDirectory(path))
            .filter(path -> Files.isDirectory(path) || SourceArgument.isPacked(path))
            .sorted()
            .toList();
    if (sources.isEmpty()) {
      throw new InvalidInputException(
          directory + " holds no directory, .zip or .json file; to review it, use: postern review");
    }
    return sources;
  }

  /** A source that cannot be submitted becomes a failed job, and the others go on. */
  private Job review(Path source, JobSpec spec, JobBackend backend, Interruption interruption)
      throws InterruptedException {
    try {
      Job finished =
          backend
              .client()
              .awaitEnd(job.submit(spec, source.toString(), backend, interruption).getId());
      output.writeOne(backend.client(), finished, String.valueOf(source.getFileName()));
      return finished;
    } catch (InvalidInputException | IOException e) {
      return unsent(source, String.valueOf(e.getMessage()));
    }
  }

  private static Job unsent(Path source, String why) {
    return Job.newBuilder()
        .setTitle(source.toString())
        .setState(JobState.JOB_STATE_FINISHED)
        .setOutcome(Outcome.OUTCOME_ERROR)
        .setFailure(Failure.newBuilder().setMessage(why))
        .build();
  }

  private synchronized Job printProgress(Path source, int total, Job finished) {
    System.err.println(
        Pages.plain(
            "["
                + done.incrementAndGet()
                + "/"
                + total
                + "] "
                + source.getFileName()
                + ": "
                + ReportText.status(finished)));
    return finished;
  }
}
