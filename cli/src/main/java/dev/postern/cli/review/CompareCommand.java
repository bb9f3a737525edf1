package dev.postern.cli.review;

import dev.postern.cli.context.ExitCode;
import dev.postern.cli.context.Interruption;
import dev.postern.cli.options.JobBackend;
import dev.postern.cli.options.JobBackendOptions;
import dev.postern.cli.report.Output;
import dev.postern.cli.report.ProgressLines;
import dev.postern.cli.report.ReviewComparison;
import dev.postern.cli.source.PendingUploads;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.JobSpec;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.SubmitJobRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Reviews one source locally and through a gateway, and compares the verdicts. */
@Command(
    name = "compare",
    description =
        "Reviews a source on this machine and through a gateway, and says whether the verdicts agree.",
    footerHeading = "%nExit codes:%n",
    footer = {
      "  0   they agree on the outcome and on all that blocks",
      "  1   they do not",
      "  2   one side was stopped, or failed for a reason of its own platform"
    })
public final class CompareCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SOURCE",
      description = "A git URL, a directory, a .zip or a .json file tree.")
  private String source = "";

  @Mixin private final JobOptions job = new JobOptions();
  @Mixin private final Output output = new Output();
  @Mixin private final JobBackendOptions backends = new JobBackendOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (Interruption interruption = JobBackend.interruption();
        JobBackend remoteBackend = backends.selected(1, job.timeout());
        JobBackend localBackend = backends.localBackend(job.timeout());
        PendingUploads remoteUploads = new PendingUploads();
        PendingUploads localUploads = new PendingUploads()) {
      if (remoteBackend.isThisMachine()) {
        throw new InvalidInputException("compare needs --gateway URL");
      }
      JobSpec spec = job.spec();
      SubmitJobRequest remoteRequest = job.request(spec, source, remoteBackend, remoteUploads);
      SubmitJobRequest localRequest = job.request(spec, source, localBackend, localUploads);
      output.prepare();
      Job submitted = remoteBackend.submit(remoteRequest, remoteUploads, interruption);
      Job local =
          ProgressLines.follow(
              localBackend.client(), localBackend.submit(localRequest, localUploads, interruption));
      Job remote = ProgressLines.follow(remoteBackend.client(), submitted);
      output.writeOne(localBackend.client(), local, "local");
      output.writeOne(remoteBackend.client(), remote, "gateway");
      ReviewComparison comparison = new ReviewComparison(local, remote);
      output.showComparison(comparison);
      return !comparison.isConclusive()
          ? ExitCode.NO_VERDICT
          : comparison.agrees() ? ExitCode.PASSED : ExitCode.UNMET;
    }
  }
}
