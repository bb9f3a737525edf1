package dev.postern.cli.review;

import dev.postern.cli.context.ExitCode;
import dev.postern.cli.context.Interruption;
import dev.postern.cli.local.IsolationOption;
import dev.postern.cli.options.JobBackend;
import dev.postern.cli.options.LocalJobBackend;
import dev.postern.cli.report.Output;
import dev.postern.document.Times;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Outcome;
import dev.postern.proto.Session;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobState;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Starts an application as a review would, and keeps it running for a person to use. */
@Command(
    name = "open",
    footer = {"  postern open .", "  postern open https://git.example/shop/web --ref fix-cart"},
    description =
        "Starts an application in a sandbox on this machine, prints its address, and keeps it running until Ctrl-C.")
public final class OpenCommand implements Callable<Integer> {
  private static final Duration LIFETIME = Duration.ofHours(8);
  private static final Duration POLL = Duration.ofMillis(50);

  @Parameters(paramLabel = "SOURCE", description = ReviewCommand.SOURCES)
  private String source = "";

  @Mixin private final JobOptions job = new JobOptions();
  @Mixin private final IsolationOption isolation = new IsolationOption();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration lifetime = job.timeout().orElse(LIFETIME);
    isolation.usePublicPorts();
    try (Interruption interruption = JobBackend.interruption();
        LocalJobBackend backend =
            new LocalJobBackend("open", Optional.empty(), 1, Optional.of(lifetime), isolation)) {
      JobSpec spec = job.spec().toBuilder().setSession(Session.getDefaultInstance()).build();
      Job submitted = job.submit(spec, source, backend, interruption);
      System.err.println(
          Pages.plain("Starting " + ReportText.title(submitted) + " as job " + submitted.getId()));
      Optional<String> url = Optional.empty();
      for (;
          url.isEmpty()
              && backend.client().get(submitted.getId()).getState() != JobState.JOB_STATE_FINISHED;
          Thread.sleep(POLL)) {
        url = backend.urlOf(submitted);
      }
      url.ifPresent(opened -> {
        System.out.println(opened);
        System.err.println("It runs until Ctrl-C, or for " + Times.format(lifetime) + ".");
      });
      Job finished = backend.client().awaitEnd(submitted.getId());
      if (url.isPresent() && finished.getOutcome() != Outcome.OUTCOME_ERROR) {
        return ExitCode.PASSED;
      }
      new Output().show(backend.client(), finished);
      return ExitCode.NO_VERDICT;
    }
  }
}
