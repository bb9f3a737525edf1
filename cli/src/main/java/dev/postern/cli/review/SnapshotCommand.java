package dev.postern.cli.review;

import dev.postern.cli.context.ExitCode;
import dev.postern.cli.options.GatewayOptions;
import dev.postern.cli.source.PendingUploads;
import dev.postern.cli.source.SourceArgument;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.JobSpec;
import dev.postern.proto.api.UploadSnapshotResponse;
import dev.postern.support.job.Sources;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Uploads a source once, for many jobs. */
@Command(
    name = "snapshot",
    footer = {"  postern snapshot . --gateway https://gateway.example.com"},
    description =
        "Stores a source at a gateway, or on this machine, and prints snapshot:ID for reviews to name.")
public final class SnapshotCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SOURCE", description = "A directory, a .zip or a .json file tree.")
  private String source = "";

  @Option(
      names = "--ref",
      paramLabel = "REF",
      description = "A branch, tag or commit of the directory, in place of its files as they are.")
  private String ref = "";

  @Option(
      names = "--keep",
      paramLabel = "DURATION",
      description = "How long to keep it: up to 30d, and 7d if not given.")
  private Duration keep = Duration.ofDays(7);

  @Mixin private final GatewayOptions gateway = new GatewayOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    SourceArgument argument = SourceArgument.of(source);
    if (argument instanceof SourceArgument.Stored) {
      throw new InvalidInputException(source + " is a snapshot already");
    }
    try (PendingUploads uploads = new PendingUploads()) {
      String id =
          argument.pack(
              new SourceArgument.Revision(ref, "", "", ""), JobSpec.getDefaultInstance(), uploads);
      return gateway.using(client -> {
        UploadSnapshotResponse stored = uploads.send(client, keep).getFirst();
        System.err.println(
            ReportText.size(stored.getSize())
                + ", kept until "
                + Pages.time(stored.getExpiresAt())
                + ".");
        System.out.println(Sources.SNAPSHOT_PREFIX + id);
        return ExitCode.PASSED;
      });
    }
  }
}
