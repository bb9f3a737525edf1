package dev.postern.cli.review;

import dev.postern.cli.context.Interruption;
import dev.postern.cli.options.JobBackend;
import dev.postern.cli.options.JobBackendOptions;
import dev.postern.cli.report.Output;
import dev.postern.cli.source.PendingUploads;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.support.job.Sources;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Submits one job, follows it, and reports. */
@Command(
    name = "review",
    description = "Starts an application from its source and checks its requirements in Chromium.",
    footerHeading = "%nExit codes:%n",
    footer = {
      "  0   passed",
      "  1   something blocking was not met",
      "  2   the checks were not reached, or something blocking stayed unverified",
      "  64  wrong usage, or an invalid file named on the command line",
      "%nExamples:",
      "  postern review . --out report",
      "  postern review https://git.corp.example/shop/web --ref fix-cart --base main",
      "  postern review --url https://pr-12.preview.corp.example --requirements checks.yaml"
    })
public final class ReviewCommand implements Callable<Integer> {
  static final String SOURCES = "A git URL, a directory, a .zip, a .json file tree or snapshot:ID.";

  @Parameters(paramLabel = "SOURCE", arity = "0..1", description = SOURCES)
  private Optional<String> source = Optional.empty();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "In place of SOURCE: review what is deployed at this address.")
  private Optional<String> url = Optional.empty();

  @Mixin private final JobOptions job = new JobOptions();
  @Mixin private final Output output = new Output();
  @Mixin private final JobBackendOptions backends = new JobBackendOptions();

  @Option(
      names = "--supersede",
      description = "Cancel the gateway's unfinished jobs for the same repository, ref and base.")
  private boolean supersede;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (source.isPresent() == url.isPresent()) {
      throw new InvalidInputException("give either SOURCE, such as . for this directory, or --url");
    }
    String reviewed = source.orElseGet(() -> Sources.PREVIEW_PREFIX + url.orElseThrow());
    try (Interruption interruption = JobBackend.interruption();
        JobBackend backend = backends.backend(1, job.timeout());
        PendingUploads uploads = new PendingUploads()) {
      SubmitJobRequest request =
          job.request(job.spec(), reviewed, backend, uploads).toBuilder()
              .setSupersede(supersede)
              .build();
      output.prepare();
      return output.follow(backend.client(), backend.submit(request, uploads, interruption));
    }
  }
}
